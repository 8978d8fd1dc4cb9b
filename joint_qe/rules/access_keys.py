"""The mark before the letter that opens a menu: `&` in Qt and Windows, `_` in GTK, and `~` in LibreOffice."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from joint_qe.records import Finding
from joint_qe.rules.english import english_word
from joint_qe.rules.rule import Rule, Subject

_MARKERS = "&_~"
_LONGEST_LABEL = 100
_ENTITY = re.compile(r"&#?[\w.-]++;")
_CODE_BEFORE = frozenset("/\\=$%.:?@")


def _check(subject: Subject) -> Iterator[Finding]:
    src, mt = subject.src, subject.mt
    for marker in _MARKERS:
        if (marker in src or marker in mt) and len(src) <= _LONGEST_LABEL and len(mt) <= 3 * _LONGEST_LABEL:
            yield from _findings(subject, marker)


def _findings(subject: Subject, marker: str) -> Iterator[Finding]:
    src, mt = subject.plain_src, subject.plain_mt
    theirs, ours = _marked(src.text, marker), _marked(mt.text, marker)
    if len(theirs) == 1 and _is_key(src.text, theirs[0]):
        if not ours:
            span = src.origin((theirs[0], theirs[0] + 2))
            fault = f"is an access key, and the translation has none; put {marker} before one of its letters"
            yield Finding.at("access-key", "src", subject.src, span, fault)
        elif len(ours) > 1:
            span = mt.origin((ours[1], ours[1] + 2))
            yield Finding.at("access-key", "mt", subject.mt, span, "is a second access key; keep one")
    elif marker not in src.text and len(ours) == 1 and _begins_a_word(mt.text, ours[0]):
        span = mt.origin((ours[0], ours[0] + 2))
        yield Finding.at("access-key", "mt", subject.mt, span, "is an access key, and the source has none")


def _marked(text: str, marker: str) -> list[int]:
    """Where the marker stands before a letter or a digit. Doubled, it stands for itself."""
    text = text.replace(marker * 2, "  ")
    places = (place for place, letter in enumerate(text) if letter == marker and text[place + 1 : place + 2].isalnum())
    return [place for place in places if not _ENTITY.match(text, place)]


def _letters(text: Iterable[str]) -> str:
    return "".join(takewhile(str.isalnum, text))


def _begins_a_word(text: str, place: int) -> bool:
    """`_emphasis_`, `~5 km` and `/_build` have no key."""
    after = _letters(text[place + 1 :])
    before = text[place - 1 : place]
    is_apart = not before.isalnum() and before not in _CODE_BEFORE
    return is_apart and after[0].isalpha() and text.count(text[place]) == 1


def _is_key(text: str, place: int) -> bool:
    """`E&xit` and `Pre_ferences` have one. `R&D`, `Drag&drop` and `file_name` have not."""
    before, after = _letters(reversed(text[:place]))[::-1], _letters(text[place + 1 :])
    if not before:
        return _begins_a_word(text, place)
    if not (after.islower() and (before + after).isalpha()):
        return False
    is_word = english_word(before + after) is not None
    is_two_words = all(len(part) > 3 and english_word(part) for part in (before, after))
    if text[place] == "&" or (before.istitle() and text.count(text[place]) == 1):
        return is_word or not is_two_words
    return is_word and not is_two_words


RULE = Rule("access-key", "An access key, such as the F of &File, is lost, added or doubled.", "warning", _check)
