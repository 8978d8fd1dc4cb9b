"""XLM-R on a CPU, with its matrices in 8-bit integers. Everything between the products stays in fp32."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from joint_qe.errors import JointQeError
from joint_qe.model.int8_layers import PackedLayer, converted
from joint_qe.model.lora import adapter_matrices
from joint_qe.model.runners.plain import Runner
from joint_qe.model.sides import MT, PADDING, SOURCE
from joint_qe.model.xlmr_half import XlmrHalf
from joint_qe.nmt.int8 import CentredWeight, FrozenProduct, Int8Matrix, Quantised
from joint_qe.nmt.packing import Packed
from joint_qe.nmt.precision import autocast, has_int8, resolve_precision

_TOKEN_MULTIPLE = 32
"""oneDNN compiles a kernel for each shape, so a filler row makes shapes come back."""
_TOKEN_BUDGET = 1280
"""A larger batch runs in pieces, since its activations would outgrow the processor's cache."""


class _Product:
    """Layers that read the same input, as one matrix."""

    @torch.no_grad()
    def __init__(self, quantised: Mapping[nn.Linear, CentredWeight], layers: Sequence[nn.Linear]) -> None:
        own = quantised[layers[0]]
        self._matrix, self._centre = Int8Matrix(own.weight, own.bias), own.centre
        self._adapted = [layer for layer in layers if adapter_matrices(layer)]
        self._transposed = Int8Matrix(torch.cat([each.weight for each in layers]).T, None) if self._adapted else None

    def __call__(self, states: Tensor) -> Tensor:
        if not self._adapted:
            return self._matrix(Quantised.of(states - self._centre))
        downs, ups = zip(*map(adapter_matrices, self._adapted), strict=True)
        with autocast(resolve_precision("auto", states.device), states.device):
            change = F.linear(F.linear(states, torch.cat(downs)), torch.block_diag(*ups))
        return FrozenProduct.apply(states - self._centre, self._matrix, self._transposed).add_(change)


class Int8Runner(Runner):
    """Rows are laid end to end, so no work goes to padding. Adapters can train through it, with no dropout."""

    def __init__(self, half: XlmrHalf, precision: str, device: torch.device) -> None:
        super().__init__(half, precision, device)
        if not half.encoder.runs_in_int8:
            raise JointQeError(f"{half.encoder.family.title} cannot run in int8; use --precision auto")
        self._layers: list[PackedLayer] = []
        half.encoder.register_load_state_dict_post_hook(lambda *_: self._layers.clear())

    @classmethod
    def suits(cls, precision: str, device: torch.device) -> bool:
        return precision == "int8" and has_int8(device)

    def _convert(self) -> None:
        if not self._layers:
            encoder = self.half.encoder
            product_of = partial(_Product, encoder.quantised or converted(encoder, lambda layer: layer.weight))
            self._layers += (PackedLayer(stock, encoder, product_of) for stock in encoder.family.layers)

    def encode(self, ids: Tensor) -> Tensor:
        self._convert()
        encoder, options, family = self.half.encoder, self.half.options, self.half.encoder.family
        padding = (ids == family.pad_id).flip(1).cumprod(1).sum(1)
        lengths = (ids.size(1) - padding).tolist()
        layout, apart = Packed(lengths, self.device), options.apart_layers or 0
        if self.half.meeting is None:
            states = encoder.embedded(ids)
        else:
            sides = encoder.sides(ids)
            lower = self._read_apart(layout.unpad(encoder.embedded(ids, sides)), ids, sides, self._layers[:apart])
            states = self.half.meeting(layout.pad(lower), sides)
        mixed = encoder.mixed_layers(options.top_layers)
        return layout.pad(_in_pieces(layout.unpad(states), lengths, self._layers[apart:], mixed))

    @staticmethod
    def _read_apart(states: Tensor, ids: Tensor, sides: Tensor, layers: Sequence[PackedLayer]) -> Tensor:
        """A side that several rows have, such as the source of many candidates, runs once."""
        lengths = torch.stack([(sides == side).sum(1) for side in (MT, SOURCE)], 1).flatten().tolist()
        texts = [tuple(text.tolist()) for text in ids[sides != PADDING].split(lengths)]
        embedded = dict(zip(texts, states.split(lengths), strict=True))
        distinct = [*map(len, embedded)]
        outputs = _in_pieces(torch.cat([*embedded.values()]), distinct, layers, mixed=1)
        read = dict(zip(embedded, outputs.split(distinct), strict=True))
        return torch.cat([read[text] for text in texts])


def _in_pieces(states: Tensor, lengths: list[int], layers: Sequence[PackedLayer], mixed: int) -> Tensor:
    """[tokens, width] to the mean of the top `mixed` layers' outputs."""
    rows = math.ceil(len(lengths) / math.ceil(len(states) / _TOKEN_BUDGET))
    pieces = [lengths[start : start + rows] for start in range(0, len(lengths), rows)]
    run = partial(_mean_of_top_layers, layers=layers, mixed=mixed)
    return torch.cat([*map(run, states.split([*map(sum, pieces)]), pieces)])


def _mean_of_top_layers(states: Tensor, lengths: list[int], layers: Sequence[PackedLayer], mixed: int) -> Tensor:
    tokens = len(states)
    if filler := -tokens % _TOKEN_MULTIPLE:
        states, lengths = F.pad(states, (0, 0, 0, filler)), [*lengths, filler]
    total = torch.zeros_like(states)
    for index, layer in enumerate(layers):
        states = layer(states, lengths)
        if index >= len(layers) - mixed:
            total += states
    return total[:tokens] / mixed


class Int8ScoringRunner(Int8Runner):
    """It frees XLM-R's own layers."""

    def __init__(self, half: XlmrHalf, precision: str, device: torch.device) -> None:
        super().__init__(half, precision, device)
        self._convert()
        half.encoder.quantised.clear()
        del half.encoder.family.layers[:]
