"""What each column of a glossary holds, by its header or, without one, by its cells."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from joint_qe.documents.glossaries.statuses import bans, forbids
from joint_qe.documents.glossaries.terms import SOURCE, TARGET
from joint_qe.errors import JointQeError
from joint_qe.language_pairs import header_words, language_of_header, split_header

Cells = Sequence[str]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TERM = _words("term terms word phrase text begriff benennung terme término termine termo термин 术语 用語")
_SIDES = {
    SOURCE: _words("source src original quelle ausgangstext quellbegriff origen 原文"),
    TARGET: _words("target tgt trg mt translation translations translated ziel zieltext zielbegriff übersetzung")
    | _words("traduction traducción traduzione tradução cible destino перевод 译文 訳語"),
}
_SYNONYM = _words("synonym synonyms synonyme alternative alternatives alt variant variants admitted")
_PREFERRED = _words("preferred approved allowed")
_LANGUAGE = _words("language lang lng locale")
_VERDICT = _words("status state authorization approval freigabe freigabestatus statut état estado stato статус 状态")
_USAGE = _words("usage use verwendung")
_STATUS = _VERDICT | _words("usage verwendung info")
_NOTES = (
    _words("id no nr # key index note notes comment comments remark remarks definition def description context")
    | _words("example examples pos speech gender domain subject category type url reference abbreviation plural")
    | _words("concept kommentar anmerkung bemerkung beschreibung kontext wortart")
)
_RECORD_KEEPING = _words("created modified updated changed date by author tags lemma case forms active translatable")
_KNOWN = _TERM | _SIDES[SOURCE] | _SIDES[TARGET] | _SYNONYM | _LANGUAGE | _STATUS | _NOTES
_TITLES = _words("glossary terminology termbase glossar glossaire glosario terminologie")
_LABELS = _words("noun verb adjective adverb adj adv n v preferred admitted approved draft new pending")
_ID = re.compile(r"[\W\d]+|[A-Za-z]{1,10}[-_]?\d[\d._-]*|[\da-fA-F-]{32,}|[^\W_]{2,}(?:[._][^\W_]+)+")
_WORD_BREAK = re.compile("(?<=[a-z]{3})(?=[A-Z][a-z])|(?<=[a-z]{2})(?=\\d$)")
_CODES_OR_WORDS = ("id", "no")
_MOST_TITLES = 4
_LONGER_BY = 4
"""Words, by which a note is longer than its term."""

_FIX = "give it a header that names its languages, such as en,de"


@dataclass
class Columns:
    """Columns by position.

    Attributes:
        terms: The language of each column of terms, or `SOURCE` or `TARGET`.
        statuses, ban_flags: The columns of terms for which each one speaks. A flag has yes or no.
        forbidden: For a column such as `Do not use`, the column of terms in whose language it may list others.
        verdicts: The statuses that hold no free text, so that each value must allow or ban.
        approvals: Those in which a no rules the row out.
        keep_flags: Whether a yes, or else a no, means that the term stays untranslated.
        case_flags: Those in which a yes means that the term's capitals count.
        languages: For `SOURCE` or `TARGET`, the column that names its language in each row.
        rivals: Two columns of one language that differ by a qualifier of unknown meaning.
    """

    terms: dict[int, str]
    statuses: dict[int, list[int]] = field(default_factory=dict)
    ban_flags: dict[int, list[int]] = field(default_factory=dict)
    forbidden: dict[int, int] = field(default_factory=dict)
    verdicts: set[int] = field(default_factory=set)
    approvals: set[int] = field(default_factory=set)
    keep_flags: dict[int, bool] = field(default_factory=dict)
    case_flags: set[int] = field(default_factory=set)
    languages: dict[str, int] = field(default_factory=dict)
    rivals: tuple[int, int] | None = None

    @property
    def clarity(self) -> int:
        """How surely their row is a header: 3 for two languages, 2 for two sides, 1 for one of each, or else 0."""
        names = set(self.terms.values())
        if len(names) < 2:
            return 0
        return 3 if len(names - {SOURCE, TARGET}) > 1 else 2 if names >= {SOURCE, TARGET} else 1


@dataclass(frozen=True)
class _Header:
    language: str | None
    words: tuple[str, ...]

    @classmethod
    def of(cls, cell: str) -> "_Header":
        language, words = split_header(cell)
        if not language:  # as in `SourceTerm` or `de2`
            language, words = split_header(_WORD_BREAK.sub(" ", cell))
        return cls(language, tuple(word for word in words if not word.isdigit()))

    def has_only(self, *kinds: frozenset[str]) -> bool:
        return all(any(word in kind for kind in kinds) for word in self.words)

    @property
    def side(self) -> str | None:
        for side, names in _SIDES.items():
            if names.intersection(self.words) and self.has_only(names, _TERM, _SYNONYM, _PREFERRED):
                return side
        return SOURCE if _TERM.intersection(self.words) and self.has_only(_TERM, _PREFERRED) else None

    @property
    def is_status(self) -> bool:
        return bool(_STATUS.intersection(self.words))

    @property
    def is_verdict(self) -> bool:
        if _VERDICT.intersection(self.words):
            return not (_NOTES | _RECORD_KEEPING).intersection(self.words)
        return self.is_status and self.has_only(_USAGE, _TERM)

    @property
    def is_plain(self) -> bool:
        """`alt` is also German for old."""
        return self.has_only(_TERM, _SYNONYM - {"alt"}, _PREFERRED, _LANGUAGE, *_SIDES.values())

    @property
    def is_qualified(self) -> bool:
        """As `German (old)` is, and `German notes` is not."""
        is_about_terms = self.is_status or self.is_ban or (_NOTES | _RECORD_KEEPING).intersection(self.words)
        return not (self.is_plain or is_about_terms)

    @property
    def is_ban(self) -> bool:
        return any(bans(" ".join(self.words[start:])) for start in range(len(self.words)))

    @property
    def may_list_forbidden_terms(self) -> bool:
        """As `Forbidden translations` may, and `Deprecated since` does not."""
        kinds = _TERM | _SYNONYM | _SIDES[SOURCE] | _SIDES[TARGET]
        rest = [word for word in self.words if word not in kinds and word not in ("words", "is")]
        return bans(" ".join(rest), is_whole=True) and forbids(" ".join(rest))


def columns_by_header(cells: Cells, below: Sequence[Cells] = ()) -> Columns:
    headers = [_Header.of(cell) for cell in cells]
    terms = _language_columns(headers) | _code_columns(cells, below)
    terms |= _side_columns(headers, terms)
    for place, header in enumerate(headers):
        is_synonym = not header.language and _SYNONYM.intersection(header.words) and header.has_only(_SYNONYM, _TERM)
        if is_synonym and place not in terms and (earlier := [column for column in terms if column < place]):
            terms[place] = terms[max(earlier)]
    columns = Columns(dict(sorted(terms.items())), rivals=_rivals(headers, terms))
    others = {place: header for place, header in enumerate(headers) if place not in terms}
    columns.statuses = _scopes({place: header for place, header in others.items() if header.is_status}, columns.terms)
    columns.verdicts = {place for place, header in others.items() if header.is_verdict}
    columns.ban_flags = _scopes({place: header for place, header in others.items() if header.is_ban}, columns.terms)
    for place, header in others.items():
        name = "".join(header.words)
        scope = [own for own in columns.ban_flags.get(place, ()) if header.language in (None, columns.terms[own])]
        if scope and header.may_list_forbidden_terms:
            columns.forbidden[place] = max((column for column in scope if column < place), default=scope[-1])
        if name in ("dnt", "donottranslate", "nontranslatable", "untranslatable", "translatable"):
            columns.keep_flags[place] = name != "translatable"
        elif name in ("approved", "allowed", "valid", "active"):
            columns.approvals.add(place)
        elif name in ("casesensitive", "iscasesensitive", "matchcase"):
            columns.case_flags.add(place)
        elif _LANGUAGE.intersection(header.words) and header.has_only(_LANGUAGE, *_SIDES.values()):
            columns.languages[SOURCE if _SIDES[SOURCE].intersection(header.words) else TARGET] = place
    if not columns.terms:  # `Source language` and `Target language` then hold the terms themselves
        columns.terms, columns.languages = {place: side for side, place in columns.languages.items()}, {}
    return columns


def _language_columns(headers: Sequence[_Header]) -> dict[int, str]:
    plain, qualified = {}, {}
    for place, header in enumerate(headers):
        if header.language and header.is_plain:
            plain[place] = header.language
        elif header.language and header.is_qualified:
            qualified[place] = header.language
    taken = set(plain.values())
    # With no plain one at all, the row is more likely text, in which `is` or `to` only looks like a code.
    return plain | {place: language for place, language in qualified.items() if plain and language not in taken}


def _rivals(headers: Sequence[_Header], terms: dict[int, str]) -> tuple[int, int] | None:
    def base(language: str) -> str:
        return re.split("[-_]", language.lower())[0]

    for place, header in enumerate(headers):
        name = header.language or (TARGET if _SIDES[TARGET].intersection(header.words) else None)
        if name and header.is_qualified and not header.side:
            for other, language in terms.items():
                if headers[other] != header and base(language) == base(name):
                    return place, other
    return None


def _code_columns(cells: Cells, below: Sequence[Cells]) -> dict[int, str]:
    """`id` and `no` are Indonesian and Norwegian if they follow a language, and words stand under them."""
    found: dict[int, str] = {}
    first = next((place for place, cell in enumerate(cells) if language_of_header(cell)), len(cells))
    for place in range(first + 1, len(cells)):
        codes = [word for word in header_words(cells[place]) if word not in _TERM]
        if len(codes) == 1 and codes[0] in _CODES_OR_WORDS:
            column = _column(below, place)
            if column and not any(_ID.fullmatch(cell) or "_" in cell for cell in column):
                found[place] = codes[0]
    return found


def _side_columns(headers: Sequence[_Header], languages: dict[int, str]) -> dict[int, str]:
    """`Source` may also be where a term was found, so `Term` comes before it, unless there is a `Target`."""
    sides = {place: side for place, header in enumerate(headers) if not header.language and (side := header.side)}
    called_term = {place for place in sides if _TERM.intersection(headers[place].words)}
    sources = [place for place, side in sides.items() if side == SOURCE]
    targets = [place for place, side in sides.items() if side == TARGET]
    if len(set(languages.values())) > 1:
        sources, targets = [place for place in sources if place < min(languages)], []
    if any(headers[place].words == ("target",) for place in targets):
        sources = [place for place in sources if _SIDES[SOURCE].intersection(headers[place].words)] or sources
    sources = [place for place in sources if place in called_term] or sources
    return dict.fromkeys(sources, SOURCE) | dict.fromkeys(targets, TARGET)


def _scopes(headers: dict[int, _Header], terms: dict[int, str]) -> dict[int, list[int]]:
    """A column speaks for the language that it names. If its header is repeated, it speaks for the term on its left."""
    scopes, counts = {}, Counter(headers.values())
    for place, header in headers.items():
        side = next((side for side, names in _SIDES.items() if names.intersection(header.words)), None)
        own = [column for column, name in terms.items() if name == (header.language or side)]
        if counts[header] > 1:
            own = [column for column in own or terms if column < place][-1:]
        scopes[place] = own or list(terms)
    return scopes


def columns_by_cells(rows: Sequence[Cells]) -> Columns:
    """The first two columns that hold neither ids nor labels are the term and its translation."""
    _refuse_a_header([cell for cell in rows[0] if cell][:2], _is_a_known_header)
    width = max(map(len, rows))
    places = [place for place in range(width) if _column(rows, place)]
    if len(places) > 2:
        places = [place for place in places if not _holds_no_terms(rows, place)]
    if len(places) < 2 or any(not re.search(r"[^\W\d_]", "".join(_column(rows, place))) for place in places[:2]):
        raise JointQeError(f"it has no two columns of words; {_FIX}")
    columns = Columns({places[0]: SOURCE, places[1]: TARGET})
    first, second = (
        sum(len(cell.split()) for cell in column) / len(column) for column in (_column(rows, n) for n in places[:2])
    )
    if abs(second - first) >= _LONGER_BY and len(places) > 2:
        raise JointQeError(f"one of its first two columns reads as notes, and not as terms; {_FIX}")
    if len(places) > 2 and not ends_in_languages(rows) and _opens_with_categories(rows, places):
        raise JointQeError(f"its first column of words repeats, and may hold categories; {_FIX}")
    for row in rows[1:_MOST_TITLES]:
        _refuse_a_header([row[place] for place in places[:2] if place < len(row)], _names_a_language)
    if ends_in_languages(rows):
        columns.languages = {SOURCE: 2, TARGET: 3}
    return columns


def _opens_with_categories(rows: Sequence[Cells], places: Sequence[int]) -> bool:
    first, second, third = (len(set(_column(rows, place))) for place in places[:3])
    return first < min(second, third)


def ends_in_languages(rows: Sequence[Cells]) -> bool:
    """Whether every row is like `door,Tür,EN,DE`, which is then no header."""
    return all([bool(language_of_header(cell)) for cell in row[1:]] == [False, True, True] for row in rows)


def _refuse_a_header(cells: Cells, is_header: Callable[[str], bool]) -> None:
    meanings = {header.side if header.words else header.language for header in map(_Header.of, cells)}
    is_an_entry = len(cells) == 2 and len(meanings) == 1 and None not in meanings  # as in `English,Englisch`
    if not is_an_entry and (cell := next(filter(is_header, cells), None)):
        raise JointQeError(f"{cell!r:.40} reads as a header, but no two columns are named as terms; {_FIX}")


def _is_a_known_header(cell: str) -> bool:
    words = _Header.of(cell).words
    return bool(language_of_header(cell)) or (bool(words) and _KNOWN.issuperset(words)) or bool(_TITLES & set(words))


def _names_a_language(cell: str) -> bool:
    """A code may be a word."""
    return len(cell) > 3 and bool(language_of_header(cell))


def _column(rows: Sequence[Cells], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row) and row[place]]


def _holds_no_terms(rows: Sequence[Cells], place: int) -> bool:
    """A product's code that stands beside itself is a term."""

    def is_no_term(cell: str, row: Cells) -> bool:
        is_id = bool(_ID.fullmatch(cell)) and row.count(cell) == 1
        return is_id or cell.casefold().rstrip(".") in _LABELS or bans(cell, is_whole=True)

    verdicts = [is_no_term(row[place], row) for row in rows if place < len(row) and row[place]]
    return sum(verdicts) > len(verdicts) / 2
