"""The plurals of Symfony, Laravel and Vue: forms with `|` between them, which may begin with `{0}` or `[2,*]`."""

import re
from collections.abc import Callable, Sequence

from joint_qe.records import Span
from joint_qe.text.placeholders.parts import PLURAL, RANGES, Branch, Parsed, Placeholder

NAME = "pipes"
COUNT = "|"
"""Stands for the argument that picks the form, which the string does not name."""

_MAX_FORMS = 12
_BAR = re.compile(r"\{\{[^{}]*+\}\}|\|\|++|(?P<bar>\|)")
_LIMIT = r"\s*+(?:[-+]?Inf|\*|-?\d++(?:\.\d++)?)\s*+"
_INTERVAL = re.compile(rf"\s*+(?:\{{{_LIMIT}(?:,{_LIMIT})*+\}}|[\[\]]{_LIMIT},{_LIMIT}[\[\]])\s*+")
_COUNTER = re.compile(r"\W*+(?:count|n|smart_count)\W*+")
_STEM = re.compile(r"(?<![^\W\d_])[^\W\d_]{3}")


def forms(text: str) -> list[Span]:
    bars = [bar.start() for bar in _BAR.finditer(text) if bar["bar"]]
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
    are_alike = bool(set(_STEM.findall(prose[-2])) & set(_STEM.findall(prose[-1])))
    return are_alike and (bool(names[-2]) or any(map(_COUNTER.fullmatch, names[-1])))


def _has_intervals(parts: Sequence[str]) -> bool:
    """`{0} files|{0} folders` begins with placeholders: no two intervals are the same, and one is a range."""
    intervals = [found[0].strip() for part in parts if (found := _INTERVAL.match(part))]
    return len(set(intervals)) == len(intervals) and any("," in interval for interval in intervals)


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


def choice(text: str, spans: Sequence[Span], parsed: Sequence[Parsed], has_intervals: bool) -> Parsed:
    """One choice over the whole text. Its selectors are the forms' positions."""
    pairs = enumerate(zip(spans, parsed, strict=True))
    branches = [Branch(str(position), *span, own.placeholders) for position, (span, own) in pairs]
    whole = Placeholder(0, len(text), COUNT, choice=RANGES if has_intervals else PLURAL, branches=branches)
    return Parsed([whole], [fault for own in parsed for fault in own.faults])
