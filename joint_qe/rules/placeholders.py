"""A placeholder, which the software fills in, is lost, added or broken."""

from collections.abc import Iterator

from joint_qe.records import PLURAL_FORM, Finding
from joint_qe.rules.markup import markup_findings
from joint_qe.rules.rule import Rule, Subject


def _check(subject: Subject) -> Iterator[Finding]:
    findings = markup_findings(subject.src, subject.mt, may_lose=PLURAL_FORM in (subject.unit.segment.context or ""))
    return (finding for finding in findings if finding.rule == "placeholder")


RULE = Rule("placeholder", "A placeholder, which the software fills in, is lost, added or broken.", "error", _check)
