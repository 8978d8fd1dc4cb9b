"""The verdicts that `joint-qe check` and `joint-qe review` give on an app's strings."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from joint_qe.decisions.approval_files import ApprovalFiles
from joint_qe.decisions.approvals import MEANING, locale_of
from joint_qe.decisions.policy import MISSING, Policy
from joint_qe.documents.bilingual.passages import OBSOLETE
from joint_qe.documents.glossaries.several import SeveralGlossaries
from joint_qe.jobs.checking.cached_scorer import CachedScorer
from joint_qe.jobs.checking.score_cache import ScoreCache
from joint_qe.jobs.job import location_of
from joint_qe.jobs.scorer_choice import ScorerChoice
from joint_qe.options import WINDOW, check_choice
from joint_qe.records import UNSCORED, Estimate, Finding
from joint_qe.rules import plurals, syntax, untranslated
from joint_qe.rules.checker import Checker, ignored_in_comment
from joint_qe.rules.keys import is_key
from joint_qe.rules.labels import is_unsure
from joint_qe.rules.registry import RULES
from joint_qe.text.copies import is_empty
from joint_qe.text.markup import Plain
from joint_qe.text.placeholders.finding import find_placeholders
from joint_qe.units import Unit, Verdict

if TYPE_CHECKING:
    from joint_qe.scorer import Scorer

DESCRIPTIONS = {rule.id: rule.description for rule in RULES} | {
    MEANING: "The model doubts that the translation says what its source says.",
    MISSING: "A string has no finished translation, so the app shows its source.",
    OBSOLETE: "The source no longer has this key.",
}
"""By id, all that can be found in a string, and so can be ignored or approved."""


class StringChecker:
    """With no `model`, only the rules run. A sign-off in a file outweighs the model, as an approval does.

    Attributes:
        excuses_drafts: Whether a draft's errors are only warnings. To someone who may approve it, they are not.
    """

    excuses_drafts = True

    def __init__(
        self,
        model: "ScorerChoice | Scorer | None" = None,
        *,
        glossaries: Sequence[str] = (),
        ignore_rules: Collection[str] = (),
        empty_falls_back: bool = False,
        approvals: ApprovalFiles | None = None,
        cache: ScoreCache | None = None,
        batch_size: int | None = None,
    ) -> None:
        for name in ignore_rules:
            check_choice("a rule to ignore", name, DESCRIPTIONS)
        self.ignored, self.approvals = frozenset(ignore_rules), approvals or ApprovalFiles()
        self._empty_falls_back = empty_falls_back
        self.glossaries = SeveralGlossaries(glossaries) if glossaries else None
        self.scorer = CachedScorer(model, cache, batch_size) if model and MEANING not in self.ignored else None
        self._rules = Checker(self.glossaries, None, True, [rule.id for rule in RULES if rule.id in self.ignored])

    def verdicts(
        self,
        path: str | Path,
        units: Sequence[Unit],
        on_progress: Callable[[int], object] | None = None,
        keeps_blank: bool = True,
    ) -> list[Verdict]:
        """`units` are some or all of the file's. `on_progress` is told how many more of them are done.

        A blank verdict has neither a score nor a finding.
        """
        advance, signed = on_progress or int, dict[str, Any]()
        are_scored = [self.scorer is not None and self._is_for_the_model(unit) for unit in units]
        segments = [unit.segment for unit, is_scored in zip(units, are_scored, strict=True) if is_scored]
        estimates = iter(self.scorer.estimates(segments, advance) if self.scorer else ())
        if self.scorer and self.scorer.identity:
            signed["signature"] = self.scorer.identity.signature
        policy, verdicts = self.policy(path), []
        for unit, is_scored, findings in zip(units, are_scored, self._findings(units), strict=True):
            if is_scored:
                estimate = replace(next(estimates), findings=findings, **signed, **location_of(unit))
            elif findings or keeps_blank:
                estimate = unscored(unit, findings)
            else:
                continue
            verdicts.append(policy.verdict(unit, estimate))
        advance(len(units) - len(segments))
        return verdicts

    def policy(self, path: str | Path) -> Policy:
        """It has the model's thresholds once something has been scored."""
        policy = Policy(trusts_approvals=True, approvals=self.approvals.of(path))
        if self.scorer and (identity := self.scorer.identity):
            return replace(policy, accept_from=identity.accept_from, error_under=identity.error_under)
        return policy

    def _is_for_the_model(self, unit: Unit) -> bool:
        """It knows only words, and takes a copy for a fault even where the two locales share a language."""
        src, mt = unit.segment.src, unit.segment.mt
        if unit.error or is_empty(mt) or is_key(src) or MEANING in ignored_in_comment(unit):
            return False
        has_words = any(map(str.isalpha, Plain.of(src, unit.constraints.syntax).without_stand_ins))
        return has_words and not self._rules.is_rightly_copied(unit)

    def _findings(self, units: Sequence[Unit]) -> Iterator[list[Finding]]:
        rules = self._rules.for_another_file()
        for start in range(0, len(units), WINDOW):
            window = [*map(self._as_the_app_takes_it, units[start : start + WINDOW])]
            judged = window if self.excuses_drafts else [*map(_released, window)]
            found = iter(rules.findings_of_each([unit for unit in judged if not _is_missing(unit)]))
            for unit, own in zip(window, judged, strict=True):
                findings = self._weighed(own, syntax.syntax_findings(own) if _is_missing(own) else next(found))
                yield findings if own is unit else findings + self._weighed(unit, [])

    def _as_the_app_takes_it(self, unit: Unit) -> Unit:
        if self._empty_falls_back and not unit.segment.mt:
            return replace(unit, constraints=replace(unit.constraints, falls_back=True))
        return unit

    def _weighed(self, unit: Unit, findings: list[Finding]) -> list[Finding]:
        """What the app never shows cannot be an error, unless it stops the build."""
        if not (_is_missing(unit) or unit.constraints.is_draft):
            return [_warning(each) if is_unsure(unit, each) else _reworded(unit, each) for each in findings]
        findings = [each if each.rule == syntax.RULE.id else _warning(each) for each in findings]
        ignored = self.ignored | ignored_in_comment(unit)
        return [each for each in [*findings, _missing(unit)] if each.rule not in ignored]


def _released(unit: Unit) -> Unit:
    is_draft = unit.constraints.is_draft and unit.segment.mt
    return replace(unit, constraints=replace(unit.constraints, is_draft=False)) if is_draft else unit


def _is_missing(unit: Unit) -> bool:
    src, mt = unit.segment.src, unit.segment.mt
    return (unit.constraints.falls_back and not mt) or (unit.constraints.is_draft and mt == src)


def named(unit: Unit) -> str:
    """A PO file's key is its source, which may be long."""
    return f'"{unit.key if len(unit.key) <= 60 else unit.key[:57] + "..."}"'


def _reworded(unit: Unit, finding: Finding) -> Finding:
    """Here, missing means that the app falls back."""
    is_blank = finding.rule == untranslated.RULE.id and is_empty(unit.segment.mt)
    return replace(finding, message="the translation is empty, so the app shows nothing") if is_blank else finding


def _warning(finding: Finding) -> Finding:
    return replace(finding, severity="warning")


def _missing(unit: Unit) -> Finding:
    """For a form that its plural lacks, the app shows `other`. That is wrong only beside a number."""
    if (plural := unit.constraints.plural) and plural.fault and not unit.segment.mt:
        shows_number = bool(find_placeholders(plural.general_source, unit.constraints.syntax))
        severity = "error" if shows_number or plural.name == "other" else "warning"
        return Finding(plurals.RULE.id, plural.fault, 0, 0, severity=severity)
    into = f" into {locale}" if (locale := locale_of(unit)) else ""
    fault = f"has {'only a draft' if unit.segment.mt else 'no'} translation{into}, so the app falls back"
    return Finding(MISSING, f"{named(unit)} {fault}", 0, len(unit.segment.src), "src", severity="warning")


def unscored(unit: Unit, findings: list[Finding]) -> Estimate:
    segment = unit.segment
    if unit.error:
        return Estimate.failed(segment, unit.error)
    texts: dict[str, Any] = {"id": segment.id, "src": segment.src, "mt": segment.mt}
    return Estimate(score=0.0, flags=[UNSCORED], findings=findings, **texts, **location_of(unit))
