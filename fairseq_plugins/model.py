"""The joint model as a fairseq architecture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Optional

from fairseq.dataclass import FairseqDataclass
from fairseq.models import BaseFairseqModel, register_model
from torch import Tensor

from fairseq_plugins.fitting import fit_label_scalers
from joint_qe.bundle import load_model
from joint_qe.errors import JointQeError
from joint_qe.model.encoder import Encoder
from joint_qe.model.evidence import EvidenceGatherer, feature_columns
from joint_qe.model.joint import JointModel, Output
from joint_qe.model.losses import translation_loss
from joint_qe.options import EstimatorOptions, ViewOptions, option, pick, split_names
from joint_qe.records import HEADS, Example, Labels
from joint_qe.text.batching import Batch


@dataclass
class JointQeModelConfig(FairseqDataclass, ViewOptions, EstimatorOptions):
    init_model: Optional[str] = option(None, "a saved model's folder to fine-tune; it brings its views and its shape")


_TUNABLE = ("lang", "nmt_mode", "lora_rank", "heads", "head_dropout", "train_embeddings")


@register_model("joint_qe", dataclass=JointQeModelConfig)
class JointQeModel(BaseFairseqModel):
    def __init__(self, joint: JointModel) -> None:
        super().__init__()
        self.joint_qe = joint

    @classmethod
    def build_model(cls, cfg: JointQeModelConfig, task: Any) -> "JointQeModel":
        return cls(task.build_joint_model(cfg))

    def forward(self, rows: Batch, post_edits: Sequence[Labels] | None = None) -> tuple[Output, Tensor | None]:
        """The output, and on request the translation loss: data-parallel wrappers allow one call a step."""
        output = self.joint_qe(rows)
        return output, None if post_edits is None else translation_loss(self.joint_qe, rows, post_edits)

    def set_num_updates(self, num_updates: int) -> None:
        for view in self.joint_qe.gatherer.nmt_views:
            view.update = num_updates


def new_joint_model(cfg: JointQeModelConfig, examples: Sequence[Example]) -> JointModel:
    """Load the pretrained models, and settle the options that depend on the training rows."""
    views, options = pick(ViewOptions, cfg), pick(EstimatorOptions, cfg)
    labelled = [head for head in HEADS if any(example.labels.of(head) is not None for example in examples)]
    if not labelled:
        raise JointQeError("the training split has no labels; give da, hter or tags to joint-qe prepare")
    if options.heads == "auto":
        options.heads = ",".join(labelled)
    for head in split_names("heads", options.heads, HEADS):
        if head not in labelled:
            raise JointQeError(f"no training row has a {head} label; choose heads from {', '.join(labelled)}")
    langs = {example.segment.lang for example in examples}
    if views.lang is None and len(langs) == 1:
        (views.lang,) = langs
    # An NMT model that trains learns through the bottleneck.
    views.late_features &= views.nmt_mode == "frozen" and bool(feature_columns(views) or cfg.init_model)

    if cfg.init_model:
        model = _from_saved(Path(cfg.init_model), views, options)
        fit_label_scalers(model, examples)
    else:
        model = JointModel(EvidenceGatherer.from_pretrained(views), Encoder.from_pretrained(options.encoder), options)
    for view in model.gatherer.nmt_views:
        for lang in langs:
            view.frame(lang)
    return model


def _from_saved(folder: Path, views: ViewOptions, options: EstimatorOptions) -> JointModel:
    """The saved model with this run's heads. One that has no labels now is dropped, since it would go stale."""
    changes = {name: value for name, value in vars(views).items() if name in _TUNABLE and value is not None}
    saved, _ = load_model(folder, **changes)
    for given, kept in ((views, saved.gatherer.options), (options, saved.options)):
        for name, value in vars(given).items():
            if name not in _TUNABLE and value not in (getattr(type(given), name), getattr(kept, name)):
                raise JointQeError(f"{folder} has its own {name}, {getattr(kept, name)}; drop model.{name}")
    tuned = {name: value for name, value in vars(options).items() if name in _TUNABLE}
    model = JointModel(saved.gatherer, saved.encoder, replace(saved.options, **tuned))
    model.statistics = saved.statistics
    model.estimator.load_state_dict(saved.estimator.state_dict(), strict=False)
    return model.requires_grad_(True)
