"""Web and e-mail addresses that are lost or changed."""

from collections.abc import Iterator

from joint_qe.records import Finding
from joint_qe.rules.figures import address_findings
from joint_qe.rules.rule import Rule, Subject


def _check(subject: Subject) -> Iterator[Finding]:
    return address_findings(subject.src, subject.mt)


RULE = Rule("address", "A web or e-mail address differs from the source's.", "error", _check)
