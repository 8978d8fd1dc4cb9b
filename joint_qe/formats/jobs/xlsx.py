"""Excel workbooks. openpyxl reads them; it would drop charts and formulas' values, so cells are added to the XML."""

import io
import posixpath
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from joint_qe.errors import JointQeError, first_line
from joint_qe.formats.files import LARGEST_FILE, read_bytes, shown, too_large
from joint_qe.formats.format import Format, Reading, Rows
from joint_qe.formats.jobs.units import Unit, pair_of, remarks, rows_of, with_estimates
from joint_qe.formats.jobs.xml import Edit, Node, XmlFile, element, text_bytes
from joint_qe.formats.own_columns import PREFIX
from joint_qe.language_pairs import language_of_header
from joint_qe.records import Estimate

_TITLE_ROWS, _LONGEST_CELL = 20, 32_767
_ADDED = [PREFIX + name for name in ("score", "decision", "findings", "translation")]
_RED, _AMBER = "FFC00000", "FFB45F06"


@dataclass(frozen=True)
class _Row:
    """`column` is where ours begin, from 1. `cells` has the row's other fields, such as its labels."""

    sheet: str
    header: int
    column: int
    cells: dict[str, str]


def _archive(path: str | Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(read_bytes(path)))
    except zipfile.BadZipFile:
        raise JointQeError(f"{shown(path)} is not a workbook, or has a password; save it as a plain .xlsx") from None
    if sum(part.file_size for part in archive.infolist()) > LARGEST_FILE:
        raise too_large(path)
    return archive


def _units(path: str | Path, archive: zipfile.ZipFile, reading: Reading) -> Iterator[Unit[_Row]]:
    from openpyxl import load_workbook

    found = False
    try:
        with warnings.catch_warnings(action="ignore"):  # of features that it does not read
            sheets = load_workbook(archive.fp, read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some writers state them wrongly
            rows = [[_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]
            units = list(_sheet_units(path, sheet.title, rows, reading, with_name=len(sheets) > 1))
            if not units and len(sheets) > 1 and any(map(any, rows)):
                reading.warn(path, f"the sheet {sheet.title!r} has no source and translation, and is passed over")
            found |= bool(units)
            yield from units
    except JointQeError:
        raise
    except (KeyError, ValueError, TypeError, SyntaxError, OSError, zipfile.BadZipFile, zlib.error) as error:
        raise JointQeError(f"{shown(path)} is damaged ({first_line(error):.80}); save it again as .xlsx") from None
    if not found:
        raise JointQeError(
            f"{shown(path)}, row 1: found no rows under a header with the columns source and target; "
            "add one, or name yours, as in --column src=English --column mt=German"
        )


def _text(value: Any) -> str:
    from openpyxl.utils.escape import unescape

    return "" if value is None else unescape(str(value))


def _sheet_units(
    path: str | Path, sheet: str, rows: Sequence[list[str]], reading: Reading, with_name: bool
) -> Iterator[Unit[_Row]]:
    headed = ((n, _with_languages(reading, row)) for n, row in enumerate(islice(rows, _TITLE_ROWS), 1))
    header, own = next(((n, r) for n, r in headed if r.required <= r.match(rows[n - 1]).keys()), (0, reading))
    if not header:
        return
    headers = rows[header - 1]
    own.warn_of_rivals(path, headers)
    places = {name: headers.index(found) for name, found in own.match(headers).items()}
    if repeated := [headers[place] for place in places.values() if headers.count(headers[place]) > 1]:
        raise JointQeError(f"{shown(path)}, row {header}: two columns are named {repeated[0]!r}; rename one")
    lang = pair_of(*(language_of_header(headers[places[side]]) for side in ("src", "mt")))
    used = max(place + 1 for row in rows for place, cell in enumerate(row) if cell)
    starts = (place for place in range(len(headers)) if headers[place : place + len(_ADDED)] == _ADDED)
    column = next(starts, used) + 1
    for number, row in enumerate(rows[header:], header + 1):
        cells = {name: row[place] if place < len(row) else "" for name, place in places.items()}
        if (cells["src"] + cells["mt"]).strip():
            name = cells.get("id") or f"{sheet}!" * with_name + str(number)
            yield Unit(_Row(sheet, header, column, cells), number, name, cells["src"], cells["mt"], lang)


def _with_languages(reading: Reading, headers: Sequence[str]) -> Reading:
    """If just two headers name languages, they are the source and the translation, in that order."""
    named = [header for header in headers if language_of_header(header)]
    if len(named) != 2 or {"src", "mt"} & (reading.columns.keys() | reading.match(headers).keys()):
        return reading
    return replace(reading, columns={**reading.columns, "src": named[0], "mt": named[1]})


def _read(path: str | Path, reading: Reading) -> Rows:
    units = list(_units(path, _archive(path), reading))
    scored = (unit for unit in units if not unit.why_left_alone)
    for number, row in rows_of(path, units, reading):
        cells = next(scored).place.cells
        yield number, cells | row | {"lang": cells.get("lang") or row["lang"]}


def _annotate(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    archive = _archive(path)
    parts, changed = _sheet_parts(path, archive), {}
    pairs = with_estimates(_units(path, archive, reading), estimates)
    for sheet, own in groupby(pairs, key=lambda pair: pair[0].place.sheet):
        file = XmlFile(f"{path}, {sheet}", archive.read(parts[sheet]))
        changed[parts[sheet]] = file.edited(_edits(file, list(own)))
    with zipfile.ZipFile(content := io.BytesIO(), "w") as copy:
        for part in archive.infolist():
            copy.writestr(part, changed.get(part.filename) or archive.read(part))
    return content.getvalue()


def _sheet_parts(path: str, archive: zipfile.ZipFile) -> dict[str, str]:
    def attributes(part: str, name: str) -> list[dict[str, str]]:
        nodes = XmlFile(f"{path}, {part}", archive.read(part)).elements(name)
        return [{key.rpartition(":")[2]: value for key, value in node.attributes.items()} for node in nodes]

    roots = attributes("_rels/.rels", "Relationship")
    folder, name = posixpath.split(
        next(r["Target"] for r in roots if r["Type"].endswith("/officeDocument")).lstrip("/")
    )
    links = attributes(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship")
    targets = {link["Id"]: posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/") for link in links}
    return {sheet["name"]: targets[sheet["id"]] for sheet in attributes(posixpath.join(folder, name), "sheet")}


def _edits(file: XmlFile, pairs: Sequence[tuple[Unit[_Row], Estimate | None]]) -> Iterator[Edit]:
    from openpyxl.utils import column_index_from_string, get_column_letter

    table, estimates, number = pairs[0][0].place, {unit.line: estimate for unit, estimate in pairs}, 0
    for node in file.elements("dimension", "row"):
        if node.name == "dimension":  # it is optional, and would be too narrow
            yield file.removal(node)
            continue
        number = int(node.attributes.get("r", number + 1))
        cells, column = {}, 0
        for cell in node.children("c"):
            letters = cell.attributes.get("r", "").rstrip("0123456789")
            cells[column := column_index_from_string(letters) if letters else column + 1] = cell
        if number < table.header or not (earlier := [cell for at, cell in cells.items() if at < table.column]):
            continue
        yield from (file.removal(cell) for at, cell in cells.items() if 0 <= at - table.column < len(_ADDED))
        if number == table.header or estimates.get(number):
            for column, (kind, content) in enumerate(_cells(node, estimates.get(number)), table.column):
                yield file.after(
                    earlier[-1], element(node, "c", f'r="{get_column_letter(column)}{number}"{kind}', content)
                )
            if "spans" in node.attributes:
                yield file.with_attributes(node, {"spans": None})


def _cells(row: Node, estimate: Estimate | None) -> list[tuple[str, bytes]]:
    """Each cell's type and content, or without an estimate the headers. An inline string is never a formula."""

    def letters(text: str) -> bytes:
        literal = re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text[:_LONGEST_CELL])
        return element(row, "t", 'xml:space="preserve"', text_bytes(literal))

    def string(content: bytes) -> tuple[str, bytes]:
        return ' t="inlineStr"', element(row, "is", "", content)

    if estimate is None:
        return [string(letters(name)) for name in _ADDED]
    runs = []
    for colour, own in groupby(zip(_colours(estimate), estimate.mt, strict=True), key=lambda pair: pair[0]):
        style = element(row, "b", "", b"") + element(row, "color", f'rgb="{colour}"', b"")
        text = letters("".join(letter for _, letter in own))
        runs.append(element(row, "r", "", (element(row, "rPr", "", style) if colour else b"") + text))
    score = "", element(row, "v", "", f"{estimate.score:.4g}".encode())
    return [score, string(letters(estimate.decision or "")), string(letters(remarks(estimate))), string(b"".join(runs))]


def _colours(estimate: Estimate) -> list[str]:
    spans = [(word.start, word.end, _AMBER) for word in estimate.mt_words if word.tag == "BAD"]
    spans += [(e.start, e.end, _RED) for e in estimate.errors or () if e.side == "mt" and e.severity != "minor"]
    spans += [(found.start, found.end, _RED) for found in estimate.findings or () if found.side == "mt" and found.text]
    colours = [""] * len(estimate.mt)
    for start, end, colour in spans:
        colours[start:end] = [colour] * (end - start)
    return colours


FORMAT = Format(suffixes=(".xlsx", ".xlsm"), read=_read, annotate=_annotate, is_job=True, place="row")
