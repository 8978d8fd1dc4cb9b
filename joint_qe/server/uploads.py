"""A user's files, in a folder that lasts for one request."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from starlette.exceptions import HTTPException

from joint_qe.documents.opening import document_of, paired
from joint_qe.documents.reading import Reading
from joint_qe.documents.registry import format_of
from joint_qe.errors import JointQeError
from joint_qe.files.compression import DAMAGE, compression_of, unpacked_name
from joint_qe.jobs.destination import Destination
from joint_qe.outputs.output import Writing
from joint_qe.units import Verdict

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

    def __init__(self, path: str, source: str | None, lang: str | None, markup: bool | None, most_rows: int) -> None:
        reading = Reading(needs_lang=False, lang=lang, markup=markup, is_silent=True)
        if not (source or format_of(path)):
            raise JointQeError(f"{path}: give XLIFF, TMX, PO, xlsx, CSV, TSV or JSONL, or plain text with its source")
        is_paired = source is not None and format_of(path) in (None, "srt", "vtt")
        self.document = paired(str(source), [path], reading) if is_paired else document_of(path, reading)
        self.units = list(islice(self.document.units(), most_rows + 1))
        if not self.units:
            raise JointQeError(f"{path} has no translated rows; check the file")
        # Plain text and SRT have no place for a note.
        own, is_copy = Path(path), self.document.holds_notes
        self.checked_name = f"{own.stem}.checked{own.suffix if is_copy else '.csv'}"
        kind, keeps_columns = self.document.format if is_copy else "csv", is_copy and not self.document.is_job
        self._destination = Destination(self.document, self.checked_name, kind, keeps_columns)

    def checked(self, verdicts: Sequence[Verdict]) -> bytes:
        stream = io.TextIOWrapper(content := io.BytesIO(), "utf-8", newline="", write_through=True)
        self._destination.write([stream], verdicts, Writing(self.checked_name))
        return content.getvalue()
