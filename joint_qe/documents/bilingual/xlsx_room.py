"""Where a sheet has room for our columns: beyond all that the user has there."""

import re
from collections.abc import Iterator

from joint_qe.documents.bilingual.xlsx_package import Package, is_true
from joint_qe.documents.bilingual.xlsx_sheet import LAST_COLUMN, LAST_ROW, Area, Sheet, cells_of
from joint_qe.documents.bilingual.xml import Node

_NEAR = 26
"""Columns. Formatting that begins further from the data is a stray, and nobody would find results beyond it."""
_USUAL_WIDTH = 609_600
"""Of a column, in the units of a drawing."""
_RANGED = ("conditionalFormatting", "dataValidation", "autoFilter", "hyperlink", "protectedRange", "sqref")
_QUOTED = re.compile(r""" "[^"]*" | '[^']*' | \[[^\[\]]*\] """, re.VERBOSE)
_REFERENCE = re.compile(
    r"(?<![\w.!$:])(?:\$?[A-Z]{1,3}\$?\d+(?::\$?[A-Z]{1,3}\$?\d+)?|\$?[A-Z]{1,3}:\$?[A-Z]{1,3})(?![\w.(!])"
)


def first_free_column(package: Package, sheet: Sheet, needed: int) -> int:
    """What holds something always counts. Formatting and the like count unless they would leave no room."""
    filled = [max(cells) for cells in sheet.rows.values()]
    filled += [area.right for area in _anchored(package, sheet) if area.right < LAST_COLUMN]
    beyond_content = free = max(filled) + 1
    for left, right in sorted({(area.left, area.right) for area in _claimed(package, sheet)}):
        if left <= free + _NEAR and right + needed <= LAST_COLUMN:
            free = max(free, right + 1)
    return free if free + needed - 1 <= LAST_COLUMN else beyond_content


def _anchored(package: Package, sheet: Sheet) -> Iterator[Area]:
    yield from sheet.merges
    for kind, name in (("table", "table"), ("comments", "comment"), ("pivotTable", "location")):
        yield from (Area.of(node.attributes["ref"]) for node in package.within(sheet.tab.part, kind, name))


def _claimed(package: Package, sheet: Sheet) -> Iterator[Area]:
    """Cells that are empty, but formatted, hidden, covered, given a rule, or read or filled by a formula."""
    for node in package.xml(sheet.tab.part).elements("row", "col", *_RANGED):
        if node.name == "row":
            yield from _claimed_by_row(node)
        elif node.name == "col":
            if is_true(node.attributes.get("hidden")) or float(node.attributes.get("width", 1)) == 0:
                yield Area(1, int(node.attributes["min"]), LAST_ROW, int(node.attributes["max"]))
        else:
            listed = [node] if node.name == "sqref" else node.descendants("sqref")  # Excel's newer rules
            references = [node.attributes.get("sqref", ""), node.attributes.get("ref", ""), *(n.text for n in listed)]
            yield from map(Area.of, " ".join(references).split())
    anchors = package.within(sheet.tab.part, "drawing", "oneCellAnchor", "twoCellAnchor")
    last_row = max(sheet.rows)
    yield from (area for area in map(_covered, anchors) if area.top <= last_row)


def _claimed_by_row(row: Node) -> Iterator[Area]:
    cells = list(cells_of(row))
    # A row that is formatted to the sheet's edge says nothing of where the user's columns end.
    edge = LAST_COLUMN
    while cells and cells[-1][0] == edge and not cells[-1][1].content:
        cells.pop()
        edge -= 1
    for column, cell in cells:
        yield Area(1, column, 1, column)
        if formula := cell.child("f"):
            references = _REFERENCE.findall(_QUOTED.sub("", formula.text)) + formula.attributes.get("ref", "").split()
            yield from map(Area.of, references)


def _covered(anchor: Node) -> Area:
    """The top row and the columns of a chart or a picture."""
    columns = [int(node.text) + 1 for corner in anchor.children("from", "to") for node in corner.children("col")]
    top = min(int(node.text) + 1 for corner in anchor.children("from") for node in corner.children("row"))
    width = sum(int(size.attributes.get("cx", 0)) for size in anchor.children("ext")) // _USUAL_WIDTH
    return Area(top, min(columns), top, max(columns) + width)
