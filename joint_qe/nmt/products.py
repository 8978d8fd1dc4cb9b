"""Linear layers that take a CPU's fastest kernel."""

import os

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# oneDNN and torch each keep 1,024 kernels, one for a shape and about a megabyte each. Our shapes seldom come back
# after their batch, so a long job would grow by over a gigabyte for nothing. Both read this at their first product.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "128")

# torch gives fp32 products to MKL, which runs at half of oneDNN's speed on AMD processors.
_HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")
_TYPICAL_ROWS = 512


def linear(states: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """As `F.linear`. oneDNN's kernel has no gradient, so training keeps torch's."""
    is_plain = not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))
    if _HAS_ONEDNN and is_plain and states.is_cpu and states.dtype == weight.dtype == torch.float32 and states.numel():
        return torch.ops.mkldnn._linear_pointwise(states, weight, bias, "none", [], "")
    return F.linear(states, weight, bias)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def can_pack(dtype: torch.dtype, device: torch.device) -> bool:
    if device.type != "cpu" or not _HAS_ONEDNN:
        return False
    return dtype == torch.float32 or (dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())


class PackedLinear(nn.Module):
    """A layer that only scores, in oneDNN's own layout, which it would otherwise make again for every product."""

    def __init__(self, layer: nn.Linear, with_gelu: bool) -> None:
        super().__init__()
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(layer.weight, _TYPICAL_ROWS), layer.bias
        self._finish: tuple[str, list, str] = ("gelu", [], "none") if with_gelu else ("none", [], "")

    def forward(self, states: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(states.to(self._bias.dtype), self._weight, self._bias, *self._finish)
