"""Fits the scalers before training, and the tag thresholds and any residual after each validation."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor
from tqdm import tqdm

from fairseq_plugins.dataset import ExampleDataset
from joint_qe.evaluation.running import best_pooled_thresholds, table_rows
from joint_qe.features.scaler import moments
from joint_qe.heads import classifying_heads, score_heads
from joint_qe.model.collator import Batch, Collator, score_targets
from joint_qe.model.joint import JointModel
from joint_qe.model.residual import FEWEST_ROWS
from joint_qe.records import Example

_BATCH_SIZE = 32
_ENCODER_ROWS = 128

logger = logging.getLogger(__name__)


def fit_label_scalers(model: JointModel, examples: Sequence[Example]) -> None:
    labels = [example.labels for example in examples]
    for head in score_heads(model.heads):
        model.statistics.label_scaler(head).update(moments(score_targets(labels, head).unsqueeze(1)))


@torch.no_grad()
def fit_scalers(model: JointModel, dataset: ExampleDataset, most_rows: int) -> None:
    """Each process takes a share of the rows. This also fills the trace cache for the first epoch."""
    statistics = model.statistics
    fit_label_scalers(model, dataset.examples)

    model.eval()  # the trainer turns training back on at each step
    total = torch.zeros(3, model.encoder.width, dtype=torch.float64)
    for batch in _batches(dataset, Collator({}, model.collator.tokenizer), _ENCODER_ROWS, "XLM-R"):
        ids = batch.text.ids.to(model.device)
        states = model.runner.encode(ids)
        total += moments(states[ids != model.encoder.family.pad_id])
    statistics.encoder.update(_over_processes(total, model.device))

    totals = {name: torch.zeros(3, width, dtype=torch.float64) for name, width in model.input_widths.items()}
    for batch in _batches(dataset, Collator(model.collator.readers), most_rows, "feature") if totals else ():
        inputs = model.gather(batch).inputs
        for name in totals:
            totals[name] += moments(inputs[name])
    for name, total in totals.items():
        statistics.input_scaler(name).update(total := _over_processes(total, model.device))
        if name == "views":  # on a scale that is not known, a view would do harm
            statistics.input_scaler(name).ignore(total[0].cpu() == 0)
    statistics.is_fitted.fill_(True)


def _batches(dataset: ExampleDataset, collator: Collator, most_rows: int, scaler: str) -> Iterator[Batch]:
    rank, world = (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)
    chosen = torch.randperm(len(dataset), generator=torch.Generator().manual_seed(0))[: most_rows or None]
    rows = [dataset.rows[index] for index in sorted(chosen.tolist(), key=dataset.size)[rank::world]]
    starts = range(0, len(rows), _BATCH_SIZE)
    for start in tqdm(starts, f"fitting the {scaler} scaler", unit="batch", disable=rank > 0, mininterval=5):
        yield collator(rows[start : start + _BATCH_SIZE])


def _over_processes(total: Tensor, device: torch.device) -> Tensor:
    if dist.is_initialized():
        total = total.to(device)
        dist.all_reduce(total)
    return total


def follow_drift(model: JointModel, totals: Mapping[str, Any], share: float) -> None:
    """Move the scalers towards the last update's rows, as the features of a training NMT model shift."""
    for name in model.statistics.inputs:
        if f"_{name}_moments" in totals:
            model.statistics.input_scaler(name).update(totals[f"_{name}_moments"], share)


def fit_thresholds(model: JointModel, meters: Mapping[str, Any], pooled: bool) -> None:
    together = ["mt", "gap"] if pooled else []
    for group in [together, *([head] for head in classifying_heads(model.heads) if head not in together)]:
        if heads := [head for head in group if f"_{head}_histogram" in meters]:
            thresholds, _ = best_pooled_thresholds([meters[f"_{head}_histogram"].sum for head in heads])
            for head, threshold in zip(heads, thresholds, strict=True):
                model.statistics.threshold(head).fill_(threshold)


def fit_residual(model: JointModel, meters: Mapping[str, Any]) -> None:
    for head, curves in model.curves.items():
        labels, values = table_rows(meters[f"_{head}_table"].sum)
        if len(labels) >= FEWEST_ROWS and values.isfinite().all():
            curves.fit(values[:, 0], values[:, 1:], labels)


def warn_of_collapse(model: JointModel, meters: Mapping[str, Any]) -> None:
    for head in score_heads(model.heads):
        labels, values = table_rows(meters[f"_{head}_table"].sum)
        if not len(labels) or any(column.max() - column.min() < 1e-6 for column in (labels, values[:, 0])):
            logger.warning(
                "%s_pearson is logged as 0: the validation rows' predictions or labels are constant, or absent. "
                "If the model has collapsed, lower the learning rates or lengthen the warm-up",
                head,
            )
