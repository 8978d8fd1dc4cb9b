"""Which parameters train, and how."""

from torch import nn

from joint_qe.errors import JointQeError
from joint_qe.model.joint import JointModel
from joint_qe.nmt.views import NmtView

_LORA_TARGETS = ["q_proj", "k_proj", "v_proj", "out_proj"]
_LORA_SCALE = 2


def select_trainable(model: JointModel) -> None:
    model.encoder.transformer.embeddings.requires_grad_(model.options.train_embeddings)
    for view in model.gatherer.nmt_views:
        view.requires_grad_(view.options.nmt_mode == "full")
        if view.options.nmt_mode == "lora":
            _add_lora(view)


def checkpoint_activations(model: JointModel) -> None:
    """Recompute each layer in the backward pass. Our masks are hashes, so they come out the same."""
    model.encoder.transformer.gradient_checkpointing_enable({"use_reentrant": False})
    model.encoder.transformer.disable_input_require_grads()
    for view in model.gatherer.nmt_views:
        view.transformer.encoder.checkpoint_activations = view.transformer.decoder.checkpoint_activations = True


def encoder_depths(model: JointModel) -> dict[nn.Parameter, int]:
    """How many layers below XLM-R's top each of its parameters is."""
    transformer = model.encoder.transformer
    stages = [*reversed(transformer.encoder.layer), transformer.embeddings]
    depths = dict.fromkeys(transformer.parameters(), 0)
    return depths | {weight: depth for depth, stage in enumerate(stages) for weight in stage.parameters()}


def _add_lora(view: NmtView) -> None:
    try:
        from peft import LoraConfig, inject_adapter_in_model
    except ModuleNotFoundError:
        raise JointQeError("nmt_mode lora needs peft; install joint-qe's train extra") from None
    rank = view.options.lora_rank
    config = LoraConfig(r=rank, lora_alpha=_LORA_SCALE * rank, target_modules=_LORA_TARGETS)
    inject_adapter_in_model(config, view.transformer)


def merge_lora(weights: dict) -> dict:
    """Fold adapters into their layers, so that a saved model has one form and scoring needs no peft."""
    merged = {}
    for name, weight in weights.items():
        layer, is_wrapped, kind = name.partition(".base_layer.")
        if is_wrapped and kind == "weight":
            down, up = (weights[f"{layer}.lora_{part}.default.weight"].float() for part in "AB")
            weight = weight.float() + _LORA_SCALE * up @ down
        if ".lora_" not in name:
            merged[f"{layer}.{kind}" if is_wrapped else name] = weight
    return merged
