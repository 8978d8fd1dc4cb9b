"""fairseq's trainer, with what this task adds to it: memory advice, and checkpoints that survive a kill."""

import logging
import os
import shutil
from importlib import import_module
from pathlib import Path
from typing import Any

from fairseq.file_io import PathManager
from fairseq.trainer import Trainer
from omegaconf import DictConfig

from fairseq_plugins import fitting
from joint_qe.checkpoints import read_checkpoint
from joint_qe.errors import JointQeError
from joint_qe.model.memory import Sharding, expected_bytes, explaining_memory

SHARDS_KEY = "deepspeed"
"""Under DeepSpeed, a checkpoint's optimizer state is only this key, which says where the shards are."""

logger = logging.getLogger(__name__)


class JointQeTrainer(Trainer):
    sharding = Sharding()

    def __init__(self, cfg: DictConfig, task: Any, model: Any, criterion: Any, quantizer: Any = None) -> None:
        # fp16 needs a scaled loss, which fairseq's --amp provides.
        cfg.common.amp = task.joint.runtime.precision == "fp16" and not self.sharding.stage
        super().__init__(cfg, task, model, criterion, quantizer)
        # fairseq writes one checkpoint atomically, and then copies it over the others in place.
        PathManager.copy = staticmethod(_copy_atomically)
        self._has_begun = False

    def begin_epoch(self, epoch: int) -> None:
        if not self._has_begun:
            self._has_begun = True
            dataset = self.task.dataset(self.cfg.dataset.train_subset)
            self._log_expected_memory(int(dataset.sizes.max()), len(dataset))
            if not self.task.joint.statistics.is_fitted:
                self.get_model().to(self.device)
                with explaining_memory("a lower --token-budget"):
                    fitting.fit_scalers(self.task.joint, dataset, self.task.cfg.scaler_rows)
        super().begin_epoch(epoch)

    def train_step(self, samples: list[dict[str, Any]], raise_oom: bool = False) -> Any:
        with explaining_memory(self._levers()):
            return self._update(samples)

    def _update(self, samples: list[dict[str, Any]]) -> Any:
        # Where a process's last batch is padding, fairseq would leave its real ones out of the row count.
        return super().train_step([sample for sample in samples if sample] or samples[:1])

    def valid_step(self, sample: dict[str, Any], raise_oom: bool = False) -> Any:
        with explaining_memory("a lower --batch-size-valid or --token-budget"):
            return self._validate(sample)

    def _validate(self, sample: dict[str, Any]) -> Any:
        return super().valid_step(sample)

    def _log_oom(self, error: Exception) -> None:
        """fairseq would skip the batch, and so never learn from the longest rows."""
        raise error

    def load_checkpoint(self, filename: str, reset_optimizer: bool = False, *args: Any, **kwargs: Any) -> Any:
        if Path(filename).is_file():
            optimizer_state = read_checkpoint(Path(filename)).get("last_optimizer_state")
            if optimizer_state and not reset_optimizer:
                shards = optimizer_state.get(SHARDS_KEY, {"stage": 0, "processes": 1})
                saved, now = ((shards["stage"], shards["processes"]), (self.sharding.stage, self.sharding.processes))
                if saved != now:
                    raise JointQeError(
                        f"{filename} was trained {_describe(*saved)}, and this run is {_describe(*now)}; "
                        "resume it as it began, or keep only its weights with --reset-optimizer"
                    )
        return super().load_checkpoint(filename, reset_optimizer, *args, **kwargs)

    def _log_expected_memory(self, length: int, rows: int) -> None:
        limits = self.cfg.dataset
        rows = min(rows, limits.batch_size or rows, max((limits.max_tokens or rows * length) // length, 1))
        parts = expected_bytes(self.task.joint, rows, length, self.sharding)
        logger.info(
            "expected memory on each device: %.1f GB (%s), for %d rows of %d subwords in %s",
            sum(parts.values()) / 1e9,
            ", ".join(f"{name} {size / 1e9:.1f}" for name, size in parts.items()),
            rows,
            length,
            self.task.joint.runtime.precision,
        )

    def _levers(self) -> str:
        """Those not yet pulled, the cheapest first."""
        joint, sharding = self.task.joint, self.sharding
        levers = {
            "--precision bf16": joint.runtime.precision == "fp32",
            "--recompute-activations": not self.task.cfg.recompute_activations,
            "a lower --batch-size with a higher --update-freq": True,
            f"a --token-budget under {joint.runtime.token_budget}": bool(joint.gatherer.nmt_views),
            "--deepspeed zero3-offload": not sharding.offload_weights,
            "--nmt-mode lora": joint.gatherer.options.nmt_mode == "full",
        }
        return ", then ".join(lever for lever, is_left in levers.items() if is_left)


def _describe(stage: int, processes: int) -> str:
    return f"with ZeRO {stage} on {processes} process(es)" if stage else "without DeepSpeed"


def _copy_atomically(source: str, target: str, overwrite: bool = False) -> bool:
    shutil.copyfile(source, f"{target}.tmp")
    os.replace(f"{target}.tmp", target)
    return True


def _new_trainer(cls: type, cfg: DictConfig, task: Any, *args: Any, **kwargs: Any) -> Trainer:
    """fairseq has no hook for the trainer's class, so `Trainer(...)` itself picks ours, for our task alone."""
    if cls is Trainer and getattr(task.cfg, "_name", None) == "joint_qe":
        uses_deepspeed = task.cfg.deepspeed
        cls = import_module("fairseq_plugins.deepspeed_trainer").DeepSpeedTrainer if uses_deepspeed else JointQeTrainer
    return object.__new__(cls)


Trainer.__new__ = staticmethod(_new_trainer)
