"""Transformer layers whose every dropout site takes one of our masks."""

from dataclasses import dataclass
from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from joint_qe.nmt.packing import Packed
from joint_qe.nmt.products import Linear

ACTIVATIONS = {"relu": F.relu_, "gelu": F.gelu, "gelu_tanh": partial(F.gelu, approximate="tanh"), "silu": F.silu}

KeysValues = tuple[Tensor, Tensor]
"""Two of [sequences, heads, length, head width]."""


@dataclass(frozen=True, kw_only=True)
class StackShape:
    """An encoder's or a decoder's architecture.

    Attributes:
        t5: T5's conventions: RMS norm, no biases, unscaled attention, and dropout after the last norm.
        relative_buckets: If not 0, positions enter as T5's attention bias, and not as a table.
    """

    vocabulary: int
    width: int
    layers: int
    heads: int
    head_width: int
    inner_width: int
    activation: str
    max_positions: int
    embedding_scale: float
    pre_norm: bool
    final_norm: bool
    embedding_norm: bool
    norm_eps: float
    dropout: float
    attention_dropout: float
    activation_dropout: float
    t5: bool = False
    gated: bool = False
    relative_buckets: int = 0
    relative_distance: int = 0


class Norm(nn.Module):
    """Works in fp32, as the residual stream does, whatever the weights are held in."""

    def __init__(self, shape: StackShape) -> None:
        super().__init__()
        self.eps = shape.norm_eps
        self.weight = nn.Parameter(torch.empty(shape.width))
        self.bias = None if shape.t5 else nn.Parameter(torch.empty(shape.width))

    def forward(self, states: Tensor) -> Tensor:
        weight = self.weight.to(states.dtype)
        if self.bias is None:
            return F.rms_norm(states, weight.shape, weight, self.eps)
        return F.layer_norm(states, weight.shape, weight, self.bias.to(states.dtype), self.eps)


class Attention(nn.Module):
    def __init__(self, shape: StackShape, site: str, memory_width: int) -> None:
        super().__init__()
        self.site, self.heads, self.rate = site, shape.heads, shape.attention_dropout
        self.scale = 1.0 if shape.t5 else shape.head_width**-0.5
        inner = shape.heads * shape.head_width
        self.q_proj = Linear(shape.width, inner, bias=not shape.t5)
        self.k_proj = Linear(memory_width, inner, bias=not shape.t5)
        self.v_proj = Linear(memory_width, inner, bias=not shape.t5)
        self.out_proj = Linear(inner, shape.width, bias=not shape.t5)

    def keys_values(self, states: Tensor, layout: Packed) -> KeysValues:
        return self._by_head(self.k_proj(states), layout), self._by_head(self.v_proj(states), layout)

    def forward(
        self,
        states: Tensor,
        layout: Packed,
        keys_values: KeysValues,
        bias: Tensor | None,
        record: list[Tensor] | None = None,
    ) -> Tensor:
        """[tokens, width] to the same.

        `bias` is added to the [sequences, heads, queries, keys] scores, and their softmax is put in `record`.
        """
        queries, (keys, values) = self._by_head(self.q_proj(states), layout), keys_values
        if layout.rate(self.rate) or record is not None:
            scores = (queries @ keys.transpose(-1, -2)).to(torch.promote_types(keys.dtype, torch.float32))
            scores = scores * self.scale if bias is None else torch.add(bias, scores, alpha=self.scale)
            weights = scores.softmax(-1)
            if record is not None:
                record.append(weights)
            mixed = layout.drop_attention(weights, f"{self.site}.weights", self.rate).to(values.dtype) @ values
        else:
            bias = None if bias is None else bias.to(queries.dtype)
            mixed = F.scaled_dot_product_attention(queries, keys, values, bias, scale=self.scale)
        return self.out_proj(layout.unpad(mixed.transpose(1, 2)))

    def _by_head(self, states: Tensor, layout: Packed) -> Tensor:
        return layout.pad(states).unflatten(-1, (self.heads, -1)).transpose(1, 2)


class LayerCache:
    """A decoder layer's keys and values, kept from one step of free decoding to the next."""

    def __init__(self, memory: KeysValues, capacity: int) -> None:
        # Both are laid out so that a step neither copies nor reshapes them.
        self.memory = memory[0].contiguous(), memory[1].contiguous()
        sequences, heads, _, width = memory[0].shape
        self._own = memory[0].new_empty(2, sequences, heads, capacity, width)
        self._length = 0

    def extend(self, keys: Tensor, values: Tensor) -> KeysValues:
        """Add a step's own, and return all so far."""
        start, self._length = self._length, self._length + keys.size(2)
        own = self._own[:, :, :, : self._length]
        own[0, :, :, start:], own[1, :, :, start:] = keys, values
        return own[0], own[1]

    def keep(self, sequences: Tensor, same_sources: bool = False) -> None:
        """`same_sources` says that each place keeps its source, as when a beam is only reordered."""
        kept = self._own[:, sequences, :, : self._length]
        if not same_sources:
            self.memory = self.memory[0][sequences], self.memory[1][sequences]
            self._own = self._own.new_empty(2, len(sequences), *self._own.shape[2:])
        self._own[:, :, :, : self._length] = kept


@dataclass
class Memory:
    """The encoder's [tokens, width] output, its layout, and the bias that hides its padding.

    Where `attention` is a list, each decoder layer adds its cross-attention weights to it.
    """

    states: Tensor
    layout: Packed
    bias: Tensor | None
    attention: list[Tensor] | None = None


class Layer(nn.Module):
    """An encoder layer, or with `memory_width` a decoder layer. Its parts have fairseq's names."""

    def __init__(self, shape: StackShape, site: str, memory_width: int | None) -> None:
        super().__init__()
        self.shape, self.site = shape, site
        self.self_attn = Attention(shape, f"{site}.self", shape.width)
        self.self_attn_layer_norm = Norm(shape)
        if memory_width is not None:
            self.encoder_attn = Attention(shape, f"{site}.cross", memory_width)
            self.encoder_attn_layer_norm = Norm(shape)
        self.fc1 = Linear(shape.width, shape.inner_width, bias=not shape.t5)
        self.gate = Linear(shape.width, shape.inner_width, bias=False) if shape.gated else None
        self.fc2 = Linear(shape.inner_width, shape.width, bias=not shape.t5)
        self.final_layer_norm = Norm(shape)

    def forward(
        self,
        states: Tensor,
        layout: Packed,
        bias: Tensor | None,
        memory: Memory | None = None,
        cache: LayerCache | None = None,
    ) -> Tensor:
        inputs = self._enter(states, self.self_attn_layer_norm)
        own = self.self_attn.keys_values(inputs, layout)
        change = self.self_attn(inputs, layout, cache.extend(*own) if cache else own, bias)
        states = self._leave(states, change, self.self_attn_layer_norm, layout, "self")

        if memory is not None:
            sources = cache.memory if cache else self.encoder_attn.keys_values(memory.states, memory.layout)
            inputs = self._enter(states, self.encoder_attn_layer_norm)
            change = self.encoder_attn(inputs, layout, sources, memory.bias, memory.attention)
            states = self._leave(states, change, self.encoder_attn_layer_norm, layout, "cross")

        inputs = self._enter(states, self.final_layer_norm)
        inner = ACTIVATIONS[self.shape.activation](self.fc1(inputs))  # type: ignore[operator]
        if self.gate is not None:
            inner = inner * self.gate(inputs)
        change = self.fc2(layout.drop(inner, f"{self.site}.ffn.inner", self.shape.activation_dropout))
        return self._leave(states, change, self.final_layer_norm, layout, "ffn")

    def _enter(self, states: Tensor, norm: Norm) -> Tensor:
        return for_products(norm(states) if self.shape.pre_norm else states)

    def _leave(self, states: Tensor, change: Tensor, norm: Norm, layout: Packed, block: str) -> Tensor:
        mask = layout.mask(change, f"{self.site}.{block}.output", self.shape.dropout)
        states = states + change if mask is None else torch.addcmul(states, change, mask)
        return states if self.shape.pre_norm else norm(states)


def for_products(states: Tensor) -> Tensor:
    """Cast once to autocast's format, which would otherwise cast again for each projection."""
    kind = states.device.type
    return states.to(torch.get_autocast_dtype(kind)) if torch.is_autocast_enabled(kind) else states


def layer_bytes(width: int, inner_width: int, attention_weights: int, value_bytes: int) -> int:
    """What a Transformer layer keeps of one token for the backward pass: two norms' inputs, and the products'."""
    return 2 * width * 4 + (8 * width + 2 * inner_width) * value_bytes + 3 * attention_weights * 4
