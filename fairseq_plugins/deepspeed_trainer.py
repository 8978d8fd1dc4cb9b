"""fairseq's trainer with DeepSpeed's ZeRO doing the backward pass, the clipping and the step.

fairseq keeps the data, the optimizer, the schedule, validation and the checkpoint files. A checkpoint holds
whole weights as usual; only the optimizer's state is in shards, in a folder beside it.
"""

import atexit
import os
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from fairseq import metrics
from omegaconf import DictConfig
from torch import Tensor, nn

from fairseq_plugins.deepspeed_config import complete_config, sharding_of
from fairseq_plugins.trainer import SHARDS_KEY, JointQeTrainer
from joint_qe.errors import JointQeError
from joint_qe.model.joint import JointModel
from joint_qe.store.checkpoints import read_checkpoint

try:
    import deepspeed
except ModuleNotFoundError:
    raise JointQeError("--deepspeed needs DeepSpeed; install joint-qe's deepspeed extra") from None


class Partitioned(nn.Module):
    """The part of the model that DeepSpeed may see, and so cast and partition.

    Stage 3 needs every process to call the same modules the same number of times, and an NMT model's calls
    depend on the text and the cache. So its modules stay out. Any of its weights that train are this module's
    own, and are gathered once around the whole call.
    """

    def __init__(self, model: JointModel) -> None:
        super().__init__()
        self.encoder, self.estimator, self.meeting = model.encoder, model.estimator, model.meeting
        for name, weight in model.gatherer.named_parameters():
            if weight.requires_grad:
                self.register_parameter(name.replace(".", "_"), weight)

    def forward(self, compute_loss: Callable[[], Tensor]) -> Tensor:
        return compute_loss()


class DeepSpeedTrainer(JointQeTrainer):
    def __init__(self, cfg: DictConfig, task: Any, model: Any, criterion: Any, quantizer: Any = None) -> None:
        self._config = complete_config(task.cfg.deepspeed, cfg, task.joint.runtime.precision)
        self.sharding = sharding_of(self._config, cfg.distributed_training.distributed_world_size)
        if cfg.common.cpu and torch.cuda.is_available():
            raise JointQeError("DeepSpeed takes any GPU that it sees; for the CPU, set CUDA_VISIBLE_DEVICES to nothing")
        if task.joint.runtime.precision == "fp16" and not deepspeed.get_accelerator().is_fp16_supported():
            raise JointQeError("DeepSpeed cannot train in fp16 on this device; use --precision auto (task.precision)")
        super().__init__(cfg, task, model, criterion, quantizer)
        self._save_dir = Path(cfg.checkpoint.save_dir)
        self._weights: dict[str, Tensor] = {}
        self._shards: dict[str, Any] = {}
        self._gathered_optim_state = None  # fairseq sets it only in the consolidate_optimizer that ours replaces
        if self.is_data_parallel_master:
            atexit.register(prune_shards, self._save_dir)

    @property
    def use_distributed_wrapper(self) -> bool:
        return False

    @cached_property
    def engine(self) -> Any:
        """Made late, so that a checkpoint loads, and the scalers are fitted, on whole weights."""
        os.environ.setdefault("LOCAL_RANK", str(self.cfg.distributed_training.device_id))
        if not dist.is_initialized():
            dist.init_process_group("nccl" if self.cuda else "gloo", store=dist.HashStore(), rank=0, world_size=1)
        # On a CPU, DeepSpeed would compile this for minutes, and only its inference engine uses it.
        deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
        partitioned = Partitioned(self.task.joint)
        return deepspeed.initialize(model=partitioned, optimizer=self.optimizer.optimizer, config=self._config)[0]

    def _build_optimizer(self) -> None:
        super()._build_optimizer()
        self._optimizer.state_dict = lambda: {SHARDS_KEY: self._shards}
        self._optimizer.load_state_dict = self._load_shards

    @metrics.aggregate("train")
    def _update(self, samples: list[dict[str, Any]]) -> Any:
        engine = self.engine
        self._set_seed()
        self.model.train()
        self.model.set_num_updates(self.get_num_updates())
        metrics.log_start_time("train_wall", priority=800, round=0)
        rows = torch.tensor(sum(len(sample["id"]) for sample in samples if sample), device=self.device)
        dist.all_reduce(rows)

        logs: list[dict[str, Any]] = []
        for sample in samples:
            loss, is_padding = self._forward(sample, logs)
            # DeepSpeed averages over processes, and the loss is a sum over rows.
            engine.backward(loss * (0.0 if is_padding else dist.get_world_size() / rows.item()))
        self.task.optimizer_step(engine, self.model, self.get_num_updates())

        grad_norm = torch.as_tensor(engine.get_global_grad_norm() or 0.0).float().cpu()
        if engine.fp16_enabled():
            metrics.log_scalar("loss_scale", float(engine.optimizer.loss_scale), priority=700, round=4, weight=0)
        elif not engine.was_step_applied() or not 0 <= grad_norm < torch.inf:  # DeepSpeed's -1 means NaN
            raise FloatingPointError("gradients are Nan/Inf")
        output = None
        if engine.was_step_applied():
            self.set_num_updates(self.get_num_updates() + 1)
            output = self._reduce_and_log_stats(self._gather_logs(logs), rows.item(), grad_norm)
        metrics.log_stop_time("train_wall")
        return output

    @metrics.aggregate("valid")
    def _validate(self, sample: dict[str, Any]) -> Any:
        self.model.eval()
        logs: list[dict[str, Any]] = []
        with torch.no_grad():
            self._forward(sample, logs)
        logs = self._gather_logs(logs)
        return self._reduce_and_log_stats(logs, logs[0]["nsentences"])

    def _forward(self, sample: dict[str, Any], logs: list[dict[str, Any]]) -> tuple[Tensor, bool]:
        """A process that has run out of batches repeats one, as padding, to stay in step with the others."""
        sample, is_padding = self._prepare_sample(sample)

        def compute_loss() -> Tensor:
            loss, _, log = self.criterion(self.model, sample)
            logs.append({name: value * (not is_padding) for name, value in log.items()})
            return loss

        return self.engine(compute_loss), is_padding

    def _gather_logs(self, logs: list[dict[str, Any]]) -> list[dict[str, Any]]:
        if self.data_parallel_world_size == 1:
            return logs
        # Every process must see the same training time, or --stop-time-hours would stop only some.
        logs, (seconds,) = self._aggregate_logging_outputs(logs, self._local_cumulative_training_time())
        self._cumulative_training_time = float(seconds) / self.data_parallel_world_size
        return logs

    def consolidate_optimizer(self) -> None:
        """Every process comes here before the first one writes a checkpoint."""
        if not self.cfg.checkpoint.no_save_optimizer_state:
            if self.is_data_parallel_master:
                prune_shards(self._save_dir)
            # A name of their own keeps new shards from overwriting those of a checkpoint that still stands.
            tag = [f"{self.get_num_updates()}-{uuid.uuid4().hex[:8]}"]
            dist.broadcast_object_list(tag)
            folder = str(self._save_dir / SHARDS_KEY)
            self.engine.save_checkpoint(folder, tag[0], save_latest=False, exclude_frozen_parameters=True)
            self._shards = {"tag": tag[0], "stage": self.sharding.stage, "processes": self.sharding.processes}
        for name, weight in self.model.named_parameters():
            with deepspeed.zero.GatheredParameters([weight], enabled=self.sharding.stage == 3):
                if self.is_data_parallel_master:
                    self._weights[name] = weight.detach().to("cpu", copy=True)

    def state_dict(self) -> dict[str, Any]:
        state = super().state_dict()
        state["model"].update(self._weights)
        self._weights = {}
        return state

    def load_checkpoint(self, filename: str, *args: Any, **kwargs: Any) -> Any:
        self._resumed_from = Path(filename)
        return super().load_checkpoint(filename, *args, **kwargs)

    def _load_shards(self, state: dict[str, Any], overrides: Any = None) -> None:
        folder, tag = self._resumed_from.parent / SHARDS_KEY, state[SHARDS_KEY]["tag"]
        if not (folder / tag).is_dir():
            raise JointQeError(
                f"{self._resumed_from} needs its optimizer's shards in {folder / tag}; "
                "copy them there, or keep only its weights with --reset-optimizer"
            )
        self.engine.load_checkpoint(str(folder), tag, load_module_strict=False)


def prune_shards(save_dir: Path) -> None:
    """Remove the shards that no checkpoint in the folder names."""
    named = set()
    for path in save_dir.glob("*.pt"):
        with suppress(JointQeError, KeyError):
            named.add(read_checkpoint(path)["last_optimizer_state"][SHARDS_KEY]["tag"])
    for folder in (save_dir / SHARDS_KEY).glob("[0-9]*-????????"):
        if folder.name not in named:
            shutil.rmtree(folder)
