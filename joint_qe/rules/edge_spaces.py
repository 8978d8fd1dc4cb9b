"""Space at the start or the end of a text, where an app may join it to another."""

from collections.abc import Iterator

import regex

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.words import UNSPACED

_SPACES = frozenset(" \t\u00a0\u202f\u3000")
_NEEDS_NO_SPACE = regex.compile(rf"[{UNSPACED}\p{{Katakana}}\u3001-\u303f\u30fc\uff01-\uff60]")
"""A letter of a script without spaces, or a full-width mark, which has its own."""
_SPACED_IN_FRENCH = frozenset(":;?!»")


def _check(subject: Subject) -> Iterator[Finding]:
    src, mt = subject.src, subject.mt
    if not (src and mt) or subject.unit.constraints.is_spacing_layout:
        return
    for edge, verb in ((0, "begins"), (-1, "ends")):
        is_expected = src[edge] in _SPACES
        if is_expected == (mt[edge] in _SPACES):
            continue
        spaced, bare = (src, mt) if is_expected else (mt, src)
        is_french = edge == 0 and spaced.lstrip()[:1] in _SPACED_IN_FRENCH and spaced.lstrip()[:1] == bare[0]
        if not (is_french or bare[edge] == "\n" or _NEEDS_NO_SPACE.match(bare[edge])):
            start = edge % len(mt)
            has, lacks = ("source", "translation") if is_expected else ("translation", "source")
            yield Finding("space", f"the {has} {verb} with a space, and the {lacks} does not", start, start + 1)


RULE = Rule("space", "A space at the start or the end of the text is lost or added.", "warning", _check)
