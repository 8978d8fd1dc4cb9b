"""The lowest score at which few enough of the accepted rows are bad, with a stated confidence.

Every threshold on a grid gets an exact binomial test, and the lowest that passes wins. The tests' level is lowered
until a scorer whose risk is just too high everywhere would pass any of them with a chance of 1 - confidence at most.
That is the worst case, as long as a lower score is never the safer one.
"""

import math

import numpy as np

_GRID_POINTS, _SMALLEST_SHARE, _HALVINGS = 120, 0.1, 12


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
    passing = counts[bad_so_far[counts - 1] <= most_bad_rows(counts, risk, confidence)]
    return float(scores[passing[-1] - 1]) if len(passing) else None


def most_bad_rows(counts: np.ndarray, risk: float, confidence: float) -> np.ndarray:
    """For each rising count of accepted rows, how many of them may be bad."""
    from scipy.stats import binom

    steps = [binom.pmf(np.arange(step + 1), step, risk) for step in np.diff(counts, prepend=0)]

    def chance_to_pass(limits: np.ndarray) -> float:
        failing = np.ones(1)  # by the number of bad rows so far, the chance that no test has passed
        for step, limit in zip(steps, limits, strict=True):
            failing = np.convolve(failing, step)
            failing[: limit + 1] = 0
        return 1 - failing.sum()

    low, high, best = 0.0, 2 * (1 - confidence), np.full(len(counts), -1)
    for _ in range(_HALVINGS):
        limits = binom.ppf(level := (low + high) / 2, counts, risk).astype(int) - 1
        if chance_to_pass(limits) <= 1 - confidence:
            low, best = level, limits
        else:
            high = level
    return best


def labels_needed(scores: np.ndarray, bad: np.ndarray, risk: float, confidence: float) -> tuple[int, float] | None:
    """About how many labelled rows would show that a share is safe, and that share.

    The share is three quarters of the most that these rows suggest. None if they suggest too little.
    """
    from scipy.stats import norm

    rates = bad[np.argsort(-scores, kind="stable")].cumsum() / np.arange(1, len(bad) + 1)
    count = round(0.75 * (np.flatnonzero(rates <= risk).max(initial=-1) + 1))
    if count < max(_SMALLEST_SHARE * len(bad), 1) or rates[count - 1] >= risk:
        return None
    deviations = norm.isf((1 - confidence) / 5)  # the grid's tests have about a fifth of the level
    accepted = deviations**2 * risk * (1 - risk) / (risk - rates[count - 1]) ** 2
    return math.ceil(accepted * len(bad) / count), count / len(bad)
