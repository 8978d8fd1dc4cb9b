"""A glossary as CSV or TSV: its delimiter, its header and its entries."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from joint_qe.documents.glossaries.columns import Columns, columns_by_cells, columns_by_header, ends_in_languages
from joint_qe.documents.glossaries.entries import entry_of
from joint_qe.documents.glossaries.terms import Entry, checked
from joint_qe.errors import JointQeError, located
from joint_qe.text.base_language import base_language

_DELIMITERS = "\t;,|"
_OPENING_ROWS, _MOST_COLUMNS = 100, 2000
_WORDS_LIKE_CODES = ("am", "an", "as", "be", "he", "hi", "is", "it", "my", "or", "so", "to")


class _Row(NamedTuple):
    line: int
    cells: list[str]


class _Table(NamedTuple):
    """`header` is its place among the rows, if it has one."""

    delimiter: str
    columns: Columns
    header: int | None


def table_entries(path: str, content: bytes) -> list[Entry]:
    lines = _lines(path, content)
    table = _with_header(path, lines) or _without_header(path, lines)
    rows = list(_rows(path, lines, table.delimiter, is_strict=True))
    header = rows[table.header].cells if table.header is not None else None
    if header and (rivals := table.columns.rivals):
        first, second = (header[place] for place in sorted(rivals))
        raise JointQeError(
            f"{path}, line {rows[table.header or 0].line}: either {first!r:.40} or {second!r:.40} may hold the terms "
            "to use; remove one, or put (synonym), (forbidden) or (notes) in place of its qualifier"
        )
    entries = []
    for row in rows if table.header is None else rows[table.header + 1 :]:
        try:
            _check_cells(row.cells, lines[row.line - 1], table, header)
            if row.cells != header:  # joined files repeat it
                entries.append(checked(entry_of(row.cells, table.columns)))
        except JointQeError as error:
            raise JointQeError(f"{path}, line {row.line}: {error}") from None
    return entries


def _lines(path: str, content: bytes) -> list[str]:
    text = content.decode("utf-8-sig", "surrogateescape")
    if fault := re.search("[\x00\udc80-\udcff]", text):
        line = text.count("\n", 0, fault.start()) + 1
        raise JointQeError(
            f"{path}, line {line}: this is not UTF-8 text, and may be UTF-16 or cp1252; save the glossary as CSV UTF-8"
        )
    if re.match(r'\s*(\{\s*"|\[\s*[\[{"])', text):
        raise JointQeError(f"{path}, line 1: JSON is not read as a glossary; export CSV or TBX")
    return io.StringIO(text, newline="").readlines()


def _rows(path: str, lines: Sequence[str], delimiter: str, is_strict: bool = False) -> Iterator[_Row]:
    """Rows that are blank, or a `# comment`, are passed over."""
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=is_strict), 1
    try:
        for given in reader:
            cells = [cell.strip() for cell in given]
            while cells and not cells[-1]:
                cells.pop()
            if len(cells) > _MOST_COLUMNS and is_strict:
                raise JointQeError(
                    f"{path}, line {start}: it has over {_MOST_COLUMNS:,} cells; give a row to each term"
                )
            if cells and not _is_comment(lines[start - 1], delimiter):
                yield _Row(start, cells[:_MOST_COLUMNS])
            start = reader.line_num + 1
    except csv.Error as error:
        if is_strict:
            cause = str(error).replace("\t", "tab")
            raise JointQeError(
                f"{path}, line {start}: broken CSV ({cause}); put the cell in quotes, and double any quote inside it"
            ) from None


def _is_comment(line: str, delimiter: str) -> bool:
    """`# of items,Anzahl` is an entry."""
    return line.startswith(("# ", "##")) and line.partition(delimiter)[2][:1] in ("", " ")


def _opening(path: str, lines: Sequence[str], delimiter: str) -> list[_Row]:
    return list(islice(_rows(path, lines, delimiter), _OPENING_ROWS))


def _with_header(path: str, lines: Sequence[str]) -> _Table | None:
    """The clearest header, and of two that are as clear, the earlier."""
    found = []
    for delimiter in _DELIMITERS:
        rows = _opening(path, lines, delimiter)
        if table := _header_among([row.cells for row in rows], delimiter):
            header = rows[table.header or 0]
            found.append(((min(table.columns.clarity, 2), -header.line, len(table.columns.terms)), table))
    return max(found, key=lambda pair: pair[0])[1] if found else None


def _header_among(rows: Sequence[list[str]], delimiter: str) -> _Table | None:
    """A title such as `Source:,English` may look like a header, and one header may stand above another."""

    def columns_at(place: int) -> Columns:
        columns = columns_by_header(rows[place], rows[place + 1 :]) if len(rows[place]) > 1 else Columns({})
        begins_with_a_word = columns.terms and rows[place][min(columns.terms)].lower() in _WORDS_LIKE_CODES
        is_an_entry = begins_with_a_word and any(len(row) > 1 for row in rows[:place])
        return Columns({}) if is_an_entry else columns

    if ends_in_languages(rows):
        return None
    weak = None
    for place in range(len(rows)):
        if run := list(takewhile(lambda columns: columns.clarity > 1, map(columns_at, range(place, len(rows))))):
            run = run[:1] if len(run) > 1 and _name_other_languages(run[0], run[1]) else run
            in_line = [columns for columns in reversed(run) if columns.terms.keys() == run[-1].terms.keys()]
            return _Table(delimiter, max(in_line, key=lambda columns: columns.clarity), place + len(run) - 1)
        if not weak and (columns := columns_at(place)).clarity:
            weak = _Table(delimiter, columns, place)
    return weak


def _name_other_languages(header: Columns, below: Columns) -> bool:
    """Then the lower row is an entry, such as `Ascension Island,Illa de l'Ascensió`, and no second header."""
    if min(header.clarity, below.clarity) < 3 or not header.terms.keys() >= below.terms.keys():
        return False
    return any(base_language(header.terms[place]) != base_language(name) for place, name in below.terms.items())


def _without_header(path: str, lines: Sequence[str]) -> _Table:
    """The delimiter is the one that splits most rows. One that a space follows is more likely punctuation."""
    fits = {}
    for delimiter in _DELIMITERS:
        rows = [row for row in _opening(path, lines, delimiter) if sum(map(bool, row.cells)) > 1]
        is_tight = (not lines[row.line - 1].partition(delimiter)[2].startswith(" ") for row in rows)
        fits[delimiter] = (len(rows), delimiter == "\t", delimiter != "|", sum(is_tight)), rows
    best, rival, *_ = sorted(fits, key=lambda delimiter: fits[delimiter][0], reverse=True)
    fit, rows = fits[best]
    if not rows:
        raise JointQeError(f"{path} has no terms; give a term and its translation in each row, with a comma between")
    with located(f"{path}, line {rows[0].line}"):
        if fit == fits[rival][0]:
            raise JointQeError(f"either {best!r} or {rival!r} may separate its cells; give it a header, such as en,de")
        return _Table(best, columns_by_cells([row.cells for row in rows]), None)


def _check_cells(cells: Sequence[str], line: str, table: _Table, header: Sequence[str] | None) -> None:
    """A row with one cell is a heading, or a term that has no translation yet, unless another delimiter splits it."""
    if len(cells) == 1 and table.delimiter not in line and (other := re.search(r"\t|[,;](?=\S)", cells[0])):
        raise JointQeError(f"it has {other[0]!r} between its cells, and other rows have {table.delimiter!r}; use one")
    if header and len(cells) > len(header):
        before = line.split(table.delimiter, max(table.columns.terms) + 2)[1 : max(table.columns.terms) + 2]
        if any(cell.startswith(" ") for cell in before):
            raise JointQeError(f"{len(cells)} cells for {len(header)} columns; put text that has a comma in quotes")
