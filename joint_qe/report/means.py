"""Each system's mean score, kept in flat memory as the estimates pass."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from joint_qe.records import Estimate

_MOST_SHOWN = 30


class SystemMeans:
    """An empty translation's negative floor counts as the lowest real score, as in the report."""

    def __init__(self) -> None:
        self._totals: dict[str | None, float] = defaultdict(float)
        self._rows: Counter[str | None] = Counter()
        self._floored: Counter[str | None] = Counter()
        self._reviews: Counter[str | None] = Counter()
        self._lowest, self._has_decisions = math.inf, False

    def add(self, estimate: Estimate) -> None:
        self._rows[estimate.system] += 1
        self._reviews[estimate.system] += estimate.decision == "review"
        self._has_decisions |= estimate.decision is not None
        if "empty" in estimate.flags and estimate.score < 0:
            self._floored[estimate.system] += 1
        else:
            self._totals[estimate.system] += estimate.score
            self._lowest = min(self._lowest, estimate.score)

    def lines(self) -> Iterator[str]:
        for system, rows in list(self._rows.items())[:_MOST_SHOWN] if self._lowest < math.inf else ():
            mean = (self._totals[system] + self._floored[system] * self._lowest) / rows
            reviews = f", {self._reviews[system]:,} to review" * self._has_decisions
            yield f"mean{f' of {system!r}' if system else ''}: {mean:.2f} over {rows:,} segments{reviews}"
        if len(self._rows) > _MOST_SHOWN:
            yield f"and {len(self._rows) - _MOST_SHOWN:,} more systems, which joint-qe report compares"
