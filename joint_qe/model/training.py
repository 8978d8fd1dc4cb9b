"""Which parameters train, and how."""

from torch import nn

from joint_qe.model.joint import JointModel
from joint_qe.model.lora import add_encoder_lora, add_lora, is_adapter


def select_trainable(model: JointModel) -> None:
    model.encoder.family.embeddings.requires_grad_(model.options.train_embeddings)
    if model.options.encoder_lora_rank:
        add_encoder_lora(model.encoder, model.options)
        for name, weight in model.encoder.named_parameters():
            weight.requires_grad_(is_adapter(name))
    if (dropout := model.options.encoder_dropout) is not None:
        for module in model.encoder.modules():
            if isinstance(module, nn.Dropout):
                module.p = dropout
    for view in model.gatherer.nmt_views:
        view.requires_grad_(view.options.nmt_mode == "full")
        if view.options.nmt_mode == "lora":
            add_lora(view, view.options.lora_rank, view.lora_targets)


def checkpoint_activations(model: JointModel) -> None:
    """Recompute each layer in the backward pass."""
    model.encoder.transformer.gradient_checkpointing_enable({"use_reentrant": False})
    model.encoder.transformer.disable_input_require_grads()
    for view in model.gatherer.nmt_views:
        view.recompute_activations()


def encoder_depths(model: JointModel) -> dict[nn.Parameter, int]:
    """How many layers below XLM-R's top each of its parameters is."""
    family = model.encoder.family
    stages = [*reversed(family.layers), family.embeddings]
    depths = dict.fromkeys(model.encoder.parameters(), 0)
    return depths | {weight: depth for depth, stage in enumerate(stages) for weight in stage.parameters()}
