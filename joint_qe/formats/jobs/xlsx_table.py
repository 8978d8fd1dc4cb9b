"""Which row of a sheet is its header, and which columns are the source and the translation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from joint_qe.errors import JointQeError
from joint_qe.formats.files import shown
from joint_qe.formats.format import Reading, spelling
from joint_qe.formats.jobs.units import pair_of
from joint_qe.formats.jobs.xlsx_sheet import Sheet
from joint_qe.language_pairs import closest_language, language_of_header, split_pair

_TITLE_ROWS = 20
_SAYS_SOURCE = re.compile("source|original", re.IGNORECASE)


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
    by_row = {row: named for row, headers in opening.items() if len(named := _languages(headers)) > 1}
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
    lang = pair_of(language_of_header(found["src"]), language_of_header(found["mt"]))
    return Table(sheet, row, {name: headers.index(header) + 1 for name, header in found.items()}, lang)


def place_of(path: str | Path, sheet: Sheet, row: int) -> str:
    return f"{shown(path)}, sheet {sheet.tab.name!r}, row {row}"


def _languages(headers: Sequence[str]) -> dict[int, str]:
    return {column: tag for column, header in enumerate(headers, 1) if header and (tag := language_of_header(header))}


def _rows_under(sheet: Sheet, header: int, columns: Sequence[int]) -> int:
    wanted = set(columns)
    return sum(row > header and len(wanted.intersection(cells)) > 1 for row, cells in sheet.rows.items())


def _sides(path: str | Path, sheet: Sheet, row: int, named: dict[int, str], reading: Reading) -> dict[str, int]:
    """The columns of `src` and `mt`. A header that says `source` decides, then --lang, and last their order."""
    sources = [column for column in named if _SAYS_SOURCE.search(sheet.text(row, column))]
    place, listed = place_of(path, sheet, row), ", ".join(repr(sheet.text(row, column)) for column in named)
    if not reading.lang:
        if len(named) > 2:
            raise OtherLanguages(f"{place}: the columns {listed} name languages; choose two, as in --lang en-de")
        return dict(zip(("src", "mt"), sorted(named, key=lambda column: column not in sources), strict=True))
    sides: dict[str, int] = {}
    for side, wanted in zip(("src", "mt"), split_pair(reading.lang), strict=True):
        columns = sources if side == "src" and sources else [at for at in named if at not in sides.values()]
        tag = closest_language(wanted, [named[column] for column in columns])
        chosen = [column for column in columns if named[column] == tag]
        if not chosen:
            raise OtherLanguages(
                f"{place}: the columns are {listed}, and --lang says {reading.lang}; mend --lang, or the headers"
            )
        if len(chosen) > 1:
            raise JointQeError(f"{place}: several of {listed} are {wanted}; give --column src=HEADER and mt=HEADER")
        sides[side] = chosen[0]
        if _is_a_guess(wanted, named[chosen[0]], [named[column] for column in columns]):
            reading.warn(path, f"no column is named {wanted}, so {sheet.text(row, chosen[0])!r} is read for it")
    return sides


def _is_a_guess(wanted: str, chosen: str, tags: Sequence[str]) -> bool:
    """Whether the choice is of another region, or one of several that might serve."""
    from langcodes import Language, tag_is_valid

    if not tag_is_valid(wanted) or (asked := Language.get(wanted)) == (found := Language.get(chosen)):
        return False
    is_other_region = asked.territory and found.territory and asked.territory != found.territory
    return bool(is_other_region) or sum(closest_language(wanted, [tag]) is not None for tag in tags) > 1
