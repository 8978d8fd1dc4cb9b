"""Two spaces between words."""

import re
from collections.abc import Iterator

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject

_DOUBLED = re.compile(r"(?<=\S) {2,}+(?=\S)")
_INSIDE_A_SENTENCE = re.compile(r"(?<=[^\s.?!:)。।]) {2,}+(?=\S)")


def _check(subject: Subject) -> Iterator[Finding]:
    """A source with wide gaps is laid out in columns. One that puts two spaces after a sentence allows just that."""
    src, mt = subject.src, subject.mt
    if "  " not in mt or subject.unit.constraints.is_spacing_layout or "\t" in src or _INSIDE_A_SENTENCE.search(src):
        return
    if match := (_INSIDE_A_SENTENCE if "  " in src else _DOUBLED).search(mt):
        yield Finding("doubled-space", f"{len(match[0])} spaces stand where one should", *match.span(), text=match[0])


RULE = Rule(
    "doubled-space", "Two spaces stand between words, and in the source none do.", "warning", _check, needs_source=False
)
