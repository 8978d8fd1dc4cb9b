"""A formatting tag is lost, added or out of order."""

from collections.abc import Iterator

from joint_qe.records import PLURAL_FORM, Finding
from joint_qe.rules.markup import markup_findings
from joint_qe.rules.rule import Rule, Subject


def _check(subject: Subject) -> Iterator[Finding]:
    findings = markup_findings(subject.src, subject.mt, may_lose=PLURAL_FORM in (subject.unit.segment.context or ""))
    return (finding for finding in findings if finding.rule == "tag")


RULE = Rule("tag", "A formatting tag is lost, added or out of order.", "error", _check)
