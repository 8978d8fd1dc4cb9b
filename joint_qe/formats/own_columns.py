"""A table as it was read, with our columns added. Those that an earlier run added are replaced where they stand."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import TextIO

from joint_qe.formats.added_names import REJECTED, SCORED, earlier_columns, new_headers
from joint_qe.formats.delimited import one_cell, safe_cell, written_cells
from joint_qe.formats.jobs.units import remarks
from joint_qe.records import Estimate, Example, TableHeader


class OwnColumns:
    def __init__(self, stream: TextIO, header: TableHeader, names: Sequence[str]) -> None:
        self._stream, self._header = stream, header
        earlier = earlier_columns(header.names, SCORED, REJECTED)
        new = [name for name in names if name not in earlier]
        self._added = len(new)
        places = earlier | {name: place for place, name in enumerate(new, len(header.names))}
        self._places = [places[name] for name in names]
        stream.write(header.delimiter.join([header.line, *new_headers(new, header.names)]) + header.line_end)

    def write(self, raw: str, ours: Sequence[str | float]) -> None:
        """`raw` is the row as it was read. Any cells beyond the header follow ours, which must stay in line."""
        width, cells = len(self._header.names), written_cells(raw, self._header)
        cells = cells[:width] + [""] * (max(width - len(cells), 0) + self._added) + cells[width:]
        for place, cell in zip(self._places, ours, strict=True):
            cells[place] = self._written(safe_cell(cell))
        self._stream.write(self._header.delimiter.join(cells) + self._header.line_end)

    def _written(self, cell: str) -> str:
        if not (cell and self._header.is_quoted):
            return one_cell(cell)
        csv.writer(line := io.StringIO(), delimiter=self._header.delimiter).writerow([cell])
        return line.getvalue().removesuffix("\r\n")


def write_own_rows(stream: TextIO, rows: Iterable[tuple[Estimate, Example]]) -> None:
    table, header = None, None
    for estimate, example in rows:
        header = example.header
        assert header is not None, "the rows must come from a table"
        if table is None:
            stream.write(header.title)
            table = OwnColumns(stream, header, SCORED)
        stream.write(example.before)
        ours: list[str | float] = [estimate.score, estimate.decision or "", remarks(estimate)]
        table.write(example.raw, ["", "", "skipped"] if estimate.error else ours)
    stream.writelines(header.closing if header else ())
