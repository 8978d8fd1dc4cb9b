"""LoRA adapters. peft trains them; merging is done here, so that scoring does not need it."""

from collections.abc import Mapping, Sequence
from typing import Any

from torch import Tensor, nn

from joint_qe.errors import JointQeError
from joint_qe.model.encoder import Encoder
from joint_qe.options import EstimatorOptions
from joint_qe.store.weights import Weights

_SCALE = 2
_DOWN, _UP = ".lora_A.default.weight", ".lora_B.default.weight"


def is_adapter(name: str) -> bool:
    return name.endswith((_DOWN, _UP))


def adapted_layers(weights: Mapping[str, Tensor]) -> list[str]:
    return [name.removesuffix(_DOWN) for name in weights if name.endswith(_DOWN)]


def add_lora(module: nn.Module, rank: int, layers: Sequence[str]) -> None:
    """Give adapters to the layers whose names end so."""
    try:
        from peft import LoraConfig, inject_adapter_in_model
    except ModuleNotFoundError:
        raise JointQeError("training with LoRA needs peft; install joint-qe's train extra") from None
    inject_adapter_in_model(LoraConfig(r=rank, lora_alpha=_SCALE * rank, target_modules=list(layers)), module)


def add_encoder_lora(encoder: Encoder, options: EstimatorOptions) -> None:
    """Every matrix of the top layers gets an adapter, unless there are some already."""
    if options.encoder_lora_rank and not any(map(is_adapter, encoder.state_dict())):
        blocks = encoder.family.layers
        top = blocks[-(options.encoder_lora_layers or len(blocks)) :]
        adapted = {module for module in top.modules() if isinstance(module, nn.Linear)}
        layers = [name for name, module in encoder.transformer.named_modules() if module in adapted]
        add_lora(encoder.transformer, options.encoder_lora_rank, layers)


def adapter_matrices(layer: Any) -> tuple[Tensor, ...]:
    """`down` and `up`, where the adapter adds `up @ down` to the layer's weight. Empty if it has no adapter."""
    return (layer.lora_A.default.weight, _SCALE * layer.lora_B.default.weight) if hasattr(layer, "lora_A") else ()


def merge_lora(weights: Mapping[str, Tensor]) -> Weights:
    """Fold adapters into their layers, which get their plain names back."""
    merged = {name.replace(".base_layer.", "."): weight for name, weight in weights.items() if not is_adapter(name)}
    for layer in adapted_layers(weights):
        merged[f"{layer}.weight"] = adapted_weight(merged[f"{layer}.weight"], weights, layer)
    return merged


def adapted_weight(weight: Tensor, adapters: Mapping[str, Tensor], layer: str) -> Tensor:
    """A layer's weight with its adapter folded in, if it has one."""
    if layer + _DOWN not in adapters:
        return weight
    return weight.float() + _SCALE * adapters[layer + _UP].float() @ adapters[layer + _DOWN].float()
