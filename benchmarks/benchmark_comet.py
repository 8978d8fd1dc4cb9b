"""Time a shipped model against COMET's own `predict`, on the same cores and MLQE-PE sentences.

python3 -m venv comet && comet/bin/pip install unbabel-comet 'setuptools<81'
.venv/bin/python benchmarks/benchmark_comet.py path/to/mlqe-pe comet/bin/python --quick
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
from typing import Any

from joint_qe.options import DEFAULT_BATCH_SIZE
from joint_qe.store.shipped import find_model
from joint_qe.training.datasets.mlqe_pe import PAIRS, read_mlqe_pe
from speed.peak import describe_cores
from speed.timing import new_process

COMET_BATCH_SIZES = (4, 8, 16, 32)
Pairs = Sequence[tuple[str, str]]


class Peer:
    """A tool in a process of its own."""

    def __init__(self, python: str, *arguments: str) -> None:
        command = [python, str(Path(__file__).parent / "speed/peer.py"), *arguments]
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self._process: Any = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log, text=True
        )

    def seconds(self, pairs: Pairs, batch_size: int) -> float:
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


def cold_start(command: Sequence[str], pairs: Pairs) -> tuple[float, float]:
    start, peer = time.perf_counter(), Peer(*command)
    peer.seconds(pairs[:1], 1)
    return time.perf_counter() - start, peer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="a clone of sheffieldnlp/mlqe-pe")
    parser.add_argument("comet_python", help="the interpreter of an environment that has unbabel-comet")
    parser.add_argument("--model", default="large")
    parser.add_argument("--quick", action="store_true", help="98 sentences, not 490")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    generator, count = random.Random(0), 14 if args.quick else 70
    samples = (generator.sample(list(read_mlqe_pe(args.root, lang, "valid")), count) for lang in PAIRS[:7])
    pairs = [(each.segment.src, each.segment.mt) for sample in samples for each in sample]
    generator.shuffle(pairs)
    encoder = json.loads((find_model(args.model) / "joint_qe.json").read_text())["encoder"]["repo"]
    with new_process() as process:  # this one stays small: its children's peak memory starts from its own
        cores, fastest_ms = process.submit(describe_cores, encoder, pairs).result()
    print(f"{cores}; {len(pairs)} sentences, medians of {args.rounds} rounds\n", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        checkpoint = f"{scratch}/checkpoints/model.ckpt"
        Peer(args.comet_python, "write-comet", checkpoint, encoder).close()
        commands = [(args.comet_python, "COMET", checkpoint, name) for name in fastest_ms if name != "int8"]
        commands += [(sys.executable, "joint-qe", args.model, name) for name in fastest_ms]
        peers, sizes = {}, {}
        for command in commands:
            peer = peers[command] = Peer(*command)
            peer.seconds(pairs[:2], 2)
            trials = {size: peer.seconds(pairs[:48], size) for size in COMET_BATCH_SIZES if "COMET" in command}
            sizes[command] = min(trials, key=trials.__getitem__, default=DEFAULT_BATCH_SIZE)
        # The rounds interleave, so that a slow spell of the machine falls on every tool.
        rounds = [[peers[each].seconds(pairs, sizes[each]) for each in commands] for _ in range(args.rounds)]
        for peer in peers.values():
            peer.close()

        print("| Run | Batch | ms a pair | Range | Share of the matrix peak | Speed-up |\n" + "| --- " * 6 + "|")
        times = [[1000 * seconds / len(pairs) for seconds in own] for own in zip(*rounds, strict=True)]
        for command, ms in zip(commands, times, strict=True):
            _, tool, _, precision = command
            print(
                f"| {tool}, {precision} | {sizes[command]} | {median(ms):.1f} | {min(ms):.1f}-{max(ms):.1f} "
                f"| {fastest_ms[precision] / median(ms):.0%} | {median(times[0]) / median(ms):.2f} |",
                flush=True,
            )
        print("\n| One pair, from a cold process | Seconds | Peak GB |\n| --- | --- | --- |")
        ends = commands[0], commands[-1]
        starts = [[cold_start(command, pairs) for command in ends] for _ in range(args.rounds)]
        for command, own in zip(ends, zip(*starts, strict=True), strict=True):
            seconds, peak = map(median, zip(*own, strict=True))
            print(f"| {command[1]}, {command[3]} | {seconds:.1f} | {peak:.2f} |")


if __name__ == "__main__":
    main()
