"""Is this checkout slower than another, such as the last release? Times training and scoring with the ro-en config.

.venv/bin/python benchmarks/compare_checkouts.py ../released data/ro-en

Each checkout needs its own .venv, which its scripts/setup.sh makes. The two take turns, an update or a chunk of rows
at a time, so that a machine whose speed drifts treats them alike.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import count, islice
from pathlib import Path
from typing import Any

_WARM_UP_UPDATES = 3
_CHUNK = 64
_MARK = "turn "


class Turns:
    """A worker's side: report the time since the turn began, and wait for the next."""

    def __init__(self) -> None:
        self._start = time.perf_counter()
        self.end("starting")

    def end(self, job: str) -> None:
        print(_MARK + json.dumps([job, time.perf_counter() - self._start]), file=sys.__stdout__, flush=True)
        sys.stdin.readline()
        self._start = time.perf_counter()


def work(data: Path, run: Path, updates: int, rows: int) -> None:
    """It uses only what every release has."""
    turns = Turns()
    from fairseq_plugins.task import JointQeTask
    from joint_qe import Scorer
    from joint_qe.cli import main

    step, numbers = JointQeTask.optimizer_step, count(1)

    def timed_step(*args: Any, **kwargs: Any) -> None:
        step(*args, **kwargs)
        turns.end("training" if next(numbers) > _WARM_UP_UPDATES else "starting")

    JointQeTask.optimizer_step = timed_step
    settings = [f"optimization.max_update={updates}", "task.no_cache=true", "checkpoint.no_save_optimizer_state=true"]
    if main(["train", str(data), "--config", "ro-en", "-o", str(run), *settings, "dataset.valid_subset=few"]):
        sys.exit(1)
    turns.end("validating, exporting and refitting")
    scorer = Scorer.load(run / "model", cache=False)
    turns.end("loading")
    with open(data / "valid.jsonl", encoding="utf-8") as lines:
        pairs = [(row["src"], row["mt"]) for row in map(json.loads, islice(lines, rows))]
    for start in range(0, len(pairs), _CHUNK):
        scorer.score(pairs[start : start + _CHUNK])
        turns.end("scoring")


def with_few_valid_rows(data: Path, folder: Path) -> Path:
    from joint_qe.training.datasets.prepared import read_split, write_prepared

    splits = {split: read_split(data, split) for split in ("train", "valid")}
    write_prepared(folder, splits | {"few": splits["valid"][:_CHUNK]})
    return folder


def take_turn(worker: Any) -> tuple[str, float] | None:
    """None once the worker has ended."""
    line = next((line for line in worker.stdout if line.startswith(_MARK)), None)
    return None if line is None else json.loads(line.removeprefix(_MARK))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", type=Path, help="the checkout to compare with")
    parser.add_argument("data", type=Path, help="the prepared ro-en folder")
    parser.add_argument("--updates", type=int, default=40)
    parser.add_argument("--rows", type=int, default=512, help="to score")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.worker:
        return work(args.data, args.other, args.updates, args.rows)

    seconds: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        data, workers = with_few_valid_rows(args.data, scratch / "data"), []
        for side, checkout in enumerate((args.other, Path(__file__).parents[1])):
            command = [checkout / ".venv/bin/python", __file__, "--worker", scratch / str(side), data]
            command += [f"--updates={args.updates}", f"--rows={args.rows}"]
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
            workers.append(stack.enter_context(subprocess.Popen(command, **pipes)))
            take_turn(workers[-1])
        for side in (side for _ in count() for side in (0, 1)):
            print(file=workers[side].stdin)
            if (turn := take_turn(workers[side])) is None:
                break
            seconds[turn[0]][side] += turn[1]
    if any(worker.returncode for worker in workers):
        sys.exit("a checkout failed; see its output above")
    print("| Job | The other, in seconds | This one | Ratio |\n| --- | --- | --- | --- |")
    for job, (other, ours) in seconds.items():
        print(f"| {job} | {other:.1f} | {ours:.1f} | {ours / other:.2f} |")


if __name__ == "__main__":
    main()
