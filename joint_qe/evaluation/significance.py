"""Is a difference more than chance?"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from joint_qe.evaluation.correlation import pearson

Interval = tuple[float, float]

_RESAMPLES = 1000


@dataclass(frozen=True)
class Standing:
    """A system's mean score, and its difference from the best system's, each with a 95% interval."""

    system: str
    mean: float
    interval: Interval
    difference: float
    difference_interval: Interval

    @property
    def is_behind(self) -> bool:
        return self.difference_interval[1] < 0


def bootstrap_interval(statistic: Callable[..., np.ndarray], *columns: np.ndarray) -> Interval:
    """The 95% percentile interval over resampled rows. `statistic` takes the columns and an `axis`."""
    if len(columns[0]) < 2:
        return -math.inf, math.inf
    result = stats.bootstrap(
        columns,
        statistic,
        n_resamples=_RESAMPLES,
        batch=max(1, 2_000_000 // len(columns[0])),
        vectorized=True,
        paired=True,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    return float(result.confidence_interval.low), float(result.confidence_interval.high)


def compare_systems(scores: Mapping[str, Sequence[float]]) -> list[Standing]:
    """Best first. Each system has a score for the same segments, so the differences are paired."""
    columns = sorted(((name, np.array(column)) for name, column in scores.items()), key=lambda item: -item[1].mean())
    best = columns[0][1]
    return [
        Standing(
            name,
            float(column.mean()),
            bootstrap_interval(np.mean, column),
            float((column - best).mean()),
            bootstrap_interval(np.mean, column - best),
        )
        for name, column in columns
    ]


def williams_p(ours: np.ndarray, baseline: np.ndarray, gold: np.ndarray) -> float | None:
    """One-sided: is `ours` more correlated with `gold` than `baseline` is? (Williams 1959)"""
    r1, r2, r12 = (float(pearson(*pair)) for pair in ((ours, gold), (baseline, gold), (ours, baseline)))
    return williams_from_correlations(r1, r2, r12, len(gold))


def williams_from_correlations(r1: float, r2: float, r12: float, count: int) -> float | None:
    """`r1` and `r2` are ours and the baseline's with the labels, and `r12` is theirs with each other."""
    if count <= 3 or abs(r12) > 1 - 1e-12:
        return None
    determinant = max(1 - r1**2 - r2**2 - r12**2 + 2 * r1 * r2 * r12, 1e-300)
    spread = 2 * determinant * (count - 1) / (count - 3) + (r1 + r2) ** 2 / 4 * (1 - r12) ** 3
    return float(stats.t.sf((r1 - r2) * math.sqrt((count - 1) * (1 + r12) / spread), count - 3))


def without_floors(scores: Sequence[float], is_empty: Sequence[bool]) -> list[float]:
    """An empty row's floor is far from any real score, and would sway a correlation. It counts as the lowest real one.

    On the scale from 0 to 100, its 0 is a real score.
    """
    lowest = min((score for score, empty in zip(scores, is_empty, strict=True) if not empty), default=-np.inf)
    return [max(score, lowest) if score else score for score in scores]
