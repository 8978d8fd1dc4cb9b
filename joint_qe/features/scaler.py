"""Standardises columns by the training set's mean and deviation. NaN stands for a missing value."""

from collections.abc import Callable
from typing import Self

import torch
from torch import Tensor, nn

_LIMIT = 10.0


def moments(values: Tensor) -> Tensor:
    """[..., width] to [3, width] on the CPU: count, sum and sum of squares. Batches' moments add up."""
    values = values.detach().cpu().double().flatten(0, -2)
    return torch.stack([(~values.isnan()).sum(0), values.nansum(0), values.square().nansum(0)])


class FullPrecision(nn.Module):
    """Follows the model to another device, but not into half precision."""

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        def move(tensor: Tensor) -> Tensor:
            converted = fn(tensor)
            return tensor.to(converted.device) if converted.element_size() < tensor.element_size() else converted

        return super()._apply(move, recurse)


class Scaler(nn.Module):
    mean: Tensor
    variance: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("variance", torch.ones(width))

    @property
    def deviation(self) -> Tensor:
        """A column that is constant, but for rounding, is only centred."""
        return torch.where(self.variance > 1e-12, self.variance.sqrt(), 1.0)

    def forward(self, values: Tensor) -> Tensor:
        """Missing values become the mean, and text far from any seen in training cannot swamp a layer."""
        return ((values - self.mean) / self.deviation).nan_to_num(0.0).clamp(-_LIMIT, _LIMIT)

    def ignore(self, columns: Tensor) -> None:
        """These columns, a mask, count as missing until an update has values for them."""
        self.variance[columns] = torch.inf

    def update(self, totals: Tensor, share: float = 1.0) -> None:
        """Mix in rows with these `moments`, giving them `share` of the weight. With 1 they replace all."""
        count, total, squares = totals.cpu().double()
        weight = share * (count > 0).double()
        mean, variance = self.mean.cpu().double(), self.variance.cpu().double()
        new_mean = (1 - weight) * mean + weight * total / count.clamp(min=1)
        new_square = ((1 - weight) * (variance + mean**2)).nan_to_num(0.0, torch.inf) + weight * squares / count.clamp(
            min=1
        )
        self.mean.copy_(new_mean)
        self.variance.copy_((new_square - new_mean**2).clamp(min=0))
