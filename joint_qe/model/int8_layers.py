"""A layer of the encoder for rows laid end to end, and the conversion of its matrices to 8-bit integers."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from joint_qe.model.encoder import Encoder
from joint_qe.nmt.int8 import CentredWeight, Int8Matrix, Quantised

Product = Callable[[Tensor], Tensor]
"""The work of the linear layers that read one input, as one matrix."""

_SAMPLE = (
    ("Der Zug nach Wien fährt heute zwanzig Minuten später ab.", "The train to Vienna leaves late today."),
    ("Не удалось открыть файл. Проверьте его имя.", "The file could not be opened. Check its name."),
    ("The council met in 1921 and chose a new mayor.", "市议会于1921年开会，选出了新市长。"),
    ("اشرب الماء قبل أن تأخذ الدواء.", "Bebe agua antes de tomar la medicina."),
    ("सेटिंग बदलें", "Change settings"),
)
"""Each product's mean input is measured on these. It is much the same for any text."""


class PackedLayer:
    def __init__(self, stock: Any, encoder: Encoder, product_of: Callable[[Sequence[nn.Linear]], Product]) -> None:
        def product(*paths: str) -> Product:
            return product_of([*map(stock.get_submodule, paths)])

        paths = encoder.family.paths
        assert paths.norms, "the runner has refused this family"
        self._heads: int = encoder.transformer.config.num_attention_heads
        self._project, self._mix = product(paths.query, paths.key, paths.value), product(paths.mix)
        self._widen, self._narrow = product(paths.widen), product(paths.narrow)
        self._activate: Callable[[Tensor], Tensor] = stock.get_submodule(paths.activation)
        self._attention_norm, self._output_norm = map(stock.get_submodule, paths.norms)

    def __call__(self, states: Tensor, lengths: list[int]) -> Tensor:
        """[tokens, width] to the same."""
        rows = self._project(states).view(1, len(states), 3 * self._heads, -1).split(lengths, 1)
        attended = [F.scaled_dot_product_attention(*row.transpose(1, 2).chunk(3, 1)).transpose(1, 2) for row in rows]
        states = self._attention_norm(self._mix(torch.cat(attended, 1).view(len(states), -1)).add_(states))
        return self._output_norm(self._narrow(self._activate(self._widen(states))).add_(states))


@torch.no_grad()
def converted(encoder: Encoder, weight_of: Callable[[nn.Linear], Tensor]) -> dict[nn.Linear, CentredWeight]:
    """Each product's weight, under its first layer.

    The sample runs through the converted matrices, whose sums are exact, so any number of threads gives one result.
    """
    weights: dict[nn.Linear, CentredWeight] = {}

    def converting(layers: Sequence[nn.Linear]) -> Product:
        def product(states: Tensor) -> Tensor:
            matrix, bias = torch.cat([*map(weight_of, layers)]), torch.cat([layer.bias for layer in layers])
            weights[layers[0]] = own = CentredWeight.of(matrix, bias, states)
            return Int8Matrix(own.weight, own.bias)(Quantised.of(states - own.centre))

        return product

    rows = _embedded_sample(encoder)
    states, lengths = torch.cat(rows), [*map(len, rows)]
    for stock in encoder.family.layers:
        states = PackedLayer(stock, encoder, converting)(states, lengths)
    return weights


def _embedded_sample(encoder: Encoder) -> list[Tensor]:
    family, tokenizer = encoder.family, encoder.pair_tokenizer.tokenizer
    rows = [torch.tensor([tokenizer(*pair)["input_ids"][: family.positions]]) for pair in _SAMPLE]
    was_training = family.embeddings.training
    family.embeddings.eval()
    embedded = [encoder.embedded(ids)[0] for ids in rows]
    family.embeddings.train(was_training)
    return embedded
