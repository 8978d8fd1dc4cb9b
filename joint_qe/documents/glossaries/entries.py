"""One row of a glossary's table: its terms, and what its other cells say of them."""

import re
from collections.abc import Sequence
from itertools import islice

from joint_qe.documents.glossaries.columns import Columns
from joint_qe.documents.glossaries.notation import synonyms
from joint_qe.documents.glossaries.statuses import allows, bans, forbids, is_no, is_yes
from joint_qe.documents.glossaries.terms import Entry
from joint_qe.errors import JointQeError
from joint_qe.language_pairs import language_of_header

_UNTRANSLATED = ("dnt", "do not translate", "don't translate", "nicht übersetzen", "keep english", "same as source")
_NO_TERM = re.compile(
    r"[-–—?.…_/]*|[(\[<]?(?:#?n/a|n\.a\.|t\.?b\.?[dc]\.?|xxx+|to be (?:translated|defined|confirmed))[)\]>]?"
    r"|[(\[<](?:none|empty|blank|missing|pending|todo)[)\]>]|#\w+[!?]|(?-i:TODO|ToDo)",  # `todo` is Spanish
    re.IGNORECASE,
)


def entry_of(cells: Sequence[str], columns: Columns) -> Entry:
    def cell(place: int) -> str:
        return cells[place] if place < len(cells) else ""

    def language(place: int) -> str:
        name = columns.terms[place]
        stated = cell(columns.languages[name]) if name in columns.languages else ""
        return (language_of_header(stated) or stated) if stated else name

    _check_verdicts(cells, columns)
    banned = _banned_columns(cells, columns)
    is_kept = any(cell(place) and is_yes(cell(place)) == keeps for place, keeps in columns.keep_flags.items())
    texts = {}
    for place in columns.terms:
        text = cell(place)
        if text.casefold() in _UNTRANSLATED or (is_kept and not text):
            text = next(
                (cell(other) for other in columns.terms if cell(other).casefold() not in ("", *_UNTRANSLATED)), ""
            )
        if not _NO_TERM.fullmatch(text):
            texts[place] = text
    entry = Entry(is_case_sensitive=any(is_yes(cell(place)) for place in columns.case_flags))
    for place, text in texts.items():
        # The first language is most often the source, so a third one's punctuation says nothing of this term.
        others = (texts[other] for other in texts if columns.terms[other] != columns.terms[place])
        compared = list(others if place == next(iter(texts)) else islice(others, 1))
        allowed, forbidden = synonyms(text, compared)
        if place in banned:
            allowed, forbidden = [], allowed + forbidden if banned[place] else forbidden
        entry.add(language(place), allowed, forbidden)
    for place, term_column in columns.forbidden.items():
        if _is_a_term(cell(place)):
            listed, remarked = synonyms(cell(place), [])
            entry.add(language(term_column), [], listed + remarked)
    return entry


def _is_a_term(text: str) -> bool:
    """In a column such as `Forbidden`, which may also hold a flag or a date."""
    is_verdict = is_yes(text) or is_no(text) or bans(text) or allows(text)
    return any(map(str.isalpha, text)) and not (is_verdict or _NO_TERM.fullmatch(text))


def _check_verdicts(cells: Sequence[str], columns: Columns) -> None:
    for place, text in enumerate(cells):
        parts = [part for part in text.split(";") if part] if place in columns.verdicts else []
        if not (all(map(allows, parts)) or any(map(bans, parts))):
            raise JointQeError(
                f"the status {text!r:.40} may allow its term or ban it; write approved or forbidden, "
                "or name the column Notes"
            )
        is_flag = place in columns.approvals or place in columns.keep_flags
        is_clear = is_yes(text) or is_no(text) or (place in columns.approvals and (allows(text) or bans(text)))
        if text and is_flag and not is_clear:
            raise JointQeError(f"{text!r:.40} stands in a column of yes or no; write one of those")


def _banned_columns(cells: Sequence[str], columns: Columns) -> dict[int, bool]:
    """The columns whose terms are ruled out, and whether it is an error to use them.

    Under a header that we do not know, a cell counts if it holds nothing but a ban, and is no key of its term.
    """
    banned: dict[int, bool] = {}
    for place, text in enumerate(cells):
        if place in columns.terms or not text:
            continue
        ruled_out, is_forbidden = [], any(map(forbids, text.split(";")))
        if place in columns.statuses and any(map(bans, text.split(";"))):
            ruled_out = columns.statuses[place]
        elif place in columns.ban_flags and (is_yes(text) or bans(text)):
            ruled_out, is_forbidden = columns.ban_flags[place], place in columns.forbidden
        elif place in columns.approvals and (is_no(text) or bans(text)):
            ruled_out = list(columns.terms)
        elif bans(text, is_whole=True):
            terms = {cells[column].casefold() for column in columns.terms if column < len(cells)}
            ruled_out = [] if text.casefold() in terms else list(columns.terms)
        banned |= {column: is_forbidden or banned.get(column, False) for column in ruled_out}
    return banned
