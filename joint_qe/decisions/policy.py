"""The one place that says accept or review, and why."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from joint_qe.decisions.calibration import Calibration
from joint_qe.records import Estimate
from joint_qe.units import APPROVED, Unit, Verdict

Decision = tuple[str | None, str | None]
"""`accept` or `review`, and the reason."""
Check = Callable[[Unit, Estimate], Estimate]
"""Adds the rules' findings."""


@dataclass(frozen=True)
class Policy:
    """With neither a threshold nor a calibration, an estimate keeps its decision unless a rule finds an error.

    Attributes:
        accept_from: The model's own threshold. Unlike a calibration, which takes its place, it carries no guarantee.
        rules: Whether the rules run. By default they run wherever there is a decision.
        trusts_approvals: Whether a person's sign-off outweighs the model. It never outweighs a rule's error.
    """

    accept_from: float | None = None
    calibration: Calibration | None = None
    rules: bool | None = None
    trusts_approvals: bool = False

    def verdict(self, unit: Unit, estimate: Estimate, check: Check) -> Verdict:
        if estimate.error:
            return Verdict(unit, estimate)
        decides = self.accept_from is not None or bool(self.calibration or estimate.decision)
        if decides if self.rules is None else self.rules:
            estimate = check(unit, estimate)
        return Verdict(unit, self.decided(estimate, unit.state == APPROVED))

    def decided(self, estimate: Estimate, is_approved: bool = False) -> Estimate:
        if self.calibration:
            estimate = self.calibration.calibrated(estimate)
        decision, reason = self._decision(estimate, is_approved)
        if (decision, reason) == (estimate.decision, estimate.reason):
            return estimate
        return replace(estimate, decision=decision, reason=reason)

    def _decision(self, estimate: Estimate, is_approved: bool) -> Decision:
        if rules := estimate.broken_rules:
            return "review", f"rule: {', '.join(rules)}"
        if is_approved and self.trusts_approvals:
            return "accept", "approval: signed off in the file"
        if self.calibration:  # its guarantee was fitted on rows with no flag
            return _by_flags(estimate.flags) or _by_score(estimate.score, self.calibration.threshold)
        if self.accept_from is None:
            return estimate.decision, estimate.reason
        flags = [flag for flag in estimate.flags if flag != "copy"]  # names and codes are rightly copied
        return _by_flags(flags) or _by_errors(estimate) or _by_score(estimate.score, self.accept_from)


def _by_flags(flags: list[str]) -> Decision | None:
    return ("review", f"flag: {', '.join(flags)}") if flags else None


def _by_errors(estimate: Estimate) -> Decision | None:
    for error in estimate.errors or ():
        if error.severity != "minor" and error.is_likely:
            return "review", f"error: {error.severity}{' omission' * (error.side == 'src')}, {error.text or '':.60}"
    return None


def _by_score(score: float, threshold: float | None) -> Decision:
    if threshold is None:
        return "review", "score: the calibration accepts no score"
    if score < threshold:
        return "review", f"score: under the threshold of {threshold:.4g}"
    return "accept", f"score: reaches the threshold of {threshold:.4g}"
