"""The ways in which NMT features can join XLM-R's vectors (Moura 2021, section 3.2)."""

import torch
from torch import Tensor, nn

from joint_qe.options import EstimatorOptions, check_choice

NARROWEST = 8


def relu_layer(inputs: int, outputs: int) -> nn.Sequential:
    linear = nn.Linear(inputs, outputs)
    # The default scale would shrink the signal to nothing over six ReLU layers.
    nn.init.kaiming_normal_(linear.weight, nonlinearity="relu")
    nn.init.zeros_(linear.bias)
    return nn.Sequential(linear, nn.ReLU())


class Fusion(nn.Module):
    """Takes [..., inputs] vectors and tensors of `features` columns in all, and gives [..., outputs].

    Attributes:
        is_late: Whether the sentence features skip this module, and correct the heads' outputs instead.
    """

    is_late = False

    def __init__(self, inputs: int, features: int, outputs: int, ratio: float) -> None:
        super().__init__()


class Bottleneck(Fusion):
    """Reduce, append the features, expand. In a narrow layer a few features are not drowned out."""

    def __init__(self, inputs: int, features: int, outputs: int, ratio: float) -> None:
        super().__init__(inputs, features, outputs, ratio)
        narrow = max(round(inputs / ratio), NARROWEST)
        self.reduce = relu_layer(inputs, narrow)
        self.expand = relu_layer(narrow + features, outputs)

    def forward(self, vectors: Tensor, *features: Tensor) -> Tensor:
        return self.expand(torch.cat([self.reduce(vectors), *features], -1))


class Wide(Bottleneck):
    """The features join a layer that is as wide as its input."""

    def __init__(self, inputs: int, features: int, outputs: int, ratio: float) -> None:
        super().__init__(inputs, features, outputs, 1)


class Residual(Bottleneck):
    """XLM-R trains alone, and the curves in `residual.py` add the sentence features to its scores."""

    is_late = True


FUSIONS: dict[str, type[Fusion]] = {"bottleneck": Bottleneck, "wide": Wide, "residual": Residual}


def fusion_of(options: EstimatorOptions) -> type[Fusion]:
    name = options.fusion or "bottleneck"
    check_choice("fusion", name, FUSIONS)
    return FUSIONS[name]
