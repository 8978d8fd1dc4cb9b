"""What training is expected to hold in memory, and what to try when it does not fit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from joint_qe.errors import JointQeError
from joint_qe.model.joint import JointModel
from joint_qe.nmt.precision import DTYPES
from joint_qe.nmt.views import NmtView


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
        + sum(_nmt_activations(view, rows, length // 2, product) for view in model.gatherer.nmt_views),
    }


def _encoder_activations(model: JointModel, rows: int, length: int, product: int) -> float:
    transformer = model.encoder.transformer
    config = transformer.config
    layer = _layer_bytes(config.hidden_size, config.intermediate_size, config.num_attention_heads * length, product)
    if transformer.is_gradient_checkpointing:
        return rows * length * (config.num_hidden_layers * config.hidden_size * 4 + layer)
    return rows * length * config.num_hidden_layers * layer


def _nmt_activations(view: NmtView, rows: int, length: int, product: int) -> float:
    tokens = rows * (view.options.passes + 1) * length
    at_once = min(tokens, view.runtime.token_budget // 2)
    total = 0.0
    for stack, blocks in ((view.transformer.encoder, 1.0), (view.transformer.decoder, 1.5)):
        shape = stack.shape
        layer = blocks * _layer_bytes(shape.width, shape.inner_width, shape.heads * length, product)
        if view.is_frozen:
            total += at_once * layer / 2
        elif stack.checkpoint_activations:
            total += tokens * shape.layers * shape.width * 4 + at_once * layer
        else:
            total += tokens * shape.layers * layer
    return total


def _layer_bytes(width: int, inner_width: int, attention_weights: int, product: int) -> int:
    """What a layer keeps of one token for the backward pass: two norms' inputs, and the products'."""
    return 2 * width * 4 + (8 * width + 2 * inner_width) * product + 3 * attention_weights * 4


@contextmanager
def explaining_memory(levers: str) -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, torch.OutOfMemoryError | MemoryError) or "can't allocate memory" in str(error):
            raise JointQeError(f"out of memory; try {levers}") from None
        raise
