"""PyTorch for scoring. Left to itself, autocast would cast each of XLM-R's matrices again for every batch."""

import torch
from torch import nn

from joint_qe.model.runners.plain import Runner
from joint_qe.model.xlmr_half import XlmrHalf
from joint_qe.nmt.precision import DTYPES


class CastRunner(Runner):
    def __init__(self, half: XlmrHalf, precision: str, device: torch.device) -> None:
        super().__init__(half, precision, device)
        for module in half.encoder.modules():
            if isinstance(module, nn.Linear):
                module.to(DTYPES[precision])

    @classmethod
    def suits(cls, precision: str, device: torch.device) -> bool:
        return precision != "int8"
