"""Metrics from sums that add up over batches and processes, so that neither changes the result."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import torch
from torch import Tensor

from joint_qe.evaluation.metrics import mcc

BINS = 200


def correlation_sums(predicted: Tensor, gold: Tensor) -> Tensor:
    """[6]: the count, and the sums of x, y, xx, yy and xy, over the rows whose gold is not NaN."""
    known = ~gold.isnan().cpu()
    x, y = predicted.detach().cpu().double()[known], gold.cpu().double()[known]
    return torch.stack([known.sum(), x.sum(), y.sum(), x @ x, y @ y, x @ y])


def pearson_from_sums(sums: Tensor) -> float | None:
    """None where either side is constant, which leaves the correlation undefined."""
    count, x, y, xx, yy, xy = sums.tolist()
    spread_x, spread_y = count * xx - x * x, count * yy - y * y
    if spread_x <= 1e-12 * count * xx or spread_y <= 1e-12 * count * yy:
        return None
    return (count * xy - x * y) / (spread_x * spread_y) ** 0.5


def tag_histogram(p_bad: Tensor, gold: Tensor) -> Tensor:
    """[2, BINS]: how many OK and how many BAD tags have `p_bad` in each bin. NaN in gold is left out."""
    known = ~gold.isnan()
    bins = (p_bad.detach()[known].nan_to_num() * BINS).long().clamp(max=BINS - 1) + BINS * gold[known].long()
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
