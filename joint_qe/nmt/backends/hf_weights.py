"""Copies a Hugging Face translation model into our Transformer."""

import math
from typing import Any

import torch
from torch import Tensor

from joint_qe.errors import JointQeError
from joint_qe.nmt.layers import StackShape
from joint_qe.nmt.transformer import Architecture, Transformer, name_tables
from joint_qe.text.subwords import MAX_SUBWORDS

MODEL_TYPES = ("fsmt", "m2m_100", "marian", "mbart", "t5")

_ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "gelu_new": "gelu_tanh", "swish": "silu", "silu": "silu"}
_T5_PARTS = {
    "SelfAttention": "self_attn",
    "EncDecAttention": "encoder_attn",
    **{name: f"{name}_proj" for name in "qkv"},
    "o": "out_proj",
    "wi": "fc1",
    "wi_0": "fc1",
    "wi_1": "gate",
    "wo": "fc2",
}


@torch.no_grad()
def convert(model: Any) -> Transformer:
    config = model.config
    is_t5 = config.model_type == "t5"
    body = model if is_t5 else model.model
    output = body.decoder.output_projection if config.model_type == "fsmt" else model.lm_head
    tables, weights = name_tables(body.encoder.embed_tokens.weight, body.decoder.embed_tokens.weight, output.weight)
    shapes = []
    for name in ("encoder", "decoder"):
        shape, stack_weights = (_t5_stack if is_t5 else _bart_stack)(config, getattr(body, name), name)
        shapes.append(shape)
        weights |= {f"{name}.{key}": weight for key, weight in stack_weights.items()}
    if hasattr(model, "final_logits_bias"):
        weights["output_bias"] = model.final_logits_bias[0]
    scaled = is_t5 and getattr(config, "scale_decoder_outputs", config.tie_word_embeddings)
    architecture = Architecture(
        shapes[0], shapes[1], tables, "output_bias" in weights, config.d_model**-0.5 if scaled else 1.0
    )
    return Transformer.with_weights(architecture, weights)


def _activation(name: str) -> str:
    if name not in _ACTIVATIONS:
        raise JointQeError(f"its activation is {name}; use a model with one of {', '.join(_ACTIVATIONS)}")
    return _ACTIVATIONS[name]


def _bart_stack(config: Any, stack: Any, name: str) -> tuple[StackShape, dict[str, Tensor]]:
    """Marian, M2M-100, mBART and FSMT all descend from fairseq's Transformer, and kept its names."""
    length = min(MAX_SUBWORDS, config.max_position_embeddings)
    heads = getattr(config, f"{name}_attention_heads")
    pre_norm = config.model_type in ("m2m_100", "mbart")
    shape = StackShape(
        vocabulary=stack.embed_tokens.num_embeddings,
        width=config.d_model,
        layers=len(stack.layers),
        heads=heads,
        head_width=config.d_model // heads,
        inner_width=getattr(config, f"{name}_ffn_dim"),
        activation=_activation(config.activation_function),
        max_positions=length,
        embedding_scale=math.sqrt(config.d_model) if config.scale_embedding else 1.0,
        pre_norm=pre_norm,
        final_norm=pre_norm,
        embedding_norm=config.model_type == "mbart",
        norm_eps=stack.layers[0].final_layer_norm.eps,
        dropout=config.dropout,
        attention_dropout=config.attention_dropout,
        activation_dropout=config.activation_dropout,
    )
    # The families differ in their positions' offset and formula, so the table is read off the stock module.
    not_padding = torch.full((1, length), config.pad_token_id + 1)
    positions = stack.embed_positions(not_padding.shape if config.model_type == "marian" else not_padding)
    weights = {key: weight for key, weight in stack.state_dict().items() if key.startswith("layer")}
    return shape, weights | {"positions": positions.reshape(length, -1).clone()}


def _t5_stack(config: Any, stack: Any, name: str) -> tuple[StackShape, dict[str, Tensor]]:
    shape = StackShape(
        vocabulary=stack.embed_tokens.num_embeddings,
        width=config.d_model,
        layers=len(stack.block),
        heads=config.num_heads,
        head_width=config.d_kv,
        inner_width=config.d_ff,
        activation=_activation(config.dense_act_fn),
        max_positions=min(MAX_SUBWORDS, getattr(config, "n_positions", MAX_SUBWORDS)),
        embedding_scale=1.0,
        pre_norm=True,
        final_norm=True,
        embedding_norm=False,
        norm_eps=config.layer_norm_epsilon,
        dropout=config.dropout_rate,
        attention_dropout=config.dropout_rate,
        activation_dropout=config.dropout_rate,
        t5=True,
        gated=config.is_gated_act,
        relative_buckets=config.relative_attention_num_buckets,
        relative_distance=config.relative_attention_max_distance,
    )
    norms = ["self_attn", "encoder_attn", "final"] if name == "decoder" else ["self_attn", "final"]
    weights = {"layer_norm.weight": stack.final_layer_norm.weight}
    for key, weight in stack.block.state_dict().items():
        layer, _, part, *path, _ = key.split(".")
        if path[-1] == "relative_attention_bias":
            weights["relative_bias"] = weight
        elif path == ["layer_norm"]:
            weights[f"layers.{layer}.{norms[int(part)]}_layer_norm.weight"] = weight
        else:
            renamed = ".".join(_T5_PARTS[step] for step in path if step != "DenseReluDense")
            weights[f"layers.{layer}.{renamed}.weight"] = weight
    return shape, weights
