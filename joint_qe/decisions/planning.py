"""What a manager plans with: the accepted share at each risk, and how a calibration does on new labels."""

from collections.abc import Iterator, Sequence

import numpy as np

from joint_qe.decisions.calibration import Calibration, is_bad
from joint_qe.decisions.policy import Policy
from joint_qe.decisions.threshold import labels_needed, lowest_safe_score
from joint_qe.options import CalibrationOptions
from joint_qe.records import Estimate

_RISKS = (0.02, 0.05, 0.1, 0.15, 0.2, 0.3)


def risk_table(estimates: Sequence[Estimate], labels: Sequence[float], options: CalibrationOptions) -> Iterator[str]:
    eligible = np.array([not estimate.flags for estimate in estimates])
    scores, bad = np.array([e.score for e in estimates])[eligible], is_bad(np.array(labels), options)[eligible]
    yield "risk  accepted"
    for risk in sorted({*_RISKS, options.risk}):
        threshold = lowest_safe_score(scores, bad, risk, options.confidence)
        share, advice = 0 if threshold is None else (scores >= threshold).sum() / len(labels), ""
        if not (needed := labels_needed(scores, bad, risk, options.confidence)):
            advice = "" if share else "  more labels are unlikely to help"
        elif needed[0] > len(scores) and (goal := needed[1] * eligible.mean()) > share:
            more = float(f"{needed[0] - len(scores):.2g}")
            advice = f"  about {more:,.0f} more labels would accept {goal:.0%}"
        yield f"{100 * risk:3g}%  {share:8.0%}{advice}"


def audit(calibration: Calibration, estimates: Sequence[Estimate], labels: Sequence[float]) -> dict[str, float | None]:
    """`low` and `high` are the exact 95% interval of the share of accepted rows that are bad."""
    from scipy.stats import binomtest

    decided, gold = [Policy(calibration=calibration).decided(estimate) for estimate in estimates], np.array(labels)
    bad = is_bad(gold[[estimate.decision == "accept" for estimate in decided]], calibration.options)
    low, high = binomtest(int(bad.sum()), len(bad)).proportion_ci() if len(bad) else (None, None)
    lowest, highest = np.array([estimate.interval for estimate in decided]).T
    return {
        "accepted": len(bad) / len(gold),
        "bad": float(bad.mean()) if len(bad) else None,
        "low": low,
        "high": high,
        "risk": calibration.options.risk,
        "coverage": float(((lowest <= gold) & (gold <= highest)).mean()),
        "n": len(gold),
    }
