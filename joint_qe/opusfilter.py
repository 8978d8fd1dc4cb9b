"""A filter for OpusFilter. A config names it as `JointQeFilter`, with `module: joint_qe.opusfilter`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import Any

from opusfilter import CLEAN_HIGH, FilterABC

from joint_qe.decisions.filtering import Criteria
from joint_qe.errors import JointQeError
from joint_qe.options import WINDOW
from joint_qe.scorer import Scorer

__all__ = ["JointQeFilter"]

_REJECTED = -100.0


class JointQeFilter(FilterABC):
    """Keeps what `joint-qe filter --min-score THRESHOLD` keeps.

    An empty row, a copy, a loop and a row that cannot be scored get -100.
    """

    score_direction = CLEAN_HIGH
    accept_threshold, reject_threshold = _REJECTED, 101.0

    def __init__(
        self,
        model: str | None = None,
        threshold: float = 60.0,
        batch_size: int | None = None,
        device: str | None = None,
        precision: str = "auto",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.threshold, self._batch_size = threshold, batch_size
        self._scorer = Scorer.load(model, device=device, precision=precision)

    def score(self, pairs: Iterable[Sequence[str]]) -> Iterator[float]:
        rows = map(_pair, pairs)
        stream = self._scorer.stream(rows, batch_size=self._batch_size, read_ahead=WINDOW, on_error="skip", rules=False)
        for estimate in stream:
            yield _REJECTED if estimate.error or Criteria().fault(estimate) else estimate.score

    def accept(self, score: float) -> bool:
        return score >= self.threshold

    # The base class would score one pair at a time.
    def filter(self, pairs: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
        return self._with_verdict(pairs, True)

    def filterfalse(self, pairs: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
        return self._with_verdict(pairs, False)

    def _with_verdict(self, pairs: Iterable[Sequence[str]], verdict: bool) -> Iterator[Sequence[str]]:
        scored, kept = tee(pairs)
        return (pair for score, pair in zip(self.score(scored), kept, strict=True) if self.accept(score) == verdict)


def _pair(texts: Sequence[str]) -> tuple[str, str]:
    if len(texts) != 2:
        raise JointQeError(f"JointQeFilter got {len(texts)} files; give two, with the source first")
    return texts[0], texts[1]
