"""Time shipped models against COMET's own `predict`, on the same cores and MLQE-PE sentences.

python3 -m venv comet && comet/bin/pip install unbabel-comet 'setuptools<81'
.venv/bin/python benchmarks/benchmark_comet.py path/to/mlqe-pe comet/bin/python --quick

COMET runs a model of CometKiwi's shape whose estimator has random weights, at the fastest of four batch sizes. joint-qe
has its default batches. The share of the matrix peak is the time that a run's products would take at the cores'
measured speed in that format, over the time that the run took.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from joint_qe.store.shipped import find_model, newest_by_size
from joint_qe.training.datasets.mlqe_pe import PAIRS, read_mlqe_pe
from speed.peak import describe_cores, operations_a_pair
from speed.timing import new_process

COMET_ENCODER, COMET_BATCH_SIZES = "FacebookAI/xlm-roberta-large", (4, 8, 16, 32)
Pairs = Sequence[tuple[str, str]]


class Peer:
    """A tool in a process of its own."""

    def __init__(self, python: str, *arguments: str) -> None:
        command = [python, str(Path(__file__).parent / "speed/peer.py"), *arguments]
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self._process: Any = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log, text=True
        )

    def seconds(self, pairs: Pairs, batch_size: int | None) -> float:
        print(json.dumps({"pairs": pairs, "batch_size": batch_size}), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            self.close()
        return float(answer)

    def close(self) -> float:
        """Its peak memory in GB."""
        self._process.stdin.close()
        _, status, usage = os.wait4(self._process.pid, 0)
        if status:
            self._log.seek(0)
            sys.exit(self._log.read())
        return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


class Run(NamedTuple):
    """`command` is a `Peer`'s, and `fastest_ms` is what a pair's matrix products take at the peak."""

    name: str
    command: tuple[str, ...]
    fastest_ms: float


def shape_of(model: str) -> tuple[str, int | None]:
    manifest = json.loads((find_model(model) / "joint_qe.json").read_text())
    return manifest["encoder"]["repo"], manifest["estimator_options"].get("encoder_layers")


def print_speeds(runs: Sequence[Run], pairs: Pairs, rounds: int) -> None:
    """The first run is the baseline."""
    peers, sizes = [Peer(*run.command) for run in runs], []
    for run, peer in zip(runs, peers, strict=True):
        peer.seconds(pairs[:2], 2)
        trials = {size: peer.seconds(pairs[:48], size) for size in COMET_BATCH_SIZES if "COMET" in run.command}
        sizes.append(min(trials, key=trials.__getitem__, default=None))
    # The rounds interleave, so that a slow spell of the machine falls on every tool.
    seconds = [[peer.seconds(pairs, size) for peer, size in zip(peers, sizes, strict=True)] for _ in range(rounds)]
    for peer in peers:
        peer.close()

    print("| Run | Batch | ms a pair | Range | Share of the matrix peak | Speed-up |\n" + "| --- " * 6 + "|")
    times = [[1000 * each / len(pairs) for each in own] for own in zip(*seconds, strict=True)]
    for run, size, ms in zip(runs, sizes, times, strict=True):
        print(
            f"| {run.name} | {size or ''} | {median(ms):.1f} | {min(ms):.1f}-{max(ms):.1f} "
            f"| {run.fastest_ms / median(ms):.0%} | {median(times[0]) / median(ms):.2f} |",
            flush=True,
        )


def cold_start(run: Run, pairs: Pairs) -> tuple[float, float]:
    start, peer = time.perf_counter(), Peer(*run.command)
    peer.seconds(pairs[:1], 1)
    return time.perf_counter() - start, peer.close()


def print_cold_starts(runs: Sequence[Run], pairs: Pairs, rounds: int) -> None:
    print("\n| One pair, from a cold process | Seconds | Peak GB |\n| --- | --- | --- |")
    starts = [[cold_start(run, pairs) for run in runs] for _ in range(rounds)]
    for run, own in zip(runs, zip(*starts, strict=True), strict=True):
        seconds, peak = map(median, zip(*own, strict=True))
        print(f"| {run.name} | {seconds:.1f} | {peak:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="a clone of sheffieldnlp/mlqe-pe")
    parser.add_argument("comet_python", help="the interpreter of an environment that has unbabel-comet")
    parser.add_argument("--model", nargs="+", default=list(newest_by_size()), help="(default: each shipped size)")
    parser.add_argument("--quick", action="store_true", help="98 sentences, not 490")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    generator, count = random.Random(0), 14 if args.quick else 70
    samples = (generator.sample(list(read_mlqe_pe(args.root, lang, "valid")), count) for lang in PAIRS[:7])
    pairs = [(each.segment.src, each.segment.mt) for sample in samples for each in sample]
    generator.shuffle(pairs)
    shapes = {"COMET": (COMET_ENCODER, None)} | {model: shape_of(model) for model in args.model}
    with new_process() as process:  # this one stays small: its children's peak memory starts from its own
        cores, peaks = process.submit(describe_cores).result()
        operations = {
            name: process.submit(operations_a_pair, encoder, layers, pairs).result()
            for name, (encoder, layers) in shapes.items()
        }
    print(f"{cores}; {len(pairs)} sentences, medians of {args.rounds} rounds\n", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        checkpoint = f"{scratch}/checkpoints/model.ckpt"
        Peer(args.comet_python, "write-comet", checkpoint, COMET_ENCODER).close()
        tools = {model: (sys.executable, "joint-qe", model) for model in args.model}
        runs = [
            Run(f"{name}, {precision}", (*tool, precision), 1000 * operations[name] / peak)
            for name, tool in ({"COMET": (args.comet_python, "COMET", checkpoint)} | tools).items()
            for precision, peak in peaks.items()
            if (name, precision) != ("COMET", "int8")
        ]
        print_speeds(runs, pairs, args.rounds)
        print_cold_starts([runs[0], *(run for run in runs if "int8" in run.command)], pairs, args.rounds)


if __name__ == "__main__":
    main()
