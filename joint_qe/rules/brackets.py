"""A bracket without its partner."""

import re
from collections.abc import Iterator

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject

_PAIRS = {"(": ")", "[": "]", "{": "}", "【": "】", "〔": "〕", "《": "》", "〈": "〉"}
_HALF_WIDTH = dict(zip("（）［］｛｝", "()[]{}", strict=True))
_OPENING = {closing: opening for opening, closing in _PAIRS.items()}
_BRACKET = re.compile("(?<!\x1b)[" + re.escape("".join([*_PAIRS, *_OPENING, *_HALF_WIDTH])) + "]")
"""After the escape character, one begins a terminal's colour code."""
_ITEM_OR_SMILEY = re.compile(r"(?:(?<!\S)\w|(?<!\S)\d\d|(?<![\w)])[:;]-?)[()]\Z")


def _check(subject: Subject) -> Iterator[Finding]:
    """A source that is itself unbalanced is a part of a sentence, or speaks of brackets."""
    mt = subject.mt
    if _BRACKET.search(mt) and (lone := _unpaired(mt)) and not _unpaired(subject.src):
        place = min(lone)
        bracket = _HALF_WIDTH.get(mt[place], mt[place])
        if bracket in "{}" and subject.has_error:  # it is a broken placeholder or tag
            return
        fault = (
            f"is never closed by {_PAIRS[bracket]}" if bracket in _PAIRS else f"has no {_OPENING[bracket]} before it"
        )
        yield Finding.at("bracket", "mt", mt, (place, place + 1), fault)


def _unpaired(text: str) -> list[int]:
    opened: dict[str, list[int]] = {opening: [] for opening in _PAIRS}
    lone = []
    for match in _BRACKET.finditer(text):
        bracket, place = _HALF_WIDTH.get(match[0], match[0]), match.start()
        if bracket in opened:
            opened[bracket].append(place)
        elif opened[_OPENING[bracket]]:
            opened[_OPENING[bracket]].pop()
        elif not _ITEM_OR_SMILEY.search(text, max(place - 2, 0), place + 1):
            lone.append(place)
    return lone + [place for places in opened.values() for place in places]


RULE = Rule("bracket", "A bracket is opened and not closed, or closed and not opened.", "warning", _check)
