"""A subtitle that does not fit the screen. The translation is not blamed where its source is as far over."""

from collections.abc import Iterator

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.legibility import MOST_LINES, legibility_of


def _check(subject: Subject) -> Iterator[Finding]:
    cues, sources = subject.unit.constraints.cues, subject.unit.constraints.source_cues
    if not cues:
        return
    source_lines = [line for cue in sources for line in cue.lines]
    theirs = legibility_of(source_lines, subject.source_language)
    ours = legibility_of((line for cue in cues for line in cue.lines), subject.target_language)
    excused = max([1, *(theirs.size(line) / theirs.longest_line for line in source_lines)])
    most_lines = max([MOST_LINES, *(len(cue.lines) for cue in sources)])
    for cue in cues:
        for line, span in zip(cue.lines, cue.spans, strict=True):
            if (size := ours.size(line)) / ours.longest_line > excused:
                fault = f"is a line of {size:g} characters, and the limit is {ours.longest_line}"
                yield Finding.at("subtitle-line", "mt", subject.mt, span, fault)
        if len(cue.lines) > most_lines:
            fault = f"is a cue of {len(cue.lines)} lines, and the limit is {MOST_LINES}"
            yield Finding.at("subtitle-line", "mt", subject.mt, (cue.spans[0][0], cue.spans[-1][1]), fault)


RULE = Rule("subtitle-line", "A subtitle has too long a line, or too many lines.", "warning", _check)
