"""Traces of frozen models, kept on disk. SQLite makes it safe against a kill and against other writers."""

import json
import logging
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import safetensors.torch

from joint_qe.nmt.trace import Trace

MAX_BYTES = 4 << 30

logger = logging.getLogger(__name__)


class TraceCache:
    """The oldest traces go when it is full. A cache that cannot be used is a warning, never an error."""

    def __init__(self, folder: str | None = None, max_bytes: int = MAX_BYTES) -> None:
        default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "joint-qe")
        self.path = Path(folder or os.environ.get("JOINT_QE_CACHE") or default).expanduser() / "traces-1.sqlite"
        self._max_bytes = max_bytes
        self._broken = False

    def read(self, keys: Sequence[bytes]) -> dict[bytes, Trace]:
        found = {}
        if not self._broken:
            with self._tolerant(), closing(self._connect()) as database:
                for key in keys:
                    for tensors, samples in database.execute(
                        "SELECT tensors, samples FROM traces WHERE key = ?", (key,)
                    ):
                        found[key] = Trace(**safetensors.torch.load(tensors), samples=json.loads(samples))
        return found

    def write(self, traces: dict[bytes, Trace]) -> None:
        if self._broken or not traces:
            return
        rows = [
            (
                key,
                safetensors.torch.save({name: value.cpu().clone() for name, value in trace.tensors().items()}),
                json.dumps(trace.samples),
            )
            for key, trace in traces.items()
        ]
        with self._tolerant(), closing(self._connect()) as database, database:
            database.executemany("INSERT OR IGNORE INTO traces VALUES (?, ?, ?)", rows)
            if self._used_bytes(database) > self._max_bytes:
                database.execute("DELETE FROM traces WHERE rowid <= (SELECT min(rowid) + count(*) / 4 FROM traces)")

    def _connect(self) -> sqlite3.Connection:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self.path, timeout=60)
        database.execute("CREATE TABLE IF NOT EXISTS traces (key BLOB UNIQUE, tensors BLOB, samples TEXT)")
        return database

    @staticmethod
    def _used_bytes(database: sqlite3.Connection) -> int:
        pages, free, size = (
            database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
        )
        return (pages - free) * size

    @contextmanager
    def _tolerant(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, safetensors.SafetensorError) as error:
            self._broken = True
            logger.warning("going on without the trace cache (%s); delete %s to mend it", error, self.path)
