"""The joint model as a fairseq architecture."""

from dataclasses import dataclass
from typing import Any, Optional, Self

from fairseq.dataclass import FairseqDataclass
from fairseq.models import BaseFairseqModel, register_model
from torch import Tensor

from joint_qe.model.collator import Batch
from joint_qe.model.joint import JointModel, Output
from joint_qe.model.losses import translation_loss
from joint_qe.options import DefaultsOptions, EstimatorOptions, ViewOptions, option
from joint_qe.store.checkpoints import STATE_KEY
from joint_qe.store.migrations import migrate_weights


@dataclass
class JointQeModelConfig(FairseqDataclass, ViewOptions, EstimatorOptions, DefaultsOptions):
    init_model: Optional[str] = option(
        None, "a model's folder or shipped name to fine-tune; it brings its views and its shape"
    )


@register_model("joint_qe", dataclass=JointQeModelConfig)
class JointQeModel(BaseFairseqModel):
    def __init__(self, joint: JointModel) -> None:
        super().__init__()
        self.joint_qe = joint

    @classmethod
    def build_model(cls, cfg: JointQeModelConfig, task: Any) -> "JointQeModel":
        return cls(task.build_joint_model(cfg))

    def forward(self, batch: Batch, post_edits: Batch | None = None) -> tuple[Output, Tensor | None]:
        """The output, and on request the translation loss: data-parallel wrappers allow one call a step."""
        output = self.joint_qe(batch)
        return output, None if post_edits is None else translation_loss(self.joint_qe, post_edits)

    def _apply(self, *args: Any, **kwargs: Any) -> Self:
        """fairseq-validate builds the task as the checkpoint trained, and only then moves the model to its device."""
        joint = self.joint_qe
        before = joint.statistics.is_fitted.device
        super()._apply(*args, **kwargs)
        after = joint.statistics.is_fitted.device
        if before != after and after.type != joint.device.type:
            joint.prepare(joint.runtime_options, after)
        return self

    def upgrade_state_dict(self, state_dict: dict[str, Tensor]) -> None:
        migrate_weights(state_dict, len(self.joint_qe.gatherer.columns), prefix=f"{STATE_KEY}.")

    def set_num_updates(self, num_updates: int) -> None:
        for view in self.joint_qe.gatherer.nmt_views:
            view.update = num_updates
