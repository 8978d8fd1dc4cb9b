"""A formatting tag or a link is lost, added, changed or out of order."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from joint_qe.records import Finding
from joint_qe.rules.keys import may_be_key
from joint_qe.rules.link_targets import link_findings
from joint_qe.rules.rule import Rule, Subject
from joint_qe.rules.tag_matching import mismatches
from joint_qe.rules.tag_order import order_findings
from joint_qe.text.branches import Selectors, readings, replacements
from joint_qe.text.placeholders.finding import find_placeholders
from joint_qe.text.placeholders.forms import numbers_for
from joint_qe.text.placeholders.parts import Placeholder
from joint_qe.text.tags import STYLE, Tag, find_tags

_MOST_READINGS = 40


def _check(subject: Subject) -> Iterator[Finding]:
    src, mt = subject.src, subject.mt
    yield from link_findings(src, mt)
    theirs = [tag for tag in find_tags(src) if tag.kind != STYLE]
    ours = [tag for tag in find_tags(mt, known={tag.name for tag in theirs}) if tag.kind != STYLE]
    if theirs or (ours and not may_be_key(subject.unit)):
        yield from dict.fromkeys(_in_each_reading(subject, theirs, ours))


def _in_each_reading(subject: Subject, theirs: Sequence[Tag], ours: Sequence[Tag]) -> Iterator[Finding]:
    """Languages differ in their plural branches. Each agrees with the source's of its name, or with its default one."""
    source, translation = (find_placeholders(text, subject.syntax) for text in (subject.src, subject.mt))
    for selectors in list(islice(readings(translation), _MOST_READINGS)) or [()]:
        seen = _seen(ours, translation, selectors)
        findings = _compared(subject, _seen(theirs, source, selectors), seen)
        if selectors and _lacks_only_the_count(findings, selectors[-1], subject.target_language):
            is_in_source = selectors in readings(source)  # there, the code may as well be a name
            yield from [replace(findings[0], severity="warning")] * is_in_source
        elif findings and (not selectors or _compared(subject, _seen(theirs, source, ()), seen)):
            yield from findings


def _lacks_only_the_count(findings: Sequence[Finding], selector: str, language: str | None) -> bool:
    """Angular writes a plural's number as an inline code, which a branch for one number need not show."""
    if len(findings) != 1 or findings[0].side != "src" or 'id="INTERPOLATION' not in (findings[0].text or ""):
        return False
    return len(numbers_for(selector, language, False, ()) or ()) == 1


def _seen(tags: Sequence[Tag], placeholders: Sequence[Placeholder], selectors: Selectors) -> list[Tag]:
    hidden = [(0, 0), *(span for span, _ in replacements(placeholders, selectors))]
    starts = [start for start, _ in hidden]
    return [tag for tag in tags if hidden[bisect_right(starts, tag.start) - 1][1] <= tag.start]


def _compared(subject: Subject, theirs: Sequence[Tag], ours: Sequence[Tag]) -> list[Finding]:
    sides = subject.src, theirs, subject.mt, ours, subject.unit.constraints.codes
    findings = list(mismatches(*sides))
    if not any(finding.is_error for finding in findings):  # a lost tag would put its partner out of order
        findings += order_findings(*sides)
    return findings


RULE = Rule("tag", "A formatting tag or a link is lost, added, changed or out of order.", "error", _check)
