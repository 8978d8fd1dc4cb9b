"""AdamW with a rate of its own for XLM-R's layers and for the NMT models.

fairseq's schedulers set one rate on every group, so each group here keeps its ratio to that rate.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, List  # noqa: UP035

import torch
from fairseq.dataclass import FairseqDataclass
from fairseq.optim import FairseqOptimizer, register_optimizer
from omegaconf import II
from torch import nn

from joint_qe.model.joint import JointModel
from joint_qe.model.training import encoder_depths
from joint_qe.options import option


@dataclass
class JointQeAdamWConfig(FairseqDataclass):
    encoder_lr: float = option(4e-5, "peak rate of XLM-R's top layer; --lr is the estimator's")
    layer_decay: float = option(0.95, "each XLM-R layer's rate over that of the layer above it")
    nmt_lr: float = option(1e-5, "peak rate of NMT models that train")
    weight_decay: float = option(0.01, "decoupled weight decay of matrices")
    adam_eps: float = option(1e-8, "Adam's epsilon")
    lr: List[float] = II("optimization.lr")  # noqa: UP006  (fairseq looks for "List")


def mark_parameters(model: JointModel) -> None:
    """fairseq hands an optimizer bare parameters, so each one carries where it belongs."""
    for weight, depth in encoder_depths(model).items():
        vars(weight)["encoder_depth"] = depth
    for weight in model.gatherer.parameters():
        vars(weight)["is_nmt"] = True


@register_optimizer("joint_qe_adamw", dataclass=JointQeAdamWConfig)
class JointQeAdamW(FairseqOptimizer):
    def __init__(self, cfg: JointQeAdamWConfig, params: Iterable[nn.Parameter]) -> None:
        super().__init__(cfg)
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for weight in params:
            rate = cfg.nmt_lr if hasattr(weight, "is_nmt") else cfg.lr[0]
            if hasattr(weight, "encoder_depth"):
                rate = cfg.encoder_lr * cfg.layer_decay**weight.encoder_depth
            groups.setdefault((rate, cfg.weight_decay if weight.dim() > 1 else 0.0), []).append(weight)
        self._lr = cfg.lr[0]
        self._ratios = [rate / self._lr for rate, _ in groups]
        self._optimizer = torch.optim.AdamW(
            [{"params": weights, "lr": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()],
            eps=cfg.adam_eps,
            fused=True,
        )

    @property
    def optimizer_config(self) -> dict[str, Any]:
        return {}

    def get_lr(self) -> float:
        return self._lr

    def set_lr(self, lr: float) -> None:
        self._lr = lr
        for group, ratio in zip(self.param_groups, self._ratios, strict=True):
            group["lr"] = lr * ratio
