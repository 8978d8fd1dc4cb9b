"""Scoring on a CPU, through torch's private calls to oneDNN."""

import torch
from torch import Tensor, nn

from joint_qe.model.runners.cast import CastRunner
from joint_qe.model.xlmr_half import XlmrHalf
from joint_qe.nmt.products import HAS_ONEDNN

_TYPICAL_ROWS = 512


class PackedLinear(nn.Module):
    """A layer that only scores, in oneDNN's own layout, which it would otherwise make again for every product."""

    def __init__(self, layer: nn.Linear, with_gelu: bool) -> None:
        super().__init__()
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight, _TYPICAL_ROWS), layer.bias
        self._finish: tuple[str, list, str] = ("gelu", [], "none") if with_gelu else ("none", [], "")

    def forward(self, states: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(states.to(self._bias.dtype), self._weight, self._bias, *self._finish)


class OneDnnRunner(CastRunner):
    def __init__(self, half: XlmrHalf, precision: str, device: torch.device) -> None:
        from transformers.activations import GELUActivation

        super().__init__(half, precision, device)
        paths, before_gelu = half.encoder.family.paths, set()
        for layer in half.encoder.family.layers:
            if isinstance(layer.get_submodule(paths.activation), GELUActivation):
                before_gelu.add(layer.get_submodule(paths.widen))
                layer.set_submodule(paths.activation, nn.Identity())
        for name in [name for name, module in half.named_modules() if isinstance(module, nn.Linear)]:
            linear = half.get_submodule(name)
            half.set_submodule(name, PackedLinear(linear, linear in before_gelu))  # type: ignore[arg-type]

    @classmethod
    def suits(cls, precision: str, device: torch.device) -> bool:
        if device.type != "cpu" or not HAS_ONEDNN:
            return False
        return precision == "fp32" or (precision == "bf16" and torch.ops.mkldnn._is_mkldnn_bf16_supported())
