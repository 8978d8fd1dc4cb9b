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
from joint_qe.evaluation.running import best_threshold, correlation_sums, pearson_from_sums, tag_histogram
from joint_qe.features.scaler import moments
from joint_qe.model.losses import head_losses, score_targets, tag_targets
from joint_qe.options import LossOptions, pick
from joint_qe.records import SENTENCE_HEADS, TAG_HEADS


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

    def forward(self, model: Any, sample: dict[str, Any], reduce: bool = True) -> tuple[Tensor, int, dict[str, Any]]:
        labels = sample["labels"]
        output, translation = model(sample["rows"], labels if self.options.translation_weight else None)
        losses = head_losses(self.task.joint, output, labels, self.options)
        if translation is not None:
            losses["translation"] = self.options.translation_weight * translation
        loss = torch.stack(list(losses.values())).sum()

        log: dict[str, Any] = {"loss": loss.item(), "nsentences": len(labels), "ntokens": sample["ntokens"]}
        log |= {f"{name}_loss": part.item() for name, part in losses.items()}
        if not model.training:
            for head, scores in output.scores.items():
                log[f"_{head}_sums"] = correlation_sums(scores, score_targets(labels, head))
            for head, tags in output.tags.items():
                log[f"_{head}_histogram"] = tag_histogram(
                    tags.logits.float().sigmoid(), tag_targets(labels, head, tags)
                )
        elif self._nmt_trains:
            log |= {f"_{name}_moments": moments(values) for name, values in output.evidence.inputs.items()}
        return loss, len(labels), log

    @staticmethod
    def reduce_metrics(logging_outputs: list[dict[str, Any]]) -> None:
        totals = sum_logs(logging_outputs)
        rows = float(totals.get("nsentences", 0))
        for name, total in totals.items():
            if name.endswith("loss") and rows:
                metrics.log_scalar(name, float(total) / rows, rows, round=4)
            elif name.endswith(("_sums", "_histogram")):
                metrics.log_scalar_sum(name, total.cpu())

        sentence_heads = [head for head in SENTENCE_HEADS if f"_{head}_sums" in totals]
        for head in sentence_heads:
            metrics.log_derived(f"{head}_pearson", partial(_pearson, head))
        if sentence_heads:
            metrics.log_derived("pearson", partial(_pearson, sentence_heads[0]))
        tag_heads = [head for head in TAG_HEADS if f"_{head}_histogram" in totals]
        for head in tag_heads:
            metrics.log_derived(f"{head}_mcc", partial(_mcc, head))
        if sentence_heads or tag_heads:  # one name for the best checkpoint's metric, whichever heads there are
            first = partial(_pearson, sentence_heads[0]) if sentence_heads else partial(_mcc, tag_heads[0])
            metrics.log_derived("main_metric", first)

    @staticmethod
    def logging_outputs_can_be_summed() -> bool:
        return True


def sum_logs(logs: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: sum(log[name] for log in logs) for name in logs[0]} if logs else {}


def _pearson(head: str, meters: Any) -> float:
    return round(pearson_from_sums(meters[f"_{head}_sums"].sum) or 0.0, 6)


def _mcc(head: str, meters: Any) -> float:
    return round(best_threshold(meters[f"_{head}_histogram"].sum)[1], 6)
