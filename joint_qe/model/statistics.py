"""What is fitted to data and not trained: the scalers, and each tag head's threshold."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from joint_qe.features.scaler import FullPrecision, Scaler
from joint_qe.heads import HeadSpec, classifying_heads, score_heads


class Threshold(nn.Module):
    value: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("value", torch.tensor(0.5))


class Statistics(FullPrecision):
    is_fitted: Tensor

    def __init__(self, input_widths: Mapping[str, int], encoder_width: int, heads: Mapping[str, HeadSpec]) -> None:
        super().__init__()
        self.encoder = Scaler(encoder_width)
        self.inputs = nn.ModuleDict({name: Scaler(width) for name, width in input_widths.items()})
        self.labels = nn.ModuleDict({head: Scaler(1) for head in score_heads(heads)})
        self.thresholds = nn.ModuleDict({head: Threshold() for head in classifying_heads(heads)})
        self.register_buffer("is_fitted", torch.tensor(False))

    def input_scaler(self, name: str) -> Scaler:
        return self.inputs[name]  # type: ignore[return-value]

    def label_scaler(self, head: str) -> Scaler:
        return self.labels[head]  # type: ignore[return-value]

    def threshold(self, head: str) -> Tensor:
        """The lowest `p_bad` at which an item is tagged as an error."""
        return self.get_buffer(f"thresholds.{head}.value")
