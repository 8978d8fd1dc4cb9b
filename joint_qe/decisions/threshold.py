"""The lowest score at which few enough of the accepted rows are bad, with a stated confidence.

Every threshold on a grid gets a strict binomial test, and the search starts from the lowest that passes, so that a few
bad rows near the top cannot end it. From there it goes lower for as long as a milder test passes. The strict level is
the highest at which the two together err with a chance of 1 - confidence at most, wherever the risk becomes too high.
This assumes that a lower score is never the safer one.
"""

import math
from functools import lru_cache

import numpy as np

_GRID_POINTS, _SMALLEST_SHARE, _HALVINGS = 120, 0.1, 12
_MILD_SHARE = 0.6
"""The milder test's level, as a share of 1 - confidence. More would leave the strict test too little."""


def fewest_accepted(risk: float, confidence: float) -> int:
    """With fewer rows than this, even no bad one among them proves too little."""
    return math.ceil(math.log(1 - confidence) / math.log(1 - risk))


def lowest_safe_score(scores: np.ndarray, bad: np.ndarray, risk: float, confidence: float) -> float | None:
    order = np.argsort(-scores, kind="stable")
    scores, bad_so_far = scores[order], bad[order].cumsum()
    fewest = max(fewest_accepted(risk, confidence), _SMALLEST_SHARE * len(scores))
    if fewest > len(scores):
        return None
    ends = np.flatnonzero(np.diff(scores, append=-np.inf)) + 1  # rows that tie go in together
    counts = np.unique(ends[np.searchsorted(ends, np.linspace(fewest, len(scores), _GRID_POINTS))])
    strict, mild = most_bad_rows(tuple(counts), risk, confidence)
    bad_rows = bad_so_far[counts - 1]
    if not len(starts := np.flatnonzero(bad_rows <= strict)):
        return None
    further = np.cumprod((bad_rows <= mild)[starts[-1] + 1 :]).sum()
    return float(scores[counts[starts[-1] + further] - 1])


@lru_cache(maxsize=16)
def most_bad_rows(counts: tuple[int, ...], risk: float, confidence: float) -> tuple[np.ndarray, np.ndarray]:
    """For each rising count of accepted rows, how many may be bad in the strict test and in the milder one."""
    from scipy.stats import binom

    def limits(level: float) -> np.ndarray:
        return binom.ppf(level, counts, risk).astype(int) - 1

    mild = limits(_MILD_SHARE * (1 - confidence))
    steps = [binom.pmf(np.arange(step + 1), step, risk) for step in np.diff(counts, prepend=0)]
    totals = [binom.pmf(np.arange(count + 1), count, risk) for count in counts]

    def chance_to_err(strict: np.ndarray) -> float:
        """An error passes the milder test at the first unsafe threshold, or the strict test there or lower."""
        worst, passing = 0.0, np.zeros(counts[-1] + 1)  # by the bad rows so far, the chance to pass a strict test
        for place in reversed(range(len(counts))):
            passing[: strict[place] + 1] = 1
            total, limit = totals[place], mild[place] + 1
            worst = max(worst, total[:limit].sum() + total[limit:] @ passing[limit:])
            passing = np.correlate(passing, steps[place], "valid")
        return worst

    low, high, best = 0.0, 1 - confidence, np.full(len(counts), -1)
    for _ in range(_HALVINGS):
        if chance_to_err(strict := limits(level := (low + high) / 2)) <= 1 - confidence:
            low, best = level, strict
        else:
            high = level
    return best, mild


def labels_needed(scores: np.ndarray, bad: np.ndarray, risk: float, confidence: float) -> tuple[int, float] | None:
    """About how many labelled rows would show that a share is safe, and that share.

    The share is three quarters of the most that these rows suggest. None if they suggest too little.
    """
    from scipy.stats import norm

    rates = bad[np.argsort(-scores, kind="stable")].cumsum() / np.arange(1, len(bad) + 1)
    count = round(0.75 * (np.flatnonzero(rates <= risk).max(initial=-1) + 1))
    if count < max(_SMALLEST_SHARE * len(bad), 1) or rates[count - 1] >= risk:
        return None
    deviations = norm.isf((1 - confidence) / 6)  # about the strict test's level
    accepted = deviations**2 * risk * (1 - risk) / (risk - rates[count - 1]) ** 2
    return math.ceil(accepted * len(bad) / count), count / len(bad)
