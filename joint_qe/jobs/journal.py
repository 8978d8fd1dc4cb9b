"""The estimates of a run so far, kept beside its output, so that a killed run can go on."""

import json
import logging
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from joint_qe.errors import JointQeError
from joint_qe.files.outputs import STDOUT
from joint_qe.options import WINDOW
from joint_qe.records import Estimate

_PRIVATE = 0o600

logger = logging.getLogger(__name__)


class _Busy(JointQeError):
    pass


class Journal:
    """Its file appears with the first whole window, so a short run makes none.

    Args:
        with_words: Whether the output needs words and gaps, which are most of an estimate's size.
    """

    def __init__(self, output: Path, resume: bool, with_words: bool) -> None:
        self.path = output.with_name(f".{output.name[:200]}.partial")
        self._resume, self._with_words = resume, with_words
        self._database: sqlite3.Connection | None = None
        self._fingerprint: dict[str, str] = {}

    def begin(self, fingerprint: Mapping[str, str]) -> int:
        """Return how many rows are done. `fingerprint` names and digests all that the rows depend on."""
        self._fingerprint = {**fingerprint, "output format": str(self._with_words)}
        if self.path.exists() and self._is_damaged():
            logger.warning("%s is damaged, so the run starts again", self.path)
            self.close(is_finished=True)
        if not self.path.exists():
            return 0
        with self._using() as database:
            if not self._resume:
                database.execute("DELETE FROM windows")
            saved = database.execute("SELECT fingerprint FROM windows LIMIT 1").fetchone()
            for name, was in json.loads(saved[0]).items() if saved else ():
                if self._fingerprint.get(name) != was:
                    raise JointQeError(
                        f"the {name} has changed since the run that left {self.path}; "
                        "resume it as it began, or drop --resume to start again"
                    )
            return WINDOW * database.execute("SELECT count(*) FROM windows").fetchone()[0]

    def _is_damaged(self) -> bool:
        try:
            with self._using() as database:
                for fingerprint, content in database.execute("SELECT fingerprint, estimates FROM windows"):
                    dict(json.loads(fingerprint))
                    zlib.decompress(content)  # which holds a checksum
        except _Busy:
            raise
        except (ValueError, TypeError, zlib.error):
            return True
        return False

    def replay(self) -> Iterator[Estimate]:
        if self._database is not None:
            for (window,) in self._database.execute("SELECT rowid FROM windows ORDER BY rowid").fetchall():
                (content,) = self._database.execute(
                    "SELECT estimates FROM windows WHERE rowid = ?", [window]
                ).fetchone()
                yield from map(Estimate.from_dict, json.loads(zlib.decompress(content)))

    def record(self, estimates: Iterable[Estimate]) -> Iterator[Estimate]:
        remaining = iter(estimates)
        while window := list(islice(remaining, WINDOW)):
            if len(window) == WINDOW:
                kept = window if self._with_words else [replace(e, mt_words=[], src_words=[], gaps=[]) for e in window]
                content = zlib.compress(json.dumps([estimate.to_dict() for estimate in kept]).encode(), 1)
                with self._using() as database:
                    database.execute("INSERT INTO windows VALUES (?, ?)", (json.dumps(self._fingerprint), content))
            yield from window

    def close(self, is_finished: bool) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None
            if is_finished:
                self.path.unlink(missing_ok=True)
                Path(f"{self.path}-journal").unlink(missing_ok=True)  # SQLite's own, which a kill leaves

    def _make_private(self) -> None:
        """It holds the user's text. SQLite gives its own journal the same mode."""
        try:
            if not self.path.exists():
                os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, _PRIVATE))
        except OSError as error:
            raise JointQeError(f"{self.path}: cannot write there ({error.strerror}); choose another output") from None
        with suppress(OSError):  # some drives have no modes
            self.path.chmod(_PRIVATE)

    @contextmanager
    def _using(self) -> Iterator[sqlite3.Connection]:
        """A transaction. The file stays locked from the first one to `close`."""
        try:
            if self._database is None:
                self._make_private()
                self._database = sqlite3.connect(self.path, timeout=0)
                self._database.executescript(
                    "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; "
                    "CREATE TABLE IF NOT EXISTS windows (fingerprint TEXT, estimates BLOB); COMMIT"
                )
            with self._database:
                yield self._database
        except sqlite3.Error as error:
            fault = f"{self.path}: cannot use it ({error})"
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise _Busy(f"{fault}; another run is writing this output, so choose another") from None
            raise JointQeError(f"{fault}; delete it to start again") from None


@contextmanager
def journal_beside(output: str | None, resume: bool, with_words: bool = False) -> Iterator[Journal | None]:
    """Enter this before the output is opened: the journal goes only once the output is in place."""
    if output is None or output in STDOUT or (Path(output).exists() and not Path(output).is_file()):
        if resume:
            raise JointQeError("--resume needs an output file; give the -o of the run that was stopped")
        yield None
        return
    journal, is_finished = Journal(Path(output), resume, with_words), False
    try:
        yield journal
        is_finished = True
    finally:
        journal.close(is_finished)
