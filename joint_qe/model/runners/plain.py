"""PyTorch as it comes, which can train every weight."""

import torch
from torch import Tensor

from joint_qe.model.collator import EncoderInputs
from joint_qe.model.xlmr_half import XlmrHalf
from joint_qe.nmt.precision import autocast


class Runner:
    """Runs the XLM-R half. Other runners subclass this one, and may rewrite the half's layers as they are made."""

    def __init__(self, half: XlmrHalf, precision: str, device: torch.device) -> None:
        self.half, self.precision, self.device = half, precision, device
        if device.type == "cpu" and precision == "bf16":
            half.encoder.transformer.set_attn_implementation("eager")  # much faster there than the fused kernel

    @classmethod
    def suits(cls, precision: str, device: torch.device) -> bool:
        return True

    def encode(self, ids: Tensor) -> Tensor:
        with autocast(self.precision, self.device):
            return self.half.encode(ids)

    def __call__(self, text: EncoderInputs, features: Tensor, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """As `XlmrHalf.forward`."""
        states = self.encode(text.ids)
        # The estimator is small, and in bf16 its scores would have under three digits.
        with autocast("fp32", self.device):
            return self.half.estimate(states, text, features, inputs)
