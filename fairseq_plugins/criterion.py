"""The loss, and the corpus-level metrics that checkpoints are chosen by."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from fairseq import metrics
from fairseq.criterions import FairseqCriterion, register_criterion
from fairseq.dataclass import FairseqDataclass
from torch import Tensor

from joint_qe.errors import JointQeError
from joint_qe.evaluation.correlation import pearson
from joint_qe.evaluation.running import best_threshold, row_table, table_rows, tag_histogram
from joint_qe.features.scaler import moments
from joint_qe.heads import classifying_heads, score_heads
from joint_qe.model.estimator import error_probability
from joint_qe.model.joint import Output
from joint_qe.model.losses import head_losses, ranking_loss
from joint_qe.options import LossOptions, pick


@dataclass
class JointQeCriterionConfig(FairseqDataclass, LossOptions):
    pass


@register_criterion("joint_qe", dataclass=JointQeCriterionConfig)
class JointQeCriterion(FairseqCriterion):
    """Log keys that start with `_` are sums for metrics, and fairseq does not print them."""

    def __init__(self, cfg: JointQeCriterionConfig, task: Any) -> None:
        super().__init__(task)
        self.options = pick(LossOptions, cfg)
        self._nmt_trains = task.joint.gatherer.options.nmt_mode != "frozen"
        if self.options.translation_weight and not self._nmt_trains:
            raise JointQeError("translation_weight needs an NMT model that trains; set nmt_mode to lora or full")
        if self.options.ranking_weight and not task.cfg.groups:
            raise JointQeError("ranking_weight needs each group's rows in one batch; set task.groups=true")

    def forward(self, model: Any, sample: dict[str, Any], reduce: bool = True) -> tuple[Tensor, int, dict[str, Any]]:
        rows = sample["nsentences"]
        post_edits = sample["post_edits"] if self.options.translation_weight else None
        output, translation = model(sample["batch"], post_edits)
        losses = head_losses(self.task.joint, output, sample["targets"], self.options)
        if self.options.ranking_weight:
            ranking = ranking_loss(self.task.joint, output, sample["targets"], sample["groups"])
            losses["ranking"] = self.options.ranking_weight * ranking
        if translation is not None:
            losses["translation"] = self.options.translation_weight * translation
        loss = torch.stack(list(losses.values())).sum()

        log: dict[str, Any] = {"loss": loss.item(), "nsentences": rows, "ntokens": sample["ntokens"]}
        log |= {f"{name}_loss": part.item() for name, part in losses.items()}
        if not model.training:
            log |= self._validation_sums(output, sample)
        elif self._nmt_trains:
            log |= {f"_{name}_moments": moments(values) for name, values in output.evidence.inputs.items()}
        return loss, rows, log

    def _validation_sums(self, output: Output, sample: dict[str, Any]) -> dict[str, Tensor]:
        joint, sums = self.task.joint, {}
        for head in score_heads(joint.heads):
            # A residual is fitted from the same table, and so needs the features there.
            values = torch.column_stack([output.heads[head], *[output.evidence.features] * joint.fuses_late])
            sums[f"_{head}_table"] = row_table(sample["id"], self.task.most_valid_rows, sample["targets"][head], values)
        for head in classifying_heads(joint.heads):
            p_bad = error_probability(output.heads[head])
            sums[f"_{head}_histogram"] = tag_histogram(p_bad, sample["targets"][head].to(p_bad.device))
        return sums

    @staticmethod
    def reduce_metrics(logging_outputs: list[dict[str, Any]]) -> None:
        totals = sum_logs(logging_outputs)
        rows = float(totals.get("nsentences", 0))
        for name, total in totals.items():
            if name.endswith("loss") and rows:
                metrics.log_scalar(name, float(total) / rows, rows, round=4)
            elif name.endswith(("_table", "_histogram")):
                _log_sum(name, total.cpu())

        scored = [head for head in score_heads() if f"_{head}_table" in totals]
        for head in scored:
            metrics.log_derived(f"{head}_pearson", partial(_pearson, head))
        if scored:
            metrics.log_derived("pearson", partial(_pearson, scored[0]))
        tagged = [head for head in classifying_heads() if f"_{head}_histogram" in totals]
        for head in tagged:
            metrics.log_derived(f"{head}_mcc", partial(_mcc, head))
        if scored or tagged:  # one name for the best checkpoint's metric, whichever heads there are
            first = partial(_pearson, scored[0]) if scored else partial(_mcc, tagged[0])
            metrics.log_derived("main_metric", first)

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True


def sum_logs(logs: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: sum(log[name] for log in logs) for name in logs[0]} if logs else {}


def _log_sum(name: str, total: Tensor) -> None:
    """Some of fairseq's meters outlive a split, and even a run, and so may hold a table of another size."""
    for meters in metrics.get_active_aggregators():
        if name in meters and torch.as_tensor(meters[name].sum).shape != total.shape:
            meters[name].reset()
    metrics.log_scalar_sum(name, total)


def _pearson(head: str, meters: Any) -> float:
    labels, values = table_rows(meters[f"_{head}_table"].sum)
    return round(float(pearson(values[:, 0].numpy(), labels.numpy())), 6)


def _mcc(head: str, meters: Any) -> float:
    return round(best_threshold(meters[f"_{head}_histogram"].sum)[1], 6)
