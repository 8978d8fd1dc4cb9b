"""A table's own rows, with our columns added. Those that an earlier run added are replaced."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import TextIO

from joint_qe.formats.delimited import one_cell, safe_cell
from joint_qe.formats.jobs.units import remarks
from joint_qe.records import Estimate, Example, TableHeader

PREFIX = "qe_"


class OwnColumns:
    def __init__(self, stream: TextIO, header: TableHeader, names: Sequence[str]) -> None:
        self._stream, self._header = stream, header
        self._kept = [place for place, name in enumerate(header.names) if not name.startswith(PREFIX)]
        self.write(header.line, [PREFIX + name for name in names])

    def write(self, raw: str, added: Sequence[str | float], line_end: str = "\n") -> None:
        """`raw` is the row as it was read. It stays so, unless it has cells to lose or to pad."""
        header = self._header
        cells = next(csv.reader([raw], delimiter=header.delimiter), []) if header.is_quoted else raw.split("\t")
        if not len(cells) == len(self._kept) == len(header.names):
            raw = self._joined([cells[place] if place < len(cells) else "" for place in self._kept])
        ours = [safe_cell(cell) if header.is_quoted else one_cell(safe_cell(cell)) for cell in added]
        self._stream.write(raw + header.delimiter + self._joined(ours) + line_end)

    def _joined(self, cells: Sequence[str]) -> str:
        if not self._header.is_quoted:
            return "\t".join(cells)
        csv.writer(line := io.StringIO(), delimiter=self._header.delimiter).writerow(cells)
        return line.getvalue().removesuffix("\r\n")


def write_own_rows(stream: TextIO, rows: Iterable[tuple[Estimate, Example]]) -> None:
    table = None
    for estimate, example in rows:
        assert example.header is not None, "the rows must come from a table"
        table = table or OwnColumns(stream, example.header, ("score", "decision", "findings"))
        ours: list[str | float] = [estimate.score, estimate.decision or "", remarks(estimate)]
        table.write(example.raw.encode(errors="replace").decode(), ["", "", "skipped"] if estimate.error else ours)
