"""Each system's mean score, kept in flat memory as the estimates pass."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from joint_qe.evaluation.blanks import blank_score, is_floored
from joint_qe.records import Estimate

_MOST_SHOWN = 30


class SystemMeans:
    def __init__(self) -> None:
        self._totals: dict[str | None, float] = defaultdict(float)
        self._rows: Counter[str | None] = Counter()
        self._blanks: Counter[str | None] = Counter()
        self._lowest, self._highest, self._floor = math.inf, -math.inf, -math.inf

    def add(self, estimate: Estimate) -> None:
        self._rows[estimate.system] += 1
        if is_floored(estimate):
            self._blanks[estimate.system] += 1
            self._floor = estimate.score
        else:
            self._totals[estimate.system] += estimate.score
            self._lowest, self._highest = min(self._lowest, estimate.score), max(self._highest, estimate.score)

    def lines(self) -> Iterator[str]:
        blank = max(blank_score(self._lowest, self._highest), self._floor) if self._totals else self._floor
        for system, rows in list(self._rows.items())[:_MOST_SHOWN]:
            mean = (self._totals.get(system, 0) + self._blanks[system] * blank) / rows
            yield f"mean{f' of {system!r}' if system else ''}: {mean:.2f} over {rows:,} segments"
        if len(self._rows) > _MOST_SHOWN:
            yield f"and {len(self._rows) - _MOST_SHOWN:,} more systems, which joint-qe compare lists"
