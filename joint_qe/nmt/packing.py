"""Sequences laid end to end, so that linear layers do no work on padding."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from joint_qe.nmt import masks
from joint_qe.nmt.transfers import sent


@dataclass(frozen=True)
class Noise:
    """What the dropout masks of some sequences are drawn from.

    Attributes:
        passes: [sequences], on the CPU: the pass that each sequence belongs to.
        rate: One rate for every site, or None for the model's own rates.
    """

    seed: int
    update: int
    passes: Tensor
    rate: float | None = None


class Packed:
    """The layout of [tokens, ...] tensors, with the padded form that attention needs, and their masks."""

    def __init__(
        self, lengths: Sequence[int], device: torch.device, noise: Noise | None = None, start: int = 0
    ) -> None:
        self.count, self.longest, self.start, self.noise = len(lengths), max(lengths), start, noise
        steps = torch.arange(self.longest).expand(self.count, -1)
        real = steps < torch.tensor(lengths).unsqueeze(1)
        self.positions = sent(steps[real] + start, device)
        self.real: Tensor | None = None  # [sequences, longest]; None where there is no padding
        if min(lengths) < self.longest:
            self.real = sent(real, device)
            self._places = sent(real.flatten().nonzero().squeeze(1), device)
            self._sources = sent((real.flatten().cumsum(0) - 1).clamp(min=0), device)
        if noise is not None:
            keys = masks.token_keys(noise.seed, noise.update, noise.passes.unsqueeze(1), steps + start)
            self._padded_keys, self._keys = sent(keys, device), sent(keys[real], device)

    def pad(self, packed: Tensor) -> Tensor:
        """[tokens, width] to [sequences, longest, width]. Padding repeats a real token."""
        if self.real is not None:
            packed = packed.index_select(0, self._sources)
        return packed.view(self.count, self.longest, -1)

    def unpad(self, padded: Tensor) -> Tensor:
        flat = padded.reshape(self.count * self.longest, -1)
        return flat if self.real is None else flat.index_select(0, self._places)

    def rate(self, own_rate: float) -> float:
        if self.noise is None:
            return 0.0
        return own_rate if self.noise.rate is None else self.noise.rate

    def mask(self, states: Tensor, site: str, own_rate: float) -> Tensor | None:
        """What dropout multiplies [tokens, width] by, or None where it is off."""
        rate = self.rate(own_rate)
        return masks.draw(self._keys, site, rate, states.size(-1), states.dtype)[0] if rate else None

    def drop(self, states: Tensor, site: str, own_rate: float) -> Tensor:
        mask = self.mask(states, site, own_rate)
        return states if mask is None else states * mask

    def drop_attention(self, weights: Tensor, site: str, own_rate: float) -> Tensor:
        """Apply dropout to [sequences, heads, longest, keys]."""
        (_, heads, _, width), rate = weights.shape, self.rate(own_rate)
        return weights * masks.draw(self._padded_keys, site, rate, width, weights.dtype, heads) if rate else weights
