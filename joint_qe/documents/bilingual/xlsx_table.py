"""Which row of a sheet is its header, and which columns are the source and the translation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from joint_qe.documents.bilingual.passages import pair_of
from joint_qe.documents.bilingual.xlsx_sheet import Sheet
from joint_qe.documents.reading import Reading, spelling
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import shown
from joint_qe.language_pairs import closest_language, header_words, language_of_header, split_pair

_TITLE_ROWS = 20
_SIDES = {
    "src": {"source", "src", "original", "quelle", "quelltext", "ausgangstext"},
    "mt": {"target", "tgt", "mt", "translation", "translated", "übersetzung", "zieltext"},
}
_KINDS_OF_TEXT = {"text", "string", "strings", "segment", "sentence", "content", "copy", "term"}
"""`Source text` is a source, and `Source file` is not."""

Named = dict[int, str | None]
"""The columns of text, each with its language if its header names one."""


class OtherLanguages(JointQeError):
    """The sheet's headers name languages, but not those asked for. Another sheet's may."""


@dataclass(frozen=True)
class Table:
    """`header` is a row's number, and `columns` has the column of each field."""

    sheet: Sheet
    header: int
    columns: dict[str, int]
    lang: str | None


def find_table(path: str | Path, sheet: Sheet, reading: Reading) -> Table | None:
    opening = {row: sheet.texts(row) for row in islice(sheet.rows, _TITLE_ROWS)}
    for row, headers in opening.items():
        if reading.required <= reading.match(headers).keys():
            return _table(path, sheet, row, reading)
    if {"src", "mt"} & reading.columns.keys():
        return None
    by_row = {row: named for row, headers in opening.items() if _has_both_sides(sheet, row, named := _named(headers))}
    if not by_row:
        return None
    # A title may name the languages too, but the text does not stand under it.
    row = max(by_row, key=lambda row: _rows_under(sheet, row, list(by_row[row])))
    sides = _sides(path, sheet, row, by_row[row], reading)
    own = replace(reading, columns={**reading.columns, **{name: sheet.text(row, at) for name, at in sides.items()}})
    return _table(path, sheet, row, own) if own.required <= own.match(opening[row]).keys() else None


def _table(path: str | Path, sheet: Sheet, row: int, reading: Reading) -> Table:
    headers = sheet.texts(row)
    reading.refuse_rivals(path, headers)
    found, spellings = reading.match(headers), [spelling(header) for header in headers]
    if repeated := [header for header in found.values() if spellings.count(spelling(header)) > 1]:
        raise JointQeError(f"{place_of(path, sheet, row)}: two columns are named {repeated[0]!r}; rename one")
    stated = language_of_header(found["src"]), language_of_header(found["mt"])
    # A side that the sheet does not name is the one asked for, so that the other side is still checked.
    asked = split_pair(reading.lang) if reading.lang and any(stated) else (None, None)
    lang = pair_of(stated[0] or asked[0], stated[1] or asked[1])
    return Table(sheet, row, {name: headers.index(header) + 1 for name, header in found.items()}, lang)


def place_of(path: str | Path, sheet: Sheet, row: int) -> str:
    return f"{shown(path)}, sheet {sheet.tab.name!r}, row {row}"


def _side(header: str) -> str | None:
    """The side that a header states, as `Source` and `Target (German)` do."""
    return next((side for side, words in _SIDES.items() if words.intersection(header_words(header))), None)


def _is_only_a_side(header: str) -> bool:
    side = _side(header)
    return side is not None and set(header_words(header)) <= _SIDES[side] | _KINDS_OF_TEXT


def _named(headers: Sequence[str]) -> Named:
    tags = {column: language_of_header(header) for column, header in enumerate(headers, 1) if header}
    return {column: tag for column, tag in tags.items() if tag or _is_only_a_side(headers[column - 1])}


def _has_both_sides(sheet: Sheet, row: int, named: Named) -> bool:
    """A title such as `Source | English`, above or under `Target | German`, is no header."""
    for column in (column for column, tag in named.items() if not tag):
        own = _side(sheet.text(row, column))
        if any(_is_only_a_side(text := sheet.text(at, column)) and _side(text) != own for at in (row - 1, row + 1)):
            return False
    sides = {_side(sheet.text(row, column)) for column in named}
    return len(named) > 1 and sides not in ({"src"}, {"mt"})


def _rows_under(sheet: Sheet, header: int, columns: Sequence[int]) -> int:
    wanted = set(columns)
    return sum(row > header and len(wanted.intersection(cells)) > 1 for row, cells in sheet.rows.items())


def _sides(path: str | Path, sheet: Sheet, row: int, named: Named, reading: Reading) -> dict[str, int]:
    """The columns of `src` and `mt`. A header that says `source` or `target` decides, then --lang, then their order."""
    stated = {column: _side(sheet.text(row, column)) for column in named}
    sources = [at for at in named if stated[at] == "src"] or [at for at in named if stated[at] != "mt"]
    place, listed = place_of(path, sheet, row), ", ".join(repr(sheet.text(row, column)) for column in named)
    if not reading.lang:
        if len(named) > 2:
            raise OtherLanguages(
                f"{place}: the columns {listed} give more than one pair of languages; choose one, as in --lang en-de"
            )
        return {"src": sources[0], "mt": next(column for column in named if column != sources[0])}
    sides: dict[str, int] = {}
    for side, wanted in zip(("src", "mt"), split_pair(reading.lang), strict=True):
        columns = sources if side == "src" else [at for at in named if at != sides["src"] and stated[at] != "src"]
        tags = [tag for column in columns if (tag := named[column])]
        nearest = closest_language(wanted, tags)
        chosen = [column for column in columns if named[column] in (nearest, None)]  # `Target` may be any language
        if not chosen:
            raise OtherLanguages(
                f"{place}: the columns are {listed}, and --lang says {reading.lang}; mend --lang, or the headers"
            )
        if len(chosen) > 1:
            raise JointQeError(f"{place}: several of {listed} may be {wanted}; give --column src=HEADER and mt=HEADER")
        sides[side] = chosen[0]
        if nearest and _is_a_guess(wanted, nearest, tags):
            reading.warn(path, f"no column is named {wanted}, so {sheet.text(row, chosen[0])!r} is read for it")
    return sides


def _is_a_guess(wanted: str, chosen: str, tags: Sequence[str]) -> bool:
    """Whether the choice is of another region, or one of several that might serve."""
    from langcodes import Language, tag_is_valid

    if not tag_is_valid(wanted) or (asked := Language.get(wanted)) == (found := Language.get(chosen)):
        return False
    is_other_region = asked.territory and found.territory and asked.territory != found.territory
    return bool(is_other_region) or sum(closest_language(wanted, [tag]) is not None for tag in tags) > 1
