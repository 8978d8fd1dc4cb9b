"""The plurals of Symfony, Laravel and Vue: forms with `|` between them, which may begin with `{0}` or `[2,*]`."""

import re
from collections.abc import Callable, Sequence

from joint_qe.records import Span
from joint_qe.text.placeholders.parts import PLURAL, RANGES, Branch, Parsed, Placeholder

NAME = "pipes"
COUNT = "{|}"
"""Stands for the argument that picks the form, which the string does not name. No grammar has such a name."""

_MAX_FORMS = 12
_BRACE_OR_BAR = re.compile(r"[{}]|\|++")
_LIMIT = r"\s*+(?:[-+]?Inf|\*|-?\d++(?:\.\d++)?)\s*+"
_INTERVAL = re.compile(rf"\s*+(?:\{{{_LIMIT}(?:,{_LIMIT})*+\}}|[\[\]]{_LIMIT},{_LIMIT}[\[\]])\s*+")
_COUNTER = re.compile(r"\W*+(?:count|n|smart_count)\W*+")
_NAMED_COUNT = re.compile(r"[%:]count\b")
_STEM = re.compile(r"(?<![^\W\d_])[^\W\d_]{3}")
_IRREGULAR = {"peo": "per", "men": "man", "fee": "foo", "tee": "too", "mic": "mou"}
"""How an English plural such as `people` begins, and how its singular does."""


def forms(text: str) -> list[Span]:
    """A bar inside braces is a placeholder's own, and a doubled one is text."""
    depth, bars = 0, []
    for sign in _BRACE_OR_BAR.finditer(text):
        depth = max(0, depth + (sign[0] == "{") - (sign[0] == "}"))
        if sign[0] == "|" and not depth:
            bars.append(sign.start())
    return list(zip([0, *(bar + 1 for bar in bars)], [*bars, len(text)], strict=True))


def is_plural(text: str, find: Callable[[str], Sequence[Placeholder]]) -> bool:
    """A bar also parts a page's title from its site's, so there must be intervals, a count, or forms that are alike."""
    parts = [text[start:end] for start, end in forms(text)]
    if not 1 < len(parts) <= _MAX_FORMS or "\n" in text:
        return False
    if _has_intervals(parts):
        return True
    found = [find(part) for part in parts]
    if any(own.branches for placeholders in found for own in placeholders):
        return False
    names = [{own.argument for own in placeholders} - {""} for placeholders in found]
    prose = [_prose(part, placeholders) for part, placeholders in zip(parts, found, strict=True)]
    if not all(own <= names[-1] and any(map(str.isalpha, words)) for own, words in zip(names, prose, strict=True)):
        return False
    if any(not name.isdecimal() for name in names[-2]):
        return True
    are_alike = bool(_stems(prose[-2]) & _stems(prose[-1]))
    return are_alike and (bool(names[-2]) or any(map(_COUNTER.fullmatch, names[-1])))


def _stems(prose: str) -> set[str]:
    return {_IRREGULAR.get(stem, stem) for stem in _STEM.findall(prose.lower())}


def _has_intervals(parts: Sequence[str]) -> bool:
    """`{0} files|{1} folders` begins with placeholders, so there must also be a range or a count."""
    intervals = [found[0].strip() for part in parts if (found := _INTERVAL.match(part))]
    is_evident = any("," in interval for interval in intervals) or any(map(_NAMED_COUNT.search, parts))
    return is_evident and len(set(intervals)) == len(intervals) > 0


def _prose(text: str, placeholders: Sequence[Placeholder]) -> str:
    starts, ends = [0, *(own.end for own in placeholders)], [*(own.start for own in placeholders), len(text)]
    return " ".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def texts(text: str) -> tuple[list[Span], bool]:
    """The text of each form, and whether intervals choose among them."""
    spans = forms(text)
    if len(spans) > _MAX_FORMS:
        return [(0, len(text))], False
    if not _has_intervals([text[start:end] for start, end in spans]):
        return spans, False
    return [(found.end() if (found := _INTERVAL.match(text, *span)) else span[0], span[1]) for span in spans], True


def forms_alone(text: str, blanked: str) -> str:
    """`blanked` is the text again, with any parts blanked out. Its bars and intervals become line ends."""
    kept = ""
    for start, end in texts(text)[0]:
        kept = kept.ljust(start, "\n") + blanked[start:end]
    return kept


def choice(text: str, spans: Sequence[Span], parsed: Sequence[Parsed], has_intervals: bool) -> Parsed:
    """One choice over the whole text. Its selectors are the forms' positions."""
    pairs = enumerate(zip(spans, parsed, strict=True))
    branches = [Branch(str(position), *span, own.placeholders) for position, (span, own) in pairs]
    whole = Placeholder(0, len(text), COUNT, choice=RANGES if has_intervals else PLURAL, branches=branches)
    return Parsed([whole], [fault for own in parsed for fault in own.faults])
