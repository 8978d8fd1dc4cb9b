"""A user's files, in a folder that lasts for one request."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from starlette.exceptions import HTTPException

from joint_qe.documents.reading import Reading, Writing
from joint_qe.documents.registry import FORMATS, format_of, input_formats, read_examples, write_estimates
from joint_qe.documents.tables.delimited import start_table
from joint_qe.documents.tables.own_columns import write_own_rows
from joint_qe.documents.tables.own_keys import with_results
from joint_qe.documents.tables.parallel import read_systems
from joint_qe.errors import JointQeError
from joint_qe.files.compression import DAMAGE, compression_of, unpacked_name
from joint_qe.records import Estimate, Example

UNPACKED_TIMES = 20
"""How much larger than the limit of a body an archive's content may be."""


def save(folder: Path, name: str | None, content: bytes, most_bytes: float) -> str:
    """The name is the user's, so only its harmless letters are kept."""
    name = re.sub(r"[^\w.-]", "_", (name or "").replace("\\", "/").rpartition("/")[2])[-50:].lstrip(".") or "file"
    limit = int(UNPACKED_TIMES * most_bytes)
    try:
        while len(content) <= limit and (compression := compression_of(name)):
            with compression.open(io.BytesIO(content)) as file:
                name, content = unpacked_name(name), file.read(limit + 1)
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist() if zipfile.is_zipfile(io.BytesIO(content)) else []
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile, *DAMAGE):
        raise JointQeError(f"{name}: its archive is cut off or damaged; send it again") from None
    if max(len(content), sum(part.file_size for part in parts)) > limit:
        raise HTTPException(413, f"{name}: unpacked, it is over the limit of {limit / 1e6:g} MB; split it")
    folder.mkdir()
    (folder / name).write_bytes(content)
    return str(folder / name)


@contextmanager
def without_folders(root: str) -> Iterator[None]:
    try:
        yield
    except JointQeError as error:
        raise JointQeError(re.sub(rf"{re.escape(root)}/\w+/", "", str(error))) from None


class Upload:
    """A file of rows, or with `source` a file of translations. At most `most_rows` and one more are read."""

    def __init__(self, path: str, source: str | None, lang: str | None, most_rows: int) -> None:
        self._path, self._kind = path, format_of(path, "text", input_formats())
        self._reading = Reading(needs_lang=False, lang=lang, markup=True, sources=source, is_silent=True)
        if self._kind == "text" and source:
            rows: Iterator[Example] = (row for (row,) in read_systems({"src": source}, [path], self._reading))
        elif self._kind == "text":
            raise JointQeError(f"{path}: give XLIFF, TMX, PO, xlsx, CSV, TSV or JSONL, or plain text with its source")
        else:
            rows = read_examples(path, self._reading)
        self.examples = list(islice(rows, most_rows + 1))
        if not self.examples:
            raise JointQeError(f"{path} has no translated rows; check the file")

    @property
    def name(self) -> str:
        return Path(self._path).name

    @property
    def checked_name(self) -> str:
        path = Path(self._path)
        return f"{path.stem}.checked{'.csv' if self._gets_a_table else path.suffix}"

    @property
    def _gets_a_table(self) -> bool:
        """Plain text and SRT have no place for a note."""
        return self._kind == "text" or not FORMATS[self._kind].holds_notes

    @property
    def notes(self) -> list[str]:
        return [warning.removeprefix(f"{self._path}: ") for warning in sorted(self._reading.warnings)]

    def checked(self, estimates: Sequence[Estimate]) -> bytes:
        stream = io.StringIO()
        if self._gets_a_table:
            write_estimates(stream, estimates, "csv", Writing(self.name))
        elif annotate := FORMATS[self._kind].annotate:
            return annotate(self._path, self._reading, estimates)
        elif self.examples[0].header:
            start_table(stream, self.name, self._kind)
            write_own_rows(stream, zip(estimates, self.examples, strict=True))
        else:
            rows = with_results([example.raw for example in self.examples], estimates)
            stream.write("[\n" + ",\n".join(rows) + "\n]\n" if self._kind == "json" else "\n".join(rows) + "\n")
        return stream.getvalue().encode()
