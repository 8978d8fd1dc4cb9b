"""XLM-R on a CPU, with its matrices in 8-bit integers. Everything between the products stays in fp32."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from joint_qe.errors import JointQeError
from joint_qe.model.encoder import Encoder
from joint_qe.model.lora import adapter_matrices
from joint_qe.model.runners.plain import Runner
from joint_qe.model.xlmr_half import XlmrHalf
from joint_qe.nmt.int8 import FrozenProduct, Int8Matrix, Quantised, QuantisedWeight
from joint_qe.nmt.packing import Packed
from joint_qe.nmt.precision import autocast, has_int8, resolve_precision

_TOKEN_MULTIPLE = 32
"""oneDNN compiles a kernel for each shape, so a filler row makes shapes come back."""
_TOKEN_BUDGET = 1280
"""A larger batch runs in pieces, since its activations would outgrow the processor's cache."""


class _Product:
    """Layers that read the same input, as one matrix."""

    @torch.no_grad()
    def __init__(self, quantised: Mapping[nn.Module, QuantisedWeight], *layers: nn.Linear) -> None:
        parts = [quantised.get(layer) or QuantisedWeight.of(layer.weight) for layer in layers]
        weight = QuantisedWeight(*map(torch.cat, zip(*parts, strict=True)))
        self._matrix = Int8Matrix(weight, torch.cat([layer.bias for layer in layers]))
        self._adapted = [layer for layer in layers if adapter_matrices(layer)]
        self._transposed = Int8Matrix(torch.cat([each.weight for each in layers]).T, None) if self._adapted else None

    def __call__(self, states: Tensor) -> Tensor:
        if not self._adapted:
            return self._matrix(Quantised.of(states))
        downs, ups = zip(*map(adapter_matrices, self._adapted), strict=True)
        with autocast(resolve_precision("auto", states.device), states.device):
            change = F.linear(F.linear(states, torch.cat(downs)), torch.block_diag(*ups))
        return FrozenProduct.apply(states, self._matrix, self._transposed).add_(change)


class _Layer:
    def __init__(self, stock: Any, encoder: Encoder) -> None:
        def product(*paths: str) -> _Product:
            return _Product(encoder.quantised, *map(stock.get_submodule, paths))

        paths = encoder.family.paths
        assert paths.norms, "the runner has refused this family"
        self._heads: int = encoder.transformer.config.num_attention_heads
        self._project, self._mix = product(paths.query, paths.key, paths.value), product(paths.mix)
        self._widen, self._narrow = product(paths.widen), product(paths.narrow)
        self._activate: Callable[[Tensor], Tensor] = stock.get_submodule(paths.activation)
        self._attention_norm, self._output_norm = map(stock.get_submodule, paths.norms)

    def __call__(self, states: Tensor, lengths: list[int]) -> Tensor:
        """[tokens, width] to the same, for rows laid end to end."""
        rows = self._project(states).view(1, len(states), 3 * self._heads, -1).split(lengths, 1)
        attended = [F.scaled_dot_product_attention(*row.transpose(1, 2).chunk(3, 1)).transpose(1, 2) for row in rows]
        states = self._attention_norm(self._mix(torch.cat(attended, 1).view(len(states), -1)).add_(states))
        return self._output_norm(self._narrow(self._activate(self._widen(states))).add_(states))


class Int8Runner(Runner):
    """Rows are laid end to end, so no work goes to padding. Adapters can train through it, with no dropout."""

    def __init__(self, half: XlmrHalf, precision: str, device: torch.device) -> None:
        super().__init__(half, precision, device)
        if not half.encoder.runs_in_int8:
            raise JointQeError(f"{half.encoder.family.title} cannot run in int8; use --precision auto")
        self._layers: list[_Layer] = []
        half.encoder.register_load_state_dict_post_hook(lambda *_: self._layers.clear())

    @classmethod
    def suits(cls, precision: str, device: torch.device) -> bool:
        return precision == "int8" and has_int8(device)

    def _convert(self) -> None:
        if not self._layers:
            encoder = self.half.encoder
            self._layers += (_Layer(stock, encoder) for stock in encoder.family.layers)

    def encode(self, ids: Tensor) -> Tensor:
        self._convert()
        family = self.half.encoder.family
        padding = (ids == family.pad_id).flip(1).cumprod(1).sum(1)
        lengths = (ids.size(1) - padding).tolist()
        layout = Packed(lengths, self.device)
        states = layout.unpad(family.embeddings(**family.inputs(ids)))
        rows = math.ceil(len(lengths) / math.ceil(len(states) / _TOKEN_BUDGET))
        pieces = [lengths[start : start + rows] for start in range(0, len(lengths), rows)]
        return layout.pad(torch.cat([*map(self._mean_of_top_layers, states.split([*map(sum, pieces)]), pieces)]))

    def _mean_of_top_layers(self, states: Tensor, lengths: list[int]) -> Tensor:
        tokens, mixed = len(states), self.half.encoder.mixed_layers(self.half.options.top_layers)
        if filler := -tokens % _TOKEN_MULTIPLE:
            states, lengths = F.pad(states, (0, 0, 0, filler)), [*lengths, filler]
        total = torch.zeros_like(states)
        for index, layer in enumerate(self._layers):
            states = layer(states, lengths)
            if index >= len(self._layers) - mixed:
                total += states
        return total[:tokens] / mixed


class Int8ScoringRunner(Int8Runner):
    """It frees XLM-R's own layers."""

    def __init__(self, half: XlmrHalf, precision: str, device: torch.device) -> None:
        super().__init__(half, precision, device)
        self._convert()
        half.encoder.quantised.clear()
        del half.encoder.family.layers[:]
