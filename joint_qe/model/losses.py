"""The training loss, summed over rows and over the heads that each row has labels for."""

import math
from collections.abc import Sequence
from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor

from joint_qe.features.glass_box import tp
from joint_qe.model.estimator import TagLogits
from joint_qe.model.joint import JointModel, Output
from joint_qe.nmt.trace import Needs
from joint_qe.options import LossOptions
from joint_qe.records import Labels
from joint_qe.text.batching import Batch, Row, Side


def score_targets(labels: Sequence[Labels], head: str) -> Tensor:
    """[rows], with NaN where a row has no label."""
    return torch.tensor([math.nan if each.of(head) is None else each.of(head) for each in labels])


def tag_targets(labels: Sequence[Labels], head: str, tags: TagLogits) -> Tensor:
    """1 for BAD and 0 for OK, beside `tags.logits`. NaN where there is no label or no verdict."""
    rows = [each.of(head) or [math.nan] * count for each, count in zip(labels, tags.counts, strict=True)]
    targets = torch.tensor([float(tag) for row in rows for tag in row], device=tags.logits.device)
    return targets.masked_fill(~tags.seen, math.nan)


def head_losses(model: JointModel, output: Output, labels: Sequence[Labels], options: LossOptions) -> dict[str, Tensor]:
    """Unlabelled items count with weight 0, so every process sends gradients to the same parameters."""
    losses = {}
    for head, scores in output.scores.items():
        targets = score_targets(labels, head).to(scores.device)
        errors = (scores - targets.nan_to_num()) / model.statistics.label_scaler(head).deviation
        losses[head] = options.score_weight * (errors.square() * ~targets.isnan()).sum()
    for head, tags in output.tags.items():
        targets = tag_targets(labels, head, tags)
        known = ~targets.isnan()
        shares = torch.cat([row / row.sum().clamp(min=1) for row in known.split(tags.counts)])
        bad_weight = getattr(options, f"{head}_bad_weight")
        # Weighting BAD multiplies the odds that a head learns. The shift keeps `p_bad` a probability.
        logits = tags.logits.to(torch.promote_types(tags.logits.dtype, torch.float32)) + math.log(bad_weight)
        losses[head] = F.binary_cross_entropy_with_logits(
            logits, targets.nan_to_num().to(logits), shares, pos_weight=logits.new_tensor(bad_weight), reduction="sum"
        )
    return losses


def translation_loss(model: JointModel, batch: Batch, labels: Sequence[Labels]) -> Tensor:
    """Each view's mean negative log-probability a token, with the post-edit in the MT's place."""
    # A row without a post-edit counts with weight 0, so that every process runs the same modules.
    rows: list[Row] = [replace(row, mt=Side.of(each.pe or "")) for row, each in zip(batch, labels, strict=True)]
    weights = torch.tensor([float(bool(each.pe)) for each in labels], device=model.device)
    views = model.gatherer.nmt_views
    confidence = [torch.stack([tp(trace) for trace in view(rows, Needs(logprobs=True))]) for view in views]
    return -(torch.stack(confidence) * weights).sum()
