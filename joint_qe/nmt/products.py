"""Linear layers that take a CPU's fastest kernel."""

import os

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from joint_qe.nmt.int8 import Int8Matrix, Quantised

# oneDNN and torch each keep 1,024 kernels, one for a shape and about a megabyte each. Our shapes seldom come back
# after their batch, so a long job would grow by over a gigabyte for nothing. Both read this at their first product.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")
os.environ.setdefault("LRU_CACHE_CAPACITY", "128")

# torch gives fp32 products to MKL, which runs at half of oneDNN's speed on AMD processors.
HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def linear(states: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """As `F.linear`. oneDNN's kernel has no gradient, so training keeps torch's."""
    is_plain = not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))
    if HAS_ONEDNN and is_plain and states.is_cpu and states.dtype == weight.dtype == torch.float32 and states.numel():
        return torch.ops.mkldnn._linear_pointwise(states, weight, bias, "none", [], "")
    return F.linear(states, weight, bias)


class Linear(nn.Linear):
    int8: Int8Matrix | None = None

    def forward(self, input: Tensor) -> Tensor:
        return self.int8(Quantised.of(input)) if self.int8 else linear(input, self.weight, self.bias)
