"""Times a job's entries in turn, each in a process of its own so that its peak memory is its own."""

import logging
import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from speed.jobs import Entry, Job

_loaded: dict[str, Any] = {}


@dataclass
class Timing:
    """`mean_result` shows whether two contenders computed the same thing."""

    entry: Entry
    batch_size: int = 0
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    mean_result: float = 0.0


def new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _quieten)


def time_job(job: Job, folder: Path, device: str, pairs: Sequence[tuple[str, str]], rounds: int) -> list[Timing]:
    """The rounds interleave, so that a slow spell of the machine falls on every entry."""
    timings = [Timing(entry) for entry in job.entries]
    with ExitStack() as stack:
        processes = [stack.enter_context(new_process()) for _ in timings]
        for timing, process in zip(timings, processes, strict=True):
            timing.batch_size = timing.entry.batch_sizes[0]
            if len(timing.entry.batch_sizes) > 1:
                with new_process() as trial:  # apart, or the largest batch would set the peak memory
                    trial.submit(_load, timing.entry, folder, device, job.model, pairs[:1]).result()
                    seconds = {size: trial.submit(_time, pairs, size).result()[0] for size in timing.entry.batch_sizes}
                timing.batch_size = min(seconds, key=seconds.__getitem__)
            process.submit(_load, timing.entry, folder, device, job.model, pairs[:1]).result()
        for _ in range(rounds):
            for timing, process in zip(timings, processes, strict=True):
                taken, timing.peak_bytes, timing.mean_result = process.submit(_time, pairs, timing.batch_size).result()
                timing.seconds.append(taken)
    return timings


def _quieten() -> None:
    os.environ.update(TRANSFORMERS_VERBOSITY="error", HF_HUB_DISABLE_PROGRESS_BARS="1", TOKENIZERS_PARALLELISM="false")
    logging.disable(logging.INFO)
    # fairseq imports DeepSpeed if it can, which would add to the baselines' memory.
    sys.modules["deepspeed"] = None  # type: ignore[assignment]


def _load(entry: Entry, folder: Path, device: str, model: str, warm_up: Sequence[tuple[str, str]]) -> None:
    from speed import contenders

    _loaded.update(device=device, run=getattr(contenders, entry.contender)(folder, device, model, **entry.options))
    _loaded["run"](warm_up, entry.batch_sizes[-1])


def _time(pairs: Sequence[tuple[str, str]], batch_size: int) -> tuple[float, int, float]:
    import torch

    start = time.perf_counter()
    results = _loaded["run"](pairs, batch_size)  # Python numbers, so a GPU has finished
    seconds = time.perf_counter() - start
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    peak = resident if _loaded["device"] == "cpu" else torch.cuda.max_memory_allocated(_loaded["device"])
    return seconds, peak, sum(results) / len(results)
