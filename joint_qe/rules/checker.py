"""Runs every rule on the rows of one job."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from joint_qe.decisions.calibration import Calibration
from joint_qe.documents.glossaries.opening import read_glossary
from joint_qe.errors import JointQeError
from joint_qe.records import Estimate, Finding, Segment
from joint_qe.rules.glossary import Glossary
from joint_qe.rules.registry import RULES
from joint_qe.rules.rule import Subject
from joint_qe.rules.untranslated import is_rightly_copied
from joint_qe.units import Unit


class Checker:
    """
    Args:
        lang: The language pair of units that name none.
        compares_rows: It then remembers each source's first translation, so one job needs one checker.
    """

    def __init__(
        self,
        glossary: str | None = None,
        lang: str | None = None,
        calibration: Calibration | None = None,
        compares_rows: bool = False,
    ) -> None:
        self._lang, self._calibration = lang, calibration
        self._memory: dict[Any, Any] | None = {} if compares_rows else None
        self._terms = read_glossary(glossary) if glossary else None
        self._glossaries: dict[str | None, Glossary] = {}

    def load_terms(self, langs: Collection[str | None]) -> list[str]:
        """For each of the job's language pairs, a line that counts its terms. If no pair has any, that is an error."""
        lines, errors = [], []
        for lang in sorted({lang or self._lang for lang in langs}, key=str) if self._terms else ():
            try:
                terms = self._terms_between(lang)
            except JointQeError as error:
                terms = {}
                errors.append(error)
            self._glossaries[lang] = Glossary(terms)
            lines.append(f"glossary: {len(terms):,} term{'s' * (len(terms) != 1)}" + f" for {lang}" * bool(lang))
        if errors and len(errors) == len(lines):
            raise errors[0]
        return lines

    def findings(self, unit: Unit) -> list[Finding]:
        subject, findings = self._subject(unit), []
        for rule in RULES:
            findings += (own := rule(subject))
            if own and rule.stands_alone:
                break
            subject.has_error |= any(finding.is_error for finding in own)
        return findings

    def __call__(self, segment: Segment, estimate: Estimate) -> Estimate:
        """The estimate with its findings. Its score stays as it is."""
        unit = Unit(segment)
        if "copy" in estimate.flags and is_rightly_copied(self._subject(unit)):
            estimate = replace(estimate, flags=[flag for flag in estimate.flags if flag != "copy"])
            estimate = self._calibration.apply(estimate) if self._calibration else estimate
        findings = self.findings(unit)
        has_error = any(finding.is_error for finding in findings)
        return replace(estimate, findings=findings, decision="review" if has_error else estimate.decision)

    def _subject(self, unit: Unit) -> Subject:
        lang = unit.segment.lang or self._lang
        return Subject(unit, lang, self._glossary(lang), self._memory)

    def _terms_between(self, lang: str | None) -> dict[str, list[str]]:
        return self._terms.between(lang) if self._terms else {}

    def _glossary(self, lang: str | None) -> Glossary | None:
        if self._terms and lang not in self._glossaries:  # a pipe's languages are not known beforehand
            self._glossaries[lang] = Glossary(self._terms_between(lang))
        return self._glossaries.get(lang)
