"""What training is expected to hold in memory, and what to try when it does not fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

import torch
from torch import nn

from joint_qe.errors import JointQeError
from joint_qe.model.joint import JointModel
from joint_qe.nmt.layers import layer_bytes
from joint_qe.nmt.precision import DTYPES


@dataclass(frozen=True)
class Sharding:
    """Stage 0 is training without DeepSpeed."""

    stage: int = 0
    processes: int = 1
    offload_optimizer: bool = False
    offload_weights: bool = False


def expected_bytes(model: JointModel, rows: int, length: int, sharding: Sharding) -> dict[str, float]:
    """Bytes on each device. Buffers for communication and the allocator's slack come on top.

    Args:
        rows, length: The batch's size and its longest row, in XLM-R's subwords for both sides together.
    """
    product = DTYPES[model.runtime.precision].itemsize
    # Without DeepSpeed, weights stay in fp32 and autocast makes copies. With it, they are held as multiplied.
    held = product if sharding.stage else 4

    def share(from_stage: int, offloaded: bool = False) -> float:
        return 0 if offloaded else 1 / sharding.processes if sharding.stage >= from_stage else 1

    trainable = sum(weight.numel() for weight in model.parameters() if weight.requires_grad)
    nmt = list(model.gatherer.parameters())
    estimator_weights = sum(weight.numel() for weight in model.parameters()) - sum(w.numel() for w in nmt)
    # Under stage 3, NMT weights that train are gathered for the whole step.
    nmt_bytes = sum(w.numel() * (held if w.requires_grad else w.element_size()) for w in nmt)
    adam_and_master = 8 + (4 if held < 4 else 0)
    return {
        "weights": estimator_weights * held * share(3, sharding.offload_weights) + nmt_bytes,
        "gradients": trainable * held * share(2, sharding.offload_optimizer and sharding.stage > 1),
        "optimizer": trainable * adam_and_master * share(1, sharding.offload_optimizer),
        "activations": (trainable * product if product < held else 0)
        + _encoder_activations(model, rows, length, product)
        + sum(view.activation_bytes(rows, length // 2, product) for view in model.gatherer.nmt_views),
    }


def _encoder_activations(model: JointModel, rows: int, length: int, product: int) -> float:
    transformer, family = model.encoder.transformer, model.encoder.family
    config, widen = transformer.config, cast(nn.Linear, family.layers[0].get_submodule(family.paths.widen))
    layer = layer_bytes(config.hidden_size, widen.out_features, config.num_attention_heads * length, product)
    # Below the lowest adapter there is no backward pass.
    layers = min(model.options.encoder_lora_layers or config.num_hidden_layers, config.num_hidden_layers)
    if any(getattr(module, "gradient_checkpointing", False) for module in transformer.modules()):
        return rows * length * (layers * config.hidden_size * 4 + layer)
    return rows * length * layers * layer


@contextmanager
def explaining_memory(levers: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, torch.OutOfMemoryError | MemoryError) or "can't allocate memory" in str(error):
            raise JointQeError(f"out of memory; try {levers}") from None
        raise
