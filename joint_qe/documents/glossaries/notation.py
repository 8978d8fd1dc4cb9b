"""The shorthand in which people write terms: several in a cell, remarks, optional parts and wildcards."""

import re
from collections.abc import Sequence

import regex

from joint_qe.documents.glossaries.statuses import bans, forbids
from joint_qe.documents.glossaries.terms import tidied

_FORBIDDEN, _SET_ASIDE = "\0", "\1"
_REMARK = re.compile(r"(?<=\s)(?:\([^()]*\)|\[[^\[\]]*\]|\{(?:[fmn]|pl)\})(?=\s*$| ?[,;|/\r\n(\[])|（[^（）]*）")
_GRAMMAR = re.compile(r", ?(?:der|die|das|de|het|the|to|[fmn]\.?|pl\.?|fem\.|masc\.|-\w{0,5})(?= ?(?:$|[,;|\r\n]))")
_ENDING = regex.compile(r"(?<=\w{3})(?:/-(\w{1,5})|[/|](e?[sn]|e)|(?<=\w{5})/(in|innen))\b")  # as in `Tür/-en`
_SEPARATOR = regex.compile(r"[|；\r\n]|(?<!&#?\w{1,10});")  # and not the end of an entity such as `&amp;`
_COMMA, _SLASH = re.compile(r",(?!\d)|[，、]"), re.compile("[/／]")
_OPTIONAL = re.compile(r"[(\[]-?([^()\[\]]+?)-?[)\]]")
_PARTICLE = regex.compile(r"^(?:(?:to|the|le|la|les|el|los|las|il|het) |l['’]|(?:der|die|das) (?=\p{Lu}))")
_NOTATION = re.compile(r"[(\[{（,，、;；|/／\r\n]")
_OR = re.compile("[/／]| (?:or|oder|bzw\\.|ou|или) ")
_MOST_WORDS = 3
"""With more between its commas, a cell is a sentence."""


def synonyms(cell: str, other_terms: Sequence[str]) -> tuple[list[str], list[str]]:
    """The allowed terms, and those that a remark forbids.

    A slash or a comma is part of the term where its translation has one too, as in `On / Off`.
    """
    if not _NOTATION.search(cell):
        return [term] if (term := tidied(cell)) else [], []
    others = " ".join(_bare(other) for other in other_terms)
    terms = _SEPARATOR.split(_bare(cell) if cell not in other_terms else _REMARK.sub("", cell))
    for mark in (_COMMA, _SLASH):
        if not mark.search(others):
            terms = [part for term in terms for part in _listed(term, mark)]
    allowed = [tidied(part) for part in terms if _FORBIDDEN not in part and _SET_ASIDE not in part]
    forbidden = [tidied(part.replace(_FORBIDDEN, "")) for part in terms if _FORBIDDEN in part]
    return list(filter(None, allowed)), list(filter(None, forbidden))


def _bare(cell: str) -> str:
    """Without remarks such as `(f.)` and `, die`. One that bans its term leaves a mark."""

    def mark(remark: re.Match[str]) -> str:
        text = remark[0][1:-1]
        if forbids(text) or text.casefold() in ("old", "alt", "wrong", "falsch"):
            return _FORBIDDEN
        return _SET_ASIDE if bans(text) else ""

    return _ENDING.sub(r"(\1\2\3)", _GRAMMAR.sub("", _REMARK.sub(mark, cell)))


def _listed(term: str, mark: re.Pattern[str]) -> list[str]:
    parts = [part.strip() for part in mark.split(term)]
    sizes = {len(part.rstrip(_FORBIDDEN + _SET_ASIDE).split()) for part in parts}
    if mark is _COMMA:
        return parts if max(sizes) <= _MOST_WORDS else [term]
    # `read/write access` shares its last word.
    is_list = " / " in term or (len(sizes) == 1 and all(map(_stands_alone, parts)))
    return parts if is_list else [term]


def _stands_alone(part: str) -> bool:
    """Unlike a part of `TCP/IP`, `and/or` or `Ein-/Ausgabe`."""
    return not (part.isupper() or (part.isascii() and len(part) < 3) or re.search(r"[-\d]", part))


def spellings(term: str) -> list[str]:
    """The term as written, and as running text has `door(s)`, `to open` or `die Tür`."""
    forms = [term]
    if "(" in term or "[" in term:
        forms = [" ".join(_OPTIONAL.sub(kept, term).split()) for kept in ("", r"\1")]
    forms += [_PARTICLE.sub("", form) for form in forms]
    return list(dict.fromkeys([term, *(form for form in forms if len(form) > 1 or not form.isascii())]))


def choices(translation: str, term: str) -> list[str]:
    """`sich anmelden/einloggen` may be one translation or two. Either part will do, unless the term has parts too."""
    parts = [part.strip() for part in _OR.split(translation)]
    are_words = all((len(part) > 1 or not part.isascii()) and part == part.strip("-") for part in parts)
    return [translation, *parts] if len(parts) > 1 and are_words and not _OR.search(term) else [translation]


def parallel_words(term: str, translations: Sequence[str]) -> dict[str, list[str]]:
    """`door/gate` beside `Tür/Pforte` may be one term or two. Words as short as `on` mean too much else to count."""
    for mark in (_COMMA, _SLASH):
        words = [word.strip() for word in mark.split(term)]
        if len(words) > 1 and all(len(word) > 3 and word.isalpha() for word in words):
            return {word: [part.strip() for each in translations for part in mark.split(each)] for word in words}
    return {}
