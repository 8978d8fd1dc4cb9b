"""Is a difference more than chance?"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from joint_qe.evaluation.correlation import pearson

Interval = tuple[float, float]

TIE = 1e-4
"""Scores differ by as much as this from one batch to another."""

_RESAMPLES = 1000
_RISK = 0.05
_FEWEST_SUBSETS, _MOST_SUBSETS = 10_000, 200_000
"""With no more subsets than this, at most 100 systems can be told apart."""
_IN_A_TAIL = 20
"""Enough subsets are drawn for this many to lie beyond each end of an interval."""


@dataclass(frozen=True)
class Standing:
    """A system's mean score, and its difference from the best system's, each with an interval.

    The systems' intervals hold together with 95% confidence. With too few segments for that, their ends are infinite.
    """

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


def compare_systems(scores: Mapping[str, Sequence[float]], sources: Sequence[str] | None = None) -> list[Standing]:
    """Best first. Each system has a score for the same segments, and those with one source count as one observation.

    The test is a paired permutation test. Swapping two systems' scores on a subset of the sources widens the lead just
    when the leader loses on that subset. So the subsets' means give both the test and its interval.
    """
    names = sorted(scores, key=lambda name: -np.mean(scores[name]))
    own = np.array([scores[name] for name in names], dtype=float).T
    differences = own - own[:, :1]
    differences[np.abs(differences) <= TIE] = 0
    # The best is chosen by the scores, so each system's lead over each other is a chance to be wrong (Bonferroni).
    risk = _RISK / max(1, len(names) * (len(names) - 1))
    groups = np.arange(len(own)) if sources is None else np.unique(np.array(sources, object), return_inverse=True)[1]
    means, unswapped = _subset_means(np.hstack([own, differences]), groups, risk)
    rank = int(risk * (len(means) + unswapped)) - unswapped + 1
    return [
        Standing(
            name,
            float(own[:, place].mean()),
            # At half the rank, two systems' own intervals are apart only if the test tells the systems apart.
            _ends(means[:, place], (rank + 1) // 2),
            float(differences[:, place].mean()),
            _ends(means[:, len(names) + place], rank),
        )
        for place, name in enumerate(names)
    ]


def _subset_means(table: np.ndarray, groups: np.ndarray, risk: float) -> tuple[np.ndarray, int]:
    """Each column's mean in each subset of the groups, and how many subsets were empty, and so have no mean."""
    totals = np.zeros((groups.max() + 1, 1 + table.shape[1]))
    np.add.at(totals, groups, np.column_stack([np.ones(len(table)), table]))
    wanted = int(np.clip(_IN_A_TAIL / risk, _FEWEST_SUBSETS, _MOST_SUBSETS))
    sums = np.vstack([subsets.astype(float) @ totals for subsets in _subsets(len(totals), wanted)])
    filled = sums[sums[:, 0] > 0]
    return filled[:, 1:] / filled[:, :1], len(sums) - len(filled)


def _subsets(size: int, wanted: int) -> Iterator[np.ndarray]:
    """Batches of rows of 0 and 1: every subset if there are few, and else the empty one and a sample."""
    if size <= math.log2(wanted):
        yield (np.arange(2**size)[:, None] >> np.arange(size)) & 1
        return
    yield np.zeros((1, size))
    rng, batch = np.random.default_rng(0), max(1, 2_000_000 // size)
    for start in range(1, wanted, batch):
        octets = rng.integers(256, size=(min(batch, wanted - start), math.ceil(size / 8)), dtype=np.uint8)
        yield np.unpackbits(octets, axis=1, count=size)


def _ends(values: np.ndarray, rank: int) -> Interval:
    """The values that stand at `rank`, counting from 1, from the bottom and from the top."""
    if rank < 1:
        return -math.inf, math.inf
    ordered = np.sort(values)
    return float(ordered[rank - 1]), float(ordered[-rank])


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
