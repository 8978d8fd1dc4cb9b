"""What a worksheet holds. Only the cells that exist are kept, so a far one costs no more than a near one."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from joint_qe.documents.bilingual.xlsx_package import Package, Tab, is_true, string_of, unescaped
from joint_qe.documents.bilingual.xml import Node

LAST_COLUMN, LAST_ROW = 16_384, 1_048_576

_CORNER = re.compile(r"\$?([A-Za-z]{0,3})\$?(\d*)")


class Area(NamedTuple):
    """Rows and columns count from 1, and both edges are inside."""

    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def of(cls, reference: str) -> "Area":
        """Such as `B2`, `B2:D4`, `B:D` or `2:4`."""
        first, _, last = reference.partition(":")
        (left, top), (right, bottom) = _corner(first), _corner(last or first)
        return cls(top or 1, left or 1, bottom or LAST_ROW, right or LAST_COLUMN)


def _corner(reference: str) -> tuple[int, int]:
    if not (found := _CORNER.fullmatch(reference)):
        raise ValueError(f"{reference!r} is no cell")
    return _column_number(found[1]), int(found[2] or 0)


@cache
def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def cell_name(row: int, column: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"{get_column_letter(column)}{row}"


def row_number(node: Node, previous: int) -> int | None:
    """None for the `row` of a button's anchor. A writer may leave out the numbers of rows and cells."""
    return int(node.attributes.get("r", previous + 1)) if node.parent and node.parent.name == "sheetData" else None


def cells_of(row: Node) -> Iterator[tuple[int, Node]]:
    column = 0
    for cell in row.children("c"):
        column = _corner(cell.attributes.get("r", ""))[0] or column + 1
        yield column, cell


@dataclass
class Sheet:
    """
    Attributes:
        rows: The text of each cell that has a value or a formula, by row and column.
        formulas, uncalculated: Cells, as row and column. The second are formulas whose value the file lacks.
    """

    tab: Tab
    rows: dict[int, dict[int, str]] = field(default_factory=dict)
    formulas: set[tuple[int, int]] = field(default_factory=set)
    uncalculated: set[tuple[int, int]] = field(default_factory=set)
    merges: list[Area] = field(default_factory=list)

    def text(self, row: int, column: int) -> str:
        return self.rows.get(row, {}).get(column, "")

    def texts(self, row: int) -> list[str]:
        return [self.text(row, column) for column in range(1, max(self.rows[row], default=0) + 1)]

    def merges_in(self, left: int, right: int) -> Callable[[int], Area | None]:
        """A function from a row to a merge that crosses it between these columns."""
        merges: list[Area] = []
        for area in sorted(area for area in self.merges if area.left <= right and left <= area.right):
            if not merges or area.bottom > merges[-1].bottom:
                merges.append(area)

        def merge_at(row: int) -> Area | None:
            above = bisect_right(merges, row, key=lambda area: area.top)
            return merges[above - 1] if above and row <= merges[above - 1].bottom else None

        return merge_at


class SheetReader:
    def __init__(self, package: Package) -> None:
        self._package, self._strings, self._date_styles = package, package.shared_strings(), package.date_styles()
        self._counts_from_1904 = package.has_setting("workbookPr", "date1904")
        self._awaits_calculation = package.has_setting("calcPr", "fullCalcOnLoad")

    def read(self, tab: Tab) -> Sheet:
        sheet, row = Sheet(tab), 0
        for node in self._package.xml(tab.part).elements("row", "mergeCell"):
            if node.name == "mergeCell":
                sheet.merges.append(Area.of(node.attributes["ref"]))
            elif number := row_number(node, row):
                row = number
                for column, cell in cells_of(node):
                    self._add(sheet, row, column, cell)
        return sheet

    def _add(self, sheet: Sheet, row: int, column: int, cell: Node) -> None:
        if has_formula := bool(cell.child("f")):
            sheet.formulas.add((row, column))
        if has_formula and self._lacks_value(cell):
            sheet.uncalculated.add((row, column))
            sheet.rows.setdefault(row, {})[column] = ""
        elif (text := self._text(cell)) or has_formula:
            sheet.rows.setdefault(row, {})[column] = text

    def _lacks_value(self, cell: Node) -> bool:
        """A library that cannot calculate stores nothing, or stores 0 and asks Excel to calculate on opening."""
        if not (value := cell.child("v") or cell.child("is")):
            return True
        if self._awaits_calculation:
            return value.text in ("", "0")
        return not value.text and cell.attributes.get("t") not in ("str", "inlineStr")

    def _text(self, cell: Node) -> str:
        if inline := cell.child("is"):
            return string_of(inline)
        kind, value = cell.attributes.get("t", "n"), node.text if (node := cell.child("v")) else ""
        if not value or kind not in ("s", "b", "n"):
            return unescaped(value)
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if is_true(value) else "FALSE"
        return self._number(value, int(cell.attributes.get("s") or 0))

    def _number(self, value: str, style: int) -> str:
        from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel

        try:
            if style in self._date_styles:
                date = from_excel(float(value), MAC_EPOCH if self._counts_from_1904 else WINDOWS_EPOCH)
                return str(date).removesuffix(" 00:00:00")
            return value if value.isdigit() else f"{float(value):.15g}"  # Excel stores 17 digits, and shows 15
        except (ValueError, OverflowError):
            return value
