"""Metrics from sums that add up over batches and processes, so that neither changes the result."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import torch
from torch import Tensor

from joint_qe.evaluation.metrics import mcc

BINS = 200


def row_table(ids: Tensor, size: int, labels: Tensor, values: Tensor) -> Tensor:
    """[size, 2 + columns]: a 1, the label and the values, at the id of each labelled row, and 0 elsewhere.

    Args:
        ids, labels: [rows]. A label is NaN where there is none.
        values: [rows, columns].
    """
    ids, labels = ids.cpu(), labels.cpu()
    rows = torch.column_stack([torch.ones_like(labels), labels, values.detach().cpu()]).double()
    # A process that has run out of rows repeats a batch of another split, whose log fairseq then drops.
    kept = ~labels.isnan() & (ids < size)
    return torch.zeros(size, rows.size(1), dtype=torch.float64).index_copy_(0, ids[kept], rows[kept])


def table_rows(table: Tensor) -> tuple[Tensor, Tensor]:
    """The labels and the values in a sum of row tables."""
    rows = table[table[:, 0] > 0]
    return rows[:, 1], rows[:, 2:]


def tag_histogram(p_bad: Tensor, gold: Tensor) -> Tensor:
    """[2, BINS]: how many tags of the first class, and how many of the others, have `p_bad` in each bin.

    NaN in `gold` is left out.
    """
    known = ~gold.isnan()
    bins = (p_bad.detach()[known].nan_to_num() * BINS).long().clamp(max=BINS - 1) + BINS * (gold[known] > 0)
    return bins.cpu().bincount(minlength=2 * BINS).view(2, BINS).double()


def best_threshold(histogram: Tensor) -> tuple[float, float]:
    """The threshold for BAD with the highest MCC, and that MCC. It is 0.5 where none beats chance."""
    (threshold,), score = best_pooled_thresholds([histogram])
    return threshold, score


def best_pooled_thresholds(histograms: Sequence[Tensor]) -> tuple[list[float], float]:
    """Likewise, a threshold for each histogram, by the MCC of all their tags together."""
    at_or_above = (histogram.flip(1).cumsum(1).flip(1).numpy() for histogram in histograms)
    false_bad, true_bad = (reduce(np.add.outer, counts) for counts in zip(*at_or_above, strict=True))
    scores = mcc(true_bad, false_bad, true_bad.max(), false_bad.max())
    if scores.max() <= 0:
        return [0.5] * len(histograms), 0.0
    tied = np.argwhere(scores == scores.max())
    return (tied[len(tied) // 2] / BINS).tolist(), float(scores.max())
