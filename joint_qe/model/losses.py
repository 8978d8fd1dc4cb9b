"""The training loss, summed over rows and over the heads that each row has labels for."""

import math
from collections.abc import Callable, Mapping

import torch
import torch.nn.functional as F
from torch import Tensor

from joint_qe.features.glass_box import tp
from joint_qe.heads import SpanHead, TagHead, score_heads
from joint_qe.model.collator import Batch
from joint_qe.model.joint import JointModel, Output
from joint_qe.nmt.trace import Needs
from joint_qe.options import LossOptions

_RANKING_UNIT = 0.25
"""A lead of this many of the label's standard deviations stands for odds of e to 1."""


def _cross_entropy(logits: Tensor, classes: Tensor, chances: Tensor, bad_weight: float) -> Tensor:
    """An error whose class is not given may be of any class."""
    # Weighting errors multiplies the odds that a head learns. The shift keeps `p_bad` a probability.
    logprobs = F.pad(logits + math.log(bad_weight), (1, 0)).log_softmax(2)
    of_class = logprobs.gather(2, classes.unsqueeze(2)).squeeze(2)
    of_error = torch.where(classes > 0, of_class, logprobs[..., 1:].logsumexp(2))
    return -(1 - chances) * logprobs[..., 0] - bad_weight * chances * of_error


SCORE_LOSSES: dict[str, Callable[[Tensor], Tensor]] = {"squared_error": torch.square, "absolute_error": torch.abs}
"""From [rows] errors, in standard deviations of the label, to [rows] losses."""
TAG_LOSSES: dict[str, Callable[[Tensor, Tensor, Tensor, float], Tensor]] = {"cross_entropy": _cross_entropy}
"""From a head's log-odds, the [rows, slots] classes and chances of an error, and an error's weight, to the losses."""


def head_losses(
    model: JointModel, output: Output, targets: Mapping[str, Tensor], options: LossOptions
) -> dict[str, Tensor]:
    """`targets` come from `collate_labels`. A tag head's loss is a row's mean over its items.

    Unlabelled items count with weight 0, so every process sends gradients to the same parameters.
    """
    losses = {}
    for name, outputs in output.heads.items():
        head, labels = model.heads[name], targets[name].to(outputs.device)
        known, labels = ~labels.isnan(), labels.nan_to_num()
        if isinstance(head, TagHead):
            logits = outputs.to(torch.promote_types(outputs.dtype, torch.float32))
            bad_weight = getattr(options, f"{name}_bad_weight", head.bad_weight)
            shares = known / known.sum(1, keepdim=True).clamp(min=1)
            chances = (labels > 0).to(logits)
            if isinstance(head, SpanHead):
                given = targets[head.chances].to(logits)
                chances = torch.where(given.isnan(), chances, given)
            losses[name] = (TAG_LOSSES[head.loss](logits, labels.long(), chances, bad_weight) * shares).sum()
        else:
            errors = (outputs - labels) / model.statistics.label_scaler(name).deviation
            losses[name] = options.score_weight * (SCORE_LOSSES[head.loss](errors) * known).sum()
    return losses


def ranking_loss(model: JointModel, output: Output, targets: Mapping[str, Tensor], groups: Tensor) -> Tensor:
    """For each two rows of a group, how far the odds that one is better are from those that their labels give.

    Only differences within a group count, so the labels of two sources or corpora need not share a scale.
    """
    total = torch.zeros((), device=model.device)
    groups = groups.to(model.device)
    together = (groups[:, None] == groups).fill_diagonal_(False)
    for name in score_heads(model.heads):
        labels, unit = targets[name].to(model.device), _RANKING_UNIT * model.statistics.label_scaler(name).deviation
        is_pair = together & ~(labels[:, None] - labels).isnan()
        estimated, wanted = ((own[:, None] - own) / unit for own in (output.heads[name], labels.nan_to_num()))
        # Less its least value, the cross-entropy is 0 where the differences are right.
        losses, least = (
            F.binary_cross_entropy_with_logits(odds, wanted.sigmoid(), reduction="none") for odds in (estimated, wanted)
        )
        total = total + ((losses - least) * is_pair / is_pair.sum(1, keepdim=True).clamp(min=1)).sum()
    return total


def translation_loss(model: JointModel, post_edits: Batch) -> Tensor:
    """Each view's mean negative log-probability a token. The batch has each row's post-edit in the MT's place."""
    # A row without a post-edit counts with weight 0, so that every process runs the same modules.
    weights = torch.tensor([float(bool(words)) for words in post_edits.words["mt"]], device=model.device)
    confidence = [
        torch.stack([tp(trace) for trace in view(post_edits.views[view.name], Needs(logprobs=True))])
        for view in model.gatherer.nmt_views
    ]
    return -(torch.stack(confidence) * weights).sum()
