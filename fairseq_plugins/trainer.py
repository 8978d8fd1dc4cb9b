"""fairseq's trainer, with what this task adds to it: memory advice, and checkpoints that survive a kill."""

import logging
import math
import os
import shutil
from pathlib import Path
from typing import Any

import torch
from fairseq.distributed import LegacyDistributedDataParallel
from fairseq.file_io import PathManager
from fairseq.trainer import Trainer
from omegaconf import DictConfig

from fairseq_plugins import fitting
from fairseq_plugins.building import set_defaults
from joint_qe.errors import JointQeError
from joint_qe.model.memory import Sharding, expected_bytes, explaining_memory
from joint_qe.model.saving import follow_checkpoint
from joint_qe.store.checkpoints import STATE_KEY, read_checkpoint
from joint_qe.store.shipped import names_a_model

SHARDS_KEY = "deepspeed"
"""Under DeepSpeed, a checkpoint's optimizer state is only this key, which says where the shards are."""

logger = logging.getLogger(__name__)


class JointQeTrainer(Trainer):
    sharding = Sharding()

    def __init__(self, cfg: DictConfig, task: Any, model: Any, criterion: Any, quantizer: Any = None) -> None:
        if task.joint.runtime.precision == "int8":
            _check_int8(task)
        # fp16 needs a scaled loss, which fairseq's --amp provides.
        cfg.common.amp = task.joint.runtime.precision == "fp16" and not self.sharding.stage
        # fairseq's broadcast of a checkpoint needs pickled classes, which torch refuses.
        cfg.checkpoint.load_checkpoint_on_all_dp_ranks = True
        _settle_start(cfg)
        _schedule_by_epochs(cfg, task)
        super().__init__(cfg, task, model, criterion, quantizer)
        if self.device.type == "cpu":
            # A thread that reads ahead starts OpenMP threads of its own. With more of those than cores, they all
            # sleep between operations, and waking them is slow.
            cfg.dataset.data_buffer_size = 0
        for wrapper in self.model.modules():
            if isinstance(wrapper, LegacyDistributedDataParallel):
                # It would sum gradients in the first weight's format, which for a frozen NMT model is half.
                wrapper.buffer = torch.empty(wrapper.buffer_size, device=self.device)
        # fairseq writes one checkpoint atomically, and then copies it over the others in place.
        PathManager.copy = staticmethod(_copy_atomically)
        self._has_begun = False

    def _build_optimizer(self) -> None:
        super()._build_optimizer()
        if self.cfg.common.amp:
            optimizer = self._optimizer
            optimizer._grad_scaler = torch.amp.GradScaler(self.device.type, self.cfg.common.fp16_init_scale)

            def step() -> None:
                # fairseq unscales this optimizer but steps its wrapper, so gradients would be unscaled twice.
                optimizer.scaler.step(optimizer.optimizer)
                optimizer.scaler.update()

            optimizer.step = step

    def begin_epoch(self, epoch: int) -> None:
        if not self._has_begun:
            self._has_begun = True
            dataset = self.task.dataset(self.cfg.dataset.train_subset)
            self._log_batch()
            self._log_expected_memory(int(dataset.sizes.max()), len(dataset))
            if not self.task.joint.statistics.is_fitted:
                self.get_model().to(self.device)
                with explaining_memory("a lower --token-budget (task.token_budget)"):
                    fitting.fit_scalers(self.task.joint, dataset, self.task.cfg.scaler_rows)
        super().begin_epoch(epoch)

    def train_step(self, samples: list[dict[str, Any]], raise_oom: bool = False) -> Any:
        for curves in self.task.joint.curves.values():
            curves.reset()  # a residual holds only for the weights that it was fitted to
        with explaining_memory(self._levers()):
            return self._update(samples)

    def _update(self, samples: list[dict[str, Any]]) -> Any:
        # Where a process's last batch is padding, fairseq would leave its real ones out of the row count.
        return super().train_step([sample for sample in samples if sample] or samples[:1])

    def clip_grad_norm(self, clip_norm: float) -> torch.Tensor:
        if self.cuda or self.cfg.common.amp:
            return super().clip_grad_norm(clip_norm)
        # fairseq would move the norm to any GPU that it sees, and then fail on the CPU's gradients.
        return torch.nn.utils.clip_grad_norm_(list(self.optimizer.params), clip_norm or math.inf)

    def valid_step(self, sample: dict[str, Any], raise_oom: bool = False) -> Any:
        with explaining_memory("a lower --batch-size-valid (dataset.batch_size_valid)"):
            return self._validate(sample)

    def _validate(self, sample: dict[str, Any]) -> Any:
        return super().valid_step(sample)

    def _log_oom(self, error: Exception) -> None:
        """fairseq would skip the batch, and so never learn from the longest rows."""
        raise error

    def load_checkpoint(self, filename: str, reset_optimizer: bool = False, *args: Any, **kwargs: Any) -> Any:
        if Path(filename).is_file():
            state = read_checkpoint(Path(filename))
            follow_checkpoint(self.task.joint, state["task_state"][STATE_KEY])
            set_defaults(self.task.joint, self.cfg.model)
            optimizer_state = state.get("last_optimizer_state")
            if optimizer_state and not reset_optimizer:
                shards = optimizer_state.get(SHARDS_KEY, {"stage": 0, "processes": 1})
                saved, now = ((shards["stage"], shards["processes"]), (self.sharding.stage, self.sharding.processes))
                if saved != now:
                    raise JointQeError(
                        f"{filename} was trained {_describe(*saved)}, and this run is {_describe(*now)}; "
                        "resume it as it began, or keep only its weights with --reset-optimizer"
                    )
        return super().load_checkpoint(filename, reset_optimizer, *args, **kwargs)

    def _log_batch(self) -> None:
        limits, processes = self.cfg.dataset, self.data_parallel_world_size
        size, unit = (limits.batch_size, "rows") if limits.batch_size else (limits.max_tokens, "subwords")
        batches = self.cfg.optimization.update_freq[0]
        logger.info(
            f"each update has up to {size * batches * processes} {unit}: "
            f"{batches} batch(es) of {size} on each of {processes} {self.device.type} process(es)"
        )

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
        """Those not yet pulled, the cheapest first, each as a flag and as a config key."""
        joint, sharding = self.task.joint, self.sharding
        levers = {
            "--precision bf16 (task.precision)": joint.runtime.precision == "fp32",
            "--recompute-activations (task.recompute_activations)": not self.task.cfg.recompute_activations,
            "a lower --batch-size (dataset.batch_size) with a higher --update-freq (optimization.update_freq)": True,
            f"a --token-budget (task.token_budget) under {joint.runtime.token_budget}": bool(joint.gatherer.nmt_views),
            "--deepspeed zero3-offload (task.deepspeed)": not sharding.offload_weights,
            "--nmt-mode lora (model.nmt_mode)": joint.gatherer.options.nmt_mode == "full",
        }
        return ", then ".join(lever for lever, is_left in levers.items() if is_left)


def _settle_start(cfg: DictConfig) -> None:
    """fairseq would look for a checkpoint under a model's name, and `--restore-file` would silently start afresh."""
    checkpoint = cfg.checkpoint
    if checkpoint.finetune_from_model and names_a_model(checkpoint.finetune_from_model):
        checkpoint.finetune_from_model = None  # the task has built it
    if names_a_model(checkpoint.restore_file):
        raise JointQeError(f"{checkpoint.restore_file} is a model, not a checkpoint; give it as --finetune-from-model")


def _check_int8(task: Any) -> None:
    joint, cfg = task.joint, task.cfg
    is_frozen = joint.options.encoder_lora_rank and all(view.is_frozen for view in joint.gatherer.nmt_views)
    if not is_frozen or cfg.deepspeed or cfg.recompute_activations:
        raise JointQeError(
            "int8 trains only adapters, with frozen NMT models and neither deepspeed nor recompute_activations; "
            "set model.encoder_lora_rank and drop those, or use task.precision=auto"
        )


def _schedule_by_epochs(cfg: DictConfig, task: Any) -> None:
    """A linear decay needs the number of updates. Where only epochs are given, the data's size gives it."""
    schedule, optimization = cfg.lr_scheduler, cfg.optimization
    if schedule._name != "polynomial_decay" or schedule.total_num_update:
        return
    if not (optimization.max_epoch and cfg.dataset.batch_size) or cfg.dataset.max_tokens:
        if not optimization.max_update:
            raise JointQeError("the rate's decay needs the run's length; set --max-update (optimization.max_update)")
        schedule.total_num_update = optimization.max_update
        return
    rows_an_update = cfg.dataset.batch_size * cfg.distributed_training.distributed_world_size
    batches = math.ceil(len(task.examples(cfg.dataset.train_subset)) / rows_an_update)
    schedule.total_num_update = optimization.max_epoch * math.ceil(batches / optimization.update_freq[0])
    schedule.warmup_updates = min(schedule.warmup_updates, int(schedule.total_num_update) // 4)


def _describe(stage: int, processes: int) -> str:
    return f"with ZeRO {stage} on {processes} process(es)" if stage else "without DeepSpeed"


def _copy_atomically(source: str, target: str, overwrite: bool = False) -> bool:
    shutil.copyfile(source, f"{target}.tmp")
    os.replace(f"{target}.tmp", target)
    return True
