"""What an output's name and the options ask for: a copy of the document, or a format of ours."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from joint_qe.documents.document import Document
from joint_qe.documents.registry import DOCUMENTS, format_of
from joint_qe.documents.tables.cells import start_table
from joint_qe.errors import JointQeError
from joint_qe.files.compression import unpacked_name
from joint_qe.files.outputs import STDOUT
from joint_qe.options import check_choice
from joint_qe.outputs.output import Writing
from joint_qe.outputs.registry import OUTPUTS, output_of_name, write_estimates
from joint_qe.units import Verdict

_NOT_WRITTEN = (".xml", ".xls", ".ods", ".parquet", ".pdf", ".docx", ".md", ".yaml", ".zip", ".zst")


def output_formats() -> list[str]:
    return [*OUTPUTS, *(name for name, kind in DOCUMENTS.items() if kind.is_job)]


def output_format(path: str | None, default: str) -> str:
    if (suffix := Path(unpacked_name(path or "").lower()).suffix) in _NOT_WRITTEN:
        raise JointQeError(f"joint-qe writes no {suffix} files; end the output's name in .csv, .jsonl or .html")
    own = format_of(path)
    return output_of_name(path) or (own if own and own in output_formats() else default)


def check_copy(document: Document, format: str, path: str | None) -> None:
    """For a format whose output is a copy of the input."""
    if format != document.format:
        raise JointQeError(f"{format} is written as a copy of an input in that format; end the output's name in .csv")
    if document.systems > 1:
        raise JointQeError("a copy of the input holds one system's findings; score each in a run of its own")
    if (path is None or path in STDOUT) and sys.stdout.isatty():
        raise JointQeError(f"{format} is not for a terminal; give -o")


class Destination:
    """
    Attributes:
        paths: The output, and then the table that takes the results if its format has no place for them.
    """

    def __init__(
        self, document: Document, path: str | None, format: str, keeps_columns: bool = False, reopens: bool = False
    ) -> None:
        check_choice("the format", format, output_formats())
        self._document, self.format, self._reopens, self.paths = document, format, reopens, [path]
        self._is_copy = keeps_columns or format not in OUTPUTS
        if keeps_columns and (format != document.format or document.is_job or not document.holds_notes):
            raise JointQeError("--keep-columns copies a table with one system; give -i and -o, both .csv or both .tsv")
        if reopens and format not in ("po", "xliff"):
            raise JointQeError("only a PO or XLIFF output has states to change; drop --reopen")
        if format not in OUTPUTS:
            check_copy(document, format, path)
            self.paths += [] if document.holds_notes else [_table_beside(path, format)]

    @property
    def needs_words(self) -> bool:
        return self.format not in OUTPUTS or OUTPUTS[self.format].needs_words

    def write(self, streams: Sequence[TextIO], verdicts: Iterable[Verdict], writing: Writing) -> None:
        """There is a stream for each of `paths`."""
        stream, *beside = streams
        if not self._is_copy:
            write_estimates(stream, (verdict.estimate for verdict in verdicts), self.format, writing)
            return
        verdicts = list(verdicts) if beside else verdicts
        start_table(stream, self.paths[0], self.format)
        self._document.write_copy(stream, verdicts, self._reopens)
        for table in beside:
            write_estimates(table, (verdict.estimate for verdict in verdicts), "csv", Writing(self.paths[1]))


def _table_beside(path: str | None, format: str) -> str:
    if path == os.devnull:
        return path
    if path is None or path in STDOUT or (Path(path).exists() and not Path(path).is_file()):
        raise JointQeError(
            f"{format} has no place for notes; give -o a file, and they go beside it, or use --format csv"
        )
    return f"{path}.qe.csv"
