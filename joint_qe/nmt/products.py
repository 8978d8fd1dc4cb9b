"""Linear layers that take a CPU's fastest kernel."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# torch gives fp32 products to MKL, which runs at half of oneDNN's speed on AMD processors.
_HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def linear(states: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """As `F.linear`. oneDNN's kernel has no gradient, so training keeps torch's."""
    is_plain = not (torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"))
    if _HAS_ONEDNN and is_plain and states.is_cpu and states.dtype == weight.dtype == torch.float32 and states.numel():
        return torch.ops.mkldnn._linear_pointwise(states, weight, bias, "none", [], "")
    return F.linear(states, weight, bias)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
