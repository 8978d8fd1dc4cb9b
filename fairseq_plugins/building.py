"""The model that a training run starts from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fairseq_plugins.fitting import fit_label_scalers
from fairseq_plugins.model import JointQeModelConfig
from joint_qe.errors import JointQeError
from joint_qe.heads import HEADS
from joint_qe.model.encoder import Encoder
from joint_qe.model.evidence import EvidenceGatherer, feature_columns, nmt_names
from joint_qe.model.fusion import fusion_of
from joint_qe.model.joint import JointModel
from joint_qe.model.saving import load_model
from joint_qe.options import LORA_WIDTH, DefaultsOptions, EstimatorOptions, ViewOptions, pick, split_names, with_trait
from joint_qe.records import Example
from joint_qe.store.references import refer_to
from joint_qe.store.shipped import find_model
from joint_qe.text.batching import Row


def new_joint_model(cfg: JointQeModelConfig, examples: Sequence[Example]) -> JointModel:
    """Load the pretrained models, and settle the options that depend on the training rows."""
    views, options = pick(ViewOptions, cfg), pick(EstimatorOptions, cfg)
    options.heads = _labelled_heads(options.heads, examples)
    one_a_language = {example.segment.lang: example.segment for example in examples}
    if views.lang is None and len(one_a_language) == 1:
        (views.lang,) = one_a_language

    if cfg.init_model:
        model = _from_saved(find_model(cfg.init_model), views, options)
        fit_label_scalers(model, examples)
    else:
        model = _from_pretrained(views, options)
    _check_lora(model.options)
    set_defaults(model, cfg)
    model.references = {part: model.references[part] for part in _parts_to_refer_to(model) & model.references.keys()}
    for view in model.gatherer.nmt_views:
        for segment in one_a_language.values():
            view.reader(Row.of(segment))  # refuses a wrong language before training starts
    return model


def _labelled_heads(heads: str, examples: Sequence[Example]) -> str:
    labelled = [head for head in HEADS if any(example.labels.of(head) is not None for example in examples)]
    if not labelled:
        raise JointQeError("the training split has no labels; give da, hter or tags to joint-qe prepare")
    if heads == "auto":
        return ",".join(labelled)
    for head in split_names("heads", heads, HEADS):
        if head not in labelled:
            raise JointQeError(f"no training row has a {head} label; choose heads from {', '.join(labelled)}")
    return heads


def _check_lora(options: EstimatorOptions) -> None:
    if options.encoder_lora_layers and not options.encoder_lora_rank:
        raise JointQeError("encoder_lora_layers needs adapters; set encoder_lora_rank too, such as 16")
    if options.encoder_lora_rank and options.train_embeddings:
        raise JointQeError("with encoder_lora_rank, only XLM-R's adapters train; drop train_embeddings")


def set_defaults(model: JointModel, cfg: JointQeModelConfig) -> None:
    """Those that the config leaves unset stay as they are. The stricter threshold holds only for the old weights."""
    asked = pick(DefaultsOptions, cfg)
    if asked.accept_from is not None and "quality" not in model.heads:
        raise JointQeError("accept_from is a threshold on the quality head, which this model lacks; drop it")
    changes = {"accept_from": asked.accept_from, "precision": asked.default_precision, "splits_long": asked.splits_long}
    model.take_defaults(model.defaults.changed(**changes).for_other_scores())


def _parts_to_refer_to(model: JointModel) -> set[str]:
    """Only a part whose own weights do not train can be left out of the folder."""
    has_lora = bool(model.options.encoder_lora_rank)
    if model.options.storage == "stored" or (model.options.storage == "auto" and not has_lora):
        return set()
    return {view.name for view in model.gatherer.nmt_views if view.is_frozen} | ({"encoder"} if has_lora else set())


def _from_pretrained(views: ViewOptions, options: EstimatorOptions) -> JointModel:
    if views.doubts:
        raise JointQeError("doubts are fitted after training; drop model.doubts, or start from a model that has them")
    options.fusion = options.fusion or "bottleneck"
    if fusion_of(options).is_late and (views.nmt_mode != "frozen" or not feature_columns(views)):
        raise JointQeError(
            f"{options.fusion} fusion needs features, and frozen NMT models; set model.fusion=bottleneck"
        )
    gatherer, encoder = EvidenceGatherer.from_pretrained(views), Encoder.from_pretrained(options.encoder)
    if options.encoder_lora_rank:
        options.estimator_width = options.estimator_width or min(encoder.width, LORA_WIDTH)
    model = JointModel(gatherer, encoder, options)
    names = {"encoder": options.encoder, **nmt_names(views)}
    model.references = {part: found for part in _parts_to_refer_to(model) if (found := refer_to(names[part]))}
    return model


def _from_saved(folder: Path, views: ViewOptions, options: EstimatorOptions) -> JointModel:
    """The saved model with this run's heads. One that has no labels now is dropped, since it would go stale."""
    tuned_views, tuned = (
        {name: value for name in with_trait(type(own), "tunable") if (value := getattr(own, name)) is not None}
        for own in (views, options)
    )
    saved, _ = load_model(folder, to_train=True, **tuned_views)
    for asked, kept in ((views, saved.gatherer.options), (options, saved.options)):
        for name, value in vars(asked).items():
            if name not in tuned_views | tuned and value not in (getattr(type(asked), name), getattr(kept, name)):
                raise JointQeError(f"{folder} has its own {name}, {getattr(kept, name)}; drop model.{name}")
    model = JointModel(saved.gatherer, saved.encoder, replace(saved.options, **tuned))
    model.references = saved.references
    model.take_defaults(saved.defaults)
    model.statistics.load_state_dict(saved.statistics.state_dict(), strict=False)
    model.estimator.load_state_dict(saved.estimator.state_dict(), strict=False)
    model.meeting = saved.meeting
    model.requires_grad_(True)
    if model.doubts is not None and saved.doubts is not None:
        model.doubts.requires_grad_(False).load_state_dict(saved.doubts.state_dict())
    return model
