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
    name = "logged"

    @staticmethod
    def reader(row: Row) -> LoggedRow:
        segment = row.segment
        logprobs = segment.logprobs or ([0.0] if row.mt.is_empty else None)
        return LoggedRow(segment.id, logprobs, lay_subwords(row.mt.text, segment.tokens or []))

    def __call__(self, rows: Sequence[LoggedRow], needs: Needs) -> list[Trace]:
        for row in rows:
            if row.logprobs is None:
                raise JointQeError(
                    f"row {row.id} has no logged probabilities, and the model needs its logged view; "
                    "give --logprobs and --logprob-tokens, or tokens and logprobs in each row"
                )
        return [Trace(logprobs=torch.tensor(row.logprobs, dtype=torch.float32), spans=row.spans) for row in rows]
