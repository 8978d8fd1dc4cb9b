"""Lets the server step in between the model's batches, of which one long row may have hundreds."""

from collections.abc import Callable, Sequence

from joint_qe.model.predictor import Predictor
from joint_qe.records import Estimate
from joint_qe.scorer import Scorer
from joint_qe.text.batching import Row


def pausing(scorer: Scorer, pause: Callable[[], None]) -> Scorer:
    """The same scorer, which calls `pause` before each batch. That may score other rows, or raise to give up."""
    twin = Scorer(_Pausing(scorer._predictor, pause), scorer._calibration, scorer._split_long)
    twin._lock = scorer._lock
    return twin


class _Pausing:
    def __init__(self, predictor: Predictor, pause: Callable[[], None]) -> None:
        self._predictor, self._pause = predictor, pause
        self.columns, self.settings, self.footprint = predictor.columns, predictor.settings, predictor.footprint

    def length(self, row: Row) -> int:
        return self._predictor.length(row)

    def __call__(self, rows: Sequence[Row]) -> list[Estimate]:
        self._pause()
        return self._predictor(rows)
