"""Line breaks that are lost or added. A long text may be wrapped anew."""

import re
from collections.abc import Iterator

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*+\n\s*+")
_SHORTEST_WRAPPED_LINE = 40
_ENDS_A_SENTENCE = tuple(".:?!。：？！")


def _check(subject: Subject) -> Iterator[Finding]:
    src, mt, constraints = subject.src, subject.mt, subject.unit.constraints
    if not ("\n" in src or "\n" in mt) or not (src and mt) or constraints.is_spacing_layout:
        return
    severity = "error" if constraints.needs_edge_line_breaks else "warning"
    for edge, verb in ((0, "begins"), (-1, "ends")):
        if (src[edge] == "\n") != (mt[edge] == "\n"):
            has, lacks = ("source", "translation") if src[edge] == "\n" else ("translation", "source")
            message, start = f"the {has} {verb} with a line break, and the {lacks} does not", edge % len(mt)
            yield Finding("line-break", message, start, start + 1, severity=severity)
    if fault := _inner_fault(src.strip(), mt.strip()):
        yield Finding("line-break", fault, 0, len(mt), severity="warning")


def _inner_fault(src: str, mt: str) -> str | None:
    expected, found = (len(_PARAGRAPH_BREAK.findall(text)) + 1 for text in (src, mt))
    if expected != found:
        return f"the translation has {_counted(found, 'paragraph')}, and the source has {expected}"
    expected, found = src.count("\n") + 1, mt.count("\n") + 1
    longer = src if expected > found else mt
    if abs(expected - found) > _wrapped_lines(longer):
        return f"the translation has {_counted(found, 'line')}, and the source has {expected}"
    return None


def _wrapped_lines(text: str) -> int:
    """How many long lines break off in the middle of a sentence. Only those may be joined to the next."""
    long = (line.rstrip() for line in text.split("\n")[:-1] if len(line) >= _SHORTEST_WRAPPED_LINE)
    return sum(not line.endswith(_ENDS_A_SENTENCE) for line in long)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


RULE = Rule("line-break", "A line break is lost or added.", "error", _check)
