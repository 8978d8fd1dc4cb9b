"""Trains a few updates in processes of its own, and reports their memory and speed."""

import gc
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from fairseq_plugins.configuring import resolve_config
from fairseq_plugins.launch import run_trainer
from fairseq_plugins.task import JointQeTask
from joint_qe.errors import JointQeError

UPDATES = 3


@dataclass(frozen=True)
class Measurement:
    """The first process's figures.

    Attributes:
        peak_bytes: The most that torch allocated on a GPU, or on a CPU the process's resident size.
        state_bytes: Every tensor alive between the last backward pass and its step, less the frozen weights:
            trainable weights, gradients, optimizer state, and any buffers for communication.
        stage: The ZeRO stage that made the steps, or 0 without DeepSpeed.
    """

    peak_bytes: int
    state_bytes: int
    seconds_an_update: float
    stage: int


def measure(folder: Path, processes: int, overrides: Sequence[str], on_cpu: bool = False) -> Measurement:
    """Train on what `write_synthetic` put in `folder`."""
    report = folder / "measurement.json"
    report.unlink(missing_ok=True)
    launcher = [
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        f"--nproc-per-node={processes}",
    ]
    command = [sys.executable, *(launcher if processes > 1 else []), "-m", __name__, str(folder), *overrides]
    environment = {**os.environ, **({"CUDA_VISIBLE_DEVICES": ""} if on_cpu else {})}
    run = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
    if run.returncode:
        errors = [line for line in run.stderr.splitlines() if "Error" in line and "ChildFailed" not in line]
        raise JointQeError(errors[-1] if errors else f"the process ended with status {run.returncode}")
    return Measurement(**json.loads(report.read_text()))


def _storages(tensors: Any) -> dict[int, int]:
    plain = (tensor for tensor in tensors if type(tensor) in (torch.Tensor, torch.nn.Parameter))
    return {tensor.untyped_storage().data_ptr(): tensor.untyped_storage().nbytes() for tensor in plain}


def _state_bytes(model: torch.nn.Module) -> int:
    gc.collect()
    # A gradient has no Python object until it is asked for.
    gradients = [weight.grad for weight in model.parameters()]
    frozen = [w for w in model.parameters() if not w.requires_grad]
    left_out = _storages([*frozen, *(getattr(w, "ds_tensor", None) for w in frozen), *model.buffers()])
    return sum(size for address, size in _storages([*gc.get_objects(), *gradients]).items() if address not in left_out)


def _main(folder: Path, overrides: Sequence[str]) -> None:
    settings = [
        f"model.encoder={folder / 'encoder'}",
        f"model.nmt={folder / 'nmt'}",
        "model.features=tp,softmax_ent,sent_std,d_tp,d_var,d_combo",
        "task.no_cache=true",
        "task.scaler_rows=4",
        f"optimization.max_update={UPDATES}",
        f"distributed_training.distributed_world_size={os.environ.get('WORLD_SIZE', 1)}",
        "lr_scheduler.warmup_updates=1",
        "checkpoint.no_save=true",
        "dataset.disable_validation=true",
    ]
    cfg = resolve_config(folder / "data", "base", folder / "run", [*settings, *overrides])
    on_gpu = torch.cuda.is_available()
    step, times, state, peaks, stages = JointQeTask.optimizer_step, [], [], [], []

    def measured_step(task: JointQeTask, optimizer: Any, model: Any, update_num: int) -> None:
        if on_gpu:
            torch.cuda.synchronize()
        times.append(time.perf_counter())
        if update_num == UPDATES - 1:
            state.append(_state_bytes(model))
        step(task, optimizer, model, update_num)
        stages.append(int(getattr(optimizer, "zero_optimization_stage", int)()))
        peaks.append(torch.cuda.max_memory_allocated() if on_gpu else 0)  # fairseq resets it after each update

    JointQeTask.optimizer_step = measured_step
    run_trainer(cfg)
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    if int(os.environ.get("RANK", 0)) == 0:
        peak = max(peaks) if on_gpu else resident
        measurement = Measurement(peak, state[-1], times[-1] - times[-2], stages[-1])
        (folder / "measurement.json").write_text(json.dumps(asdict(measurement)))


if __name__ == "__main__":
    _main(Path(sys.argv[1]), sys.argv[2:])
