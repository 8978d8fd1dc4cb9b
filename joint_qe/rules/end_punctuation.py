"""A question, a label or a sentence that ends in another way than its source, by the custom of each language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.base_language import base_language
from joint_qe.text.endings import COLON, ELLIPSIS, EXCLAMATION, FULL_STOP, QUESTION, Ending, ending_of, has_mark

_UNMARKED_SCRIPT = re.compile("[\u0e00-\u0fff]")
"""Thai, Lao and Tibetan need no mark at the end of a sentence or a question."""
_UNMARKED_QUESTION = re.compile("՞|か[。．]?$|[\u1000-\u109f]|ទេ។?$")
"""Armenian marks a word of the question. Japanese, Burmese and Khmer have a particle."""
_ABBREVIATION = re.compile(r"\w\.\w{1,2}\.$|\b(?:etc|usw|Inc|Ltd|Co|[Nn]o)\.$")
_LEADS_ON = re.compile(r"(?i)\b(?:about|after|as|at|before|by|for|from|if|in|into|is|of|on|to|using|via|when|with)\b")
"""An English label with one of these often leads to a value, which other languages put after a colon."""
_ADDRESS = re.compile(r"(?:://|@|www\.)\S*+$")
_WORDS_OF_A_LABEL, _LONGEST_ABBREVIATION, _TAIL = 2, 7, 200


class _Side(NamedTuple):
    text: str
    language: str | None
    ending: Ending

    @classmethod
    def of(cls, text: str, tag: str | None) -> "_Side":
        language = base_language(tag)
        return cls(text, language, ending_of(text, language))

    @property
    def tail(self) -> str:
        end = self.ending.span[1]
        return self.text[max(end - _TAIL, 0) : end]

    @property
    def is_label(self) -> bool:
        return len(self.text.split(maxsplit=_WORDS_OF_A_LABEL)) <= _WORDS_OF_A_LABEL


def _check(subject: Subject) -> Iterator[Finding]:
    if subject.mt in ("", subject.src) or (subject.src[-1:].isalnum() and subject.mt[-1].isalnum()):
        return
    src = _Side.of(subject.plain_src.text, subject.source_language)
    mt = _Side.of(subject.plain_mt.text, subject.target_language)
    if mt.text.strip() and (fault := _fault(src, mt)):
        start, end = subject.plain_mt.origin(mt.ending.span)
        yield Finding("end-punctuation", fault, start, end, text=subject.mt[start:end])


def _fault(src: _Side, mt: _Side) -> str | None:
    expected, found = src.ending.kind, mt.ending.kind
    if expected == found:
        is_unopened = found == QUESTION and mt.language == "es" and "¿" not in mt.text
        return "the question ends with ?, and should begin with ¿" if is_unopened else None
    if src.tail[-1:] == mt.tail[-1:] == ";":  # which in Greek is also the question mark
        return None
    if _may_add(src, mt) if expected is None else _may_drop(expected, src, mt):
        return None
    return f"the source ends with {expected or 'no mark'}, and the translation with {found or 'no mark'}"


def _may_add(src: _Side, mt: _Side) -> bool:
    """Many languages give every whole sentence a full stop, and a word that governs the next gets a colon."""
    found = mt.ending.kind or ""
    if mt.ending.is_enclosed or _UNMARKED_SCRIPT.search(src.text) or _UNMARKED_SCRIPT.match(mt.tail[-1]):
        return True
    if found == COLON:
        return mt.language == "hy" or has_mark(src.text, COLON) or bool(_LEADS_ON.search(src.text))
    if found == FULL_STOP:
        is_abbreviation = len(mt.tail.split()[-1]) <= _LONGEST_ABBREVIATION + 1
        return is_abbreviation or not (src.is_label and mt.is_label)
    is_under_way = found == ELLIPSIS and src.text.partition(" ")[0].endswith("ing")
    return is_under_way or has_mark(src.text, found) or _asks_without_a_mark(src, found)


def _may_drop(expected: str, src: _Side, mt: _Side) -> bool:
    """Another order of words or sentences may take a mark away from the end."""
    kinds = {expected, mt.ending.kind}
    if kinds == {FULL_STOP, EXCLAMATION} or (kinds == {FULL_STOP, COLON} and _stop_serves_as_colon(src, mt)):
        return True
    if kinds == {FULL_STOP, QUESTION} and _asks_without_a_mark(src if expected == FULL_STOP else mt, QUESTION):
        return True
    if src.ending.is_enclosed and not src.text.lstrip().startswith(tuple('"“„«「([')):
        return True
    if expected in (FULL_STOP, EXCLAMATION):
        is_abbreviation = src.tail.endswith(".") and (src.is_label or _ABBREVIATION.search(src.tail))
        is_unmarked = _UNMARKED_SCRIPT.search(mt.text) or _ADDRESS.search(mt.tail) or "՜" in mt.text
        return mt.ending.kind is None and bool(is_abbreviation or is_unmarked)
    return has_mark(mt.text, expected) or _asks_without_a_mark(mt, expected)


def _stop_serves_as_colon(src: _Side, mt: _Side) -> bool:
    """A sentence that leads to a list may end either way. Armenian's two marks look like each other's in English."""
    return "hy" in (src.language, mt.language) or (src.ending.kind == COLON and not src.is_label)


def _asks_without_a_mark(side: _Side, kind: str) -> bool:
    return kind == QUESTION and bool(_UNMARKED_SCRIPT.search(side.text) or _UNMARKED_QUESTION.search(side.text))


RULE = Rule("end-punctuation", "The translation ends with another mark than the source.", "warning", _check)
