"""One Transformer for every backend.

A backend copies its model's weights into this one. So masks, batched passes and decoding are written once,
and a saved model needs neither fairseq nor the NMT model's original files.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from joint_qe.nmt.int8 import Int8Matrix
from joint_qe.nmt.layers import Layer, LayerCache, Memory, Norm, StackShape, for_products
from joint_qe.nmt.packing import Packed
from joint_qe.nmt.products import Linear

INT8_BLOCK = 1024
"""How many rows of the output table make one int8 matrix."""


@dataclass(frozen=True)
class Architecture:
    """`tables` names the embedding table that the encoder, the decoder and the output each use."""

    encoder: StackShape
    decoder: StackShape
    tables: tuple[str, str, str]
    output_bias: bool = False
    output_scale: float = 1.0

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Architecture":
        stacks = {name: StackShape(**saved[name]) for name in ("encoder", "decoder")}
        return cls(**{**saved, **stacks, "tables": tuple(saved["tables"])})

    @property
    def has_dropout(self) -> bool:
        return any(s.dropout or s.attention_dropout or s.activation_dropout for s in (self.encoder, self.decoder))


class Stack(nn.Module):
    """An encoder, or with `memory_width` a decoder."""

    positions: Tensor

    def __init__(self, shape: StackShape, name: str, memory_width: int | None = None) -> None:
        super().__init__()
        self.shape, self.name, self.causal = shape, name, memory_width is not None
        self.checkpoint_activations = False
        if shape.relative_buckets:
            self.relative_bias = nn.Parameter(torch.empty(shape.relative_buckets, shape.heads))
        else:
            self.register_buffer("positions", torch.empty(shape.max_positions, shape.width))
        self.layernorm_embedding = Norm(shape) if shape.embedding_norm else nn.Identity()
        self.layers = nn.ModuleList(Layer(shape, f"{name}.{n}", memory_width) for n in range(shape.layers))
        self.layer_norm = Norm(shape) if shape.final_norm else nn.Identity()

    def forward(
        self, embedded: Tensor, layout: Packed, memory: Memory | None = None, caches: list[LayerCache] | None = None
    ) -> Tensor:
        """[tokens, width] embeddings to states of the same shape."""
        shape = self.shape
        states = embedded.to(torch.promote_types(embedded.dtype, torch.float32)) * shape.embedding_scale
        if not shape.relative_buckets:
            states = states + self.positions[layout.positions]
        states = layout.drop(self.layernorm_embedding(states), f"{self.name}.embedding", shape.dropout)
        bias = self._bias(layout, states)
        for index, layer in enumerate(self.layers):
            if self.checkpoint_activations and torch.is_grad_enabled():
                states = checkpoint(layer, states, layout, bias, memory, use_reentrant=False)
            else:
                states = layer(states, layout, bias, memory, caches[index] if caches else None)
        states = self.layer_norm(states)
        return layout.drop(states, f"{self.name}.final", shape.dropout) if shape.t5 else states

    def _bias(self, layout: Packed, like: Tensor) -> Tensor | None:
        keys = torch.arange(layout.start + layout.longest, device=like.device)
        offsets = keys - keys[layout.start :].unsqueeze(1)
        bias = _hiding(offsets[None, None] <= 0, like) if self.causal else padding_bias(layout, like)
        if self.shape.relative_buckets:
            relative = self.relative_bias[self._buckets(offsets)].permute(2, 0, 1)[None].to(like.dtype)
            bias = relative if bias is None else relative + bias
        return bias

    def _buckets(self, offsets: Tensor) -> Tensor:
        """T5's buckets: one for each near distance, then ever wider ones."""
        count = self.shape.relative_buckets if self.causal else self.shape.relative_buckets // 2
        distances, near = offsets.abs(), count // 2
        spread = (distances.clamp(min=1) / near).log() / math.log(self.shape.relative_distance / near)
        far = (near + (spread * (count - near)).long()).clamp(max=count - 1)
        buckets = torch.where(distances < near, distances, far)
        return buckets if self.causal else buckets + count * (offsets > 0)


def padding_bias(layout: Packed, like: Tensor) -> Tensor | None:
    return None if layout.real is None else _hiding(layout.real[:, None, None, :], like)


def _hiding(visible: Tensor, like: Tensor) -> Tensor:
    return like.new_zeros(visible.shape).masked_fill(~visible, -math.inf)


class Transformer(nn.Module):
    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        encoder, decoder = architecture.encoder, architecture.decoder
        self.tables = nn.ParameterDict(
            {
                name: nn.Parameter(torch.empty(shape.vocabulary, shape.width))
                for name, shape in zip(architecture.tables, (encoder, decoder, decoder), strict=True)
            }
        )
        self.encoder = Stack(encoder, "encoder")
        self.decoder = Stack(decoder, "decoder", encoder.width)
        self.output_bias = nn.Parameter(torch.empty(decoder.vocabulary)) if architecture.output_bias else None
        self.int8_output: list[Int8Matrix] = []

    @classmethod
    def with_weights(cls, architecture: Architecture, weights: dict[str, Tensor]) -> "Transformer":
        with torch.device("meta"):
            model = cls(architecture)
        model.load_state_dict({name: weight.detach() for name, weight in weights.items()}, assign=True)
        return model

    @property
    def device(self) -> torch.device:
        return self.output_table.device

    @property
    def output_table(self) -> Tensor:
        return self.tables[self.architecture.tables[2]]

    def quantise(self) -> None:
        """From now on, multiply in int8."""
        for layer in self.modules():
            if isinstance(layer, Linear):
                layer.int8 = Int8Matrix(layer.weight, layer.bias)
        self.int8_output = [Int8Matrix(table, bias) for table, bias in self.output_blocks(INT8_BLOCK)]

    def output_blocks(self, size: int) -> list[tuple[Tensor, Tensor | None]]:
        tables = self.output_table.split(size)
        biases = [None] * len(tables) if self.output_bias is None else self.output_bias.split(size)
        return list(zip(tables, biases, strict=True))

    def encode(self, ids: Tensor, layout: Packed) -> Memory:
        states = self.encoder(nn.functional.embedding(ids, self.tables[self.architecture.tables[0]]), layout)
        return Memory(for_products(states), layout, padding_bias(layout, states))

    def memory_of(self, encoded: Sequence[Tensor]) -> Memory:
        """Gather the [length, width] states of sequences that were encoded apart."""
        layout = Packed([len(states) for states in encoded], self.device)
        wide = encoded[0].new_empty(0, dtype=torch.promote_types(encoded[0].dtype, torch.float32))
        return Memory(torch.cat(list(encoded)), layout, padding_bias(layout, wide))

    def new_caches(self, memory: Memory, capacity: int) -> list[LayerCache]:
        """For free decoding of up to `capacity` positions."""
        attentions: list[Any] = [layer.encoder_attn for layer in self.decoder.layers]
        return [LayerCache(attention.keys_values(memory.states, memory.layout), capacity) for attention in attentions]

    def decode(self, ids: Tensor, layout: Packed, memory: Memory, caches: list[LayerCache] | None = None) -> Tensor:
        """The [tokens, width] states that the output table multiplies."""
        embedded = nn.functional.embedding(ids, self.tables[self.architecture.tables[1]])
        return self.decoder(embedded, layout, memory, caches) * self.architecture.output_scale


def name_tables(source: Tensor, target: Tensor, output: Tensor) -> tuple[tuple[str, str, str], dict[str, Tensor]]:
    """Give tied embedding tables one name, so that they are held, trained and saved once."""
    distinct: dict[str, Tensor] = {}
    names = []
    for role, table in {"source": source, "target": target, "output": output}.items():
        names.append(next((name for name, known in distinct.items() if torch.equal(known, table)), role))
        distinct.setdefault(names[-1], table)
    return (names[0], names[1], names[2]), {f"tables.{name}": table for name, table in distinct.items()}
