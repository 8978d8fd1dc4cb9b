"""One source that a job translates in two ways."""

import hashlib
import re
from collections.abc import Iterator

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject
from joint_qe.units import Unit

_MEANINGFUL_ID = re.compile(r"[A-Za-z]{2,}+(?:[._][A-Za-z]{2,}+)++")
"""As `menu.open` is. One such as `seg_12` only counts the units."""


def _check(subject: Subject) -> Iterator[Finding]:
    """Only a translation with no error becomes the one that later units are held to."""
    segment, first_of = subject.unit.segment, subject.memory
    is_dialogue = bool(subject.unit.constraints.cues)  # each line of a film has its own speaker and scene
    if first_of is not None and segment.src.strip() and segment.mt.strip() and not is_dialogue:
        key = _digest(f"{[segment.system, segment.lang, *_context(subject.unit)]} {segment.src}")
        own = _digest(segment.mt), segment.id
        first, where = first_of.get(key, own) if subject.has_error else first_of.setdefault(key, own)
        if first != own[0]:
            yield Finding("inconsistent", f"#{where} translates this source in another way", 0, len(segment.mt))


def _context(unit: Unit) -> list[object]:
    """Whatever the file says of one use of a source may be a reason to translate it differently."""
    constraints = unit.constraints
    plural = constraints.plural and constraints.plural.name
    name = unit.segment.id if _MEANINGFUL_ID.fullmatch(str(unit.segment.id)) else None
    return [unit.segment.context, name, constraints.comment, plural, [limit.most for limit in constraints.limits]]


def _digest(text: str) -> bytes:
    return hashlib.blake2b(" ".join(text.split()).encode(), digest_size=10).digest()


RULE = Rule(
    "inconsistent",
    "An earlier segment translates the same source in another way.",
    "warning",
    _check,
    needs_source=False,
)
