"""A table's header, and its cells as they are spelled."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TextIO

_FORMULA = re.compile(r"""[\s"]*[=+\-@]""")
_CELL_BREAKS = re.compile("[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")


@dataclass(frozen=True)
class TableHeader:
    """
    Attributes:
        title: The lines above the header, with their line ends.
        is_spaced: Whether a space follows the first delimiter, as in a typed file. Such spaces are then no text.
        closing: The empty rows after the last row. The reader adds them when it gets there.
    """

    line: str
    names: Sequence[str]
    delimiter: str
    is_quoted: bool
    line_end: str = "\n"
    title: str = ""
    is_spaced: bool = False
    closing: list[str] = field(default_factory=list, compare=False)


def written_cells(raw: str, header: TableHeader) -> list[str]:
    """A row's cells as the file spells them, with their quotes."""
    if not header.is_quoted:
        return raw.split("\t")
    cells, start = [], 0
    for cell in next(csv.reader([raw], delimiter=header.delimiter, skipinitialspace=header.is_spaced)):
        first = start
        while header.is_spaced and raw.startswith(" ", first):
            first += 1
        end = first + len(cell) + (cell.count('"') + 2 if raw.startswith('"', first) else 0)
        cells.append(raw[start:end])
        start = end + len(header.delimiter)
    return cells


def one_cell(text: str) -> str:
    """With a space for each tab and line break, so that positions in it hold."""
    return _CELL_BREAKS.sub(" ", text)


def safe_cell(cell: str | float) -> str:
    """A spreadsheet would run a cell that looks like a formula, so such text gets an apostrophe."""
    return (f"'{cell}" if _FORMULA.match(cell) else cell) if isinstance(cell, str) else f"{cell:.7g}"


def start_table(stream: TextIO, path: str | None, kind: str) -> None:
    if kind == "csv" and path not in (None, "-"):
        stream.write("\ufeff")  # without it, Excel does not read the file as UTF-8


def write_table(stream: TextIO, rows: Iterable[Sequence[str | float]], kind: str) -> None:
    writer = csv.writer(stream)
    for row in rows:
        cells = [safe_cell(cell) for cell in row]
        if kind == "csv":
            writer.writerow(cells)
        else:
            stream.write("\t".join(map(one_cell, cells)) + "\n")
