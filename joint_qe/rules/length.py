"""A translation that breaks a limit on its length."""

import re
from collections.abc import Iterator

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.lengths import size_of

_IN_A_COMMENT = re.compile(
    r"""\b(?:char(?:acter)?s?[ _-]?limit | max(?:imum|\.)?[ _-]?(?:len(?:gth)?|char(?:acter)?s))
        \s*+(?:[=:]|of|is)?\s*+(\d{1,6})\b(?!\s*+(?:px|pixel|line|word|byte))
    | \b(?:max(?:imum|\.)?(?:\ of)?|at\ most|no\ more\ than|limit(?:ed)?\ to):?\s*+(\d{1,6})\s*+char""",
    re.IGNORECASE | re.VERBOSE,
)


def _check(subject: Subject) -> Iterator[Finding]:
    """A limit that the format states is an error. One that a comment asks for, as `[CHAR LIMIT=20]` does, is a wish."""
    mt, constraints = subject.mt, subject.unit.constraints
    for limit in constraints.limits:
        size = size_of(mt, limit.encoding, constraints.is_spacing_layout) + limit.used
        has = f"the {'unit' if limit.used else 'translation'} has {size} {'bytes' if limit.encoding else 'characters'}"
        if limit.most is not None and size > limit.most:
            yield Finding("length", f"{has}, and the file allows {limit.most}", 0, len(mt))
        elif size < limit.least:
            yield Finding("length", f"{has}, and the file asks for at least {limit.least}", 0, len(mt))
    if constraints.comment and not constraints.limits and (match := _IN_A_COMMENT.search(constraints.comment)):
        most, size = int(match[1] or match[2]), size_of(subject.plain_mt.text)
        if 0 < most < size:
            message = f"the translation has {size} characters, and its comment allows {most}"
            yield Finding("length", message, 0, len(mt), severity="warning")


RULE = Rule("length", "The translation is longer or shorter than the file allows.", "error", _check, needs_source=False)
