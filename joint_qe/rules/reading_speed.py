"""A subtitle that goes before it can be read. The translation is not blamed where its source is as far over."""

from collections.abc import Iterator, Sequence

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.legibility import Legibility, legibility_of
from joint_qe.units import ShownCue

_BRIEFEST = 0.1
"""Seconds. A briefer cue only bridges two others, as in captions that roll up."""


def _check(subject: Subject) -> Iterator[Finding]:
    cues, sources = subject.unit.constraints.cues, subject.unit.constraints.source_cues
    if not cues:
        return
    theirs, ours = _limits(sources, subject.source_language), _limits(cues, subject.target_language)
    excused = max([1, *(_speed(cue, theirs) / theirs.per_second for cue in sources)])
    for cue in cues:
        if (speed := _speed(cue, ours)) / ours.per_second > excused:
            fault = f"needs {speed:g} characters a second, and the limit is {ours.per_second}"
            yield Finding.at("reading-speed", "mt", subject.mt, (cue.spans[0][0], cue.spans[-1][1]), fault)


def _limits(cues: Sequence[ShownCue], language: str | None) -> Legibility:
    return legibility_of((line for cue in cues for line in cue.lines), language)


def _speed(cue: ShownCue, limits: Legibility) -> float:
    """To one decimal place, so that a speed that is over the limit is also shown as over it."""
    return round(sum(map(limits.size, cue.lines)) / cue.seconds, 1) if cue.seconds >= _BRIEFEST else 0


RULE = Rule("reading-speed", "A subtitle has more text than can be read in its time.", "warning", _check)
