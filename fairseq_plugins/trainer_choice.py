"""fairseq has no hook for the trainer's class, so `Trainer(...)` itself picks ours, for our task alone."""

from typing import Any

from fairseq.trainer import Trainer
from omegaconf import DictConfig

from fairseq_plugins.trainer import JointQeTrainer


def _new_trainer(cls: type, cfg: DictConfig, task: Any, *args: Any, **kwargs: Any) -> Trainer:
    if cls is not Trainer or getattr(task.cfg, "_name", None) != "joint_qe":
        return object.__new__(cls)
    if not task.cfg.deepspeed:
        return object.__new__(JointQeTrainer)
    from fairseq_plugins.deepspeed_trainer import DeepSpeedTrainer  # DeepSpeed is an extra

    return object.__new__(DeepSpeedTrainer)


Trainer.__new__ = staticmethod(_new_trainer)
