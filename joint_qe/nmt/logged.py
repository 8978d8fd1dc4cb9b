"""The view that runs no model: the log-probabilities that the producing engine wrote down."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from joint_qe.errors import JointQeError
from joint_qe.nmt.trace import Needs, Trace
from joint_qe.records import Span
from joint_qe.text.batching import Row
from joint_qe.text.words import lay_subwords


@dataclass(frozen=True)
class LoggedRow:
    """`logprobs` is None for a row that lacks them, which is a fault only if the view is then used.

    They are not a tensor yet, since each tensor that leaves a data-loader worker takes a file descriptor.
    """

    id: int | str | None
    logprobs: Sequence[float] | None
    spans: list[Span | None]


class LoggedView:
    """If it is optional, a row without log-probabilities gets NaN for every feature."""

    name = "logged"

    def __init__(self, is_optional: bool = False) -> None:
        self._is_optional = is_optional

    @staticmethod
    def reader(row: Row) -> LoggedRow:
        segment = row.segment
        logprobs = segment.logprobs or ([0.0] if row.mt.is_empty else None)
        return LoggedRow(segment.id, logprobs, lay_subwords(row.mt.text, segment.tokens or []))

    def __call__(self, rows: Sequence[LoggedRow], needs: Needs) -> list[Trace]:
        for row in rows:
            if row.logprobs is None and not self._is_optional:
                raise JointQeError(
                    f"row {row.id} has no logged probabilities, and the model needs its logged view; "
                    "give --logprobs and --logprob-tokens, or tokens and logprobs in each row"
                )
        values = [torch.tensor(row.logprobs or [torch.nan], dtype=torch.float32) for row in rows]
        return [Trace(logprobs=logprobs, spans=row.spans) for logprobs, row in zip(values, rows, strict=True)]
