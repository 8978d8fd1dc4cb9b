"""Do time and memory stay in proportion as the input grows? Runs joint-qe score on a file and on ten times it.

.venv/bin/python benchmarks/benchmark_scaling.py path/to/mlqe-pe
.venv/bin/python benchmarks/benchmark_scaling.py path/to/mlqe-pe --tiny --lines 100000
.venv/bin/python benchmarks/benchmark_scaling.py path/to/mlqe-pe --tiny --lines 10000 --xliff
"""

import argparse
import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import Path

from joint_qe.training.datasets.mlqe_pe import SPLITS, read_mlqe_pe


def write_tiny(folder: Path) -> None:
    from fairseq_plugins.diagnostics.synthetic import SIZES, write_synthetic

    write_synthetic(folder, SIZES["tiny"], rows=2)


def numbered(pairs: list[tuple[str, str]], lines: int) -> Iterator[tuple[str, str]]:
    """A number on each line keeps it from being a repeat, which would cost nothing."""
    rng = random.Random(0)
    for number in range(lines):
        src, mt = rng.choice(pairs)
        yield f"{src} {number % 1000}", f"{mt} {number % 1000}"


def write_text(folder: Path, pairs: Iterable[tuple[str, str]]) -> list[str]:
    with open(folder / "src", "w", encoding="utf-8") as src, open(folder / "mt", "w", encoding="utf-8") as mt:
        for source, translation in pairs:
            print(source, file=src)
            print(translation, file=mt)
    return ["-s", f"{folder}/src", "-t", f"{folder}/mt", "-o", f"{folder}/scores"]


def write_xliff(folder: Path, pairs: Iterable[tuple[str, str]]) -> list[str]:
    with open(folder / "job.xlf", "w", encoding="utf-8") as job:
        job.write('<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">')
        job.write('<file original="job" datatype="plaintext" source-language="en" target-language="de"><body>\n')
        for number, (src, mt) in enumerate(pairs):
            texts = f"<source>{escape(src)}</source><target>{escape(mt)}</target>"
            job.write(f'<trans-unit id="{number}">{texts}</trans-unit>\n')
        job.write("</body></file></xliff>\n")
    return ["-i", f"{folder}/job.xlf", "-o", f"{folder}/checked.xlf"]


def measure(command: list[str]) -> tuple[float, int]:
    """Seconds, with start-up, and peak bytes."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status:
        sys.exit("joint-qe score failed")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="a clone of sheffieldnlp/mlqe-pe")
    parser.add_argument("--lines", type=int, default=1000, help="the smaller input (default: %(default)s)")
    parser.add_argument("--model", default="base")
    parser.add_argument("--tiny", action="store_true", help="a one-layer model on each line's first three words")
    parser.add_argument("--xliff", action="store_true", help="read and write an XLIFF file, not two text files")
    args = parser.parse_args()

    pairs = [(e.segment.src, e.segment.mt) for split in SPLITS for e in read_mlqe_pe(args.root, "en-de", split)]
    with tempfile.TemporaryDirectory() as name:
        folder, model = Path(name), ["--model", args.model]
        if args.tiny:
            # In a process of its own, since a child's peak memory starts from its parent's.
            writer = multiprocessing.get_context("spawn").Process(target=write_tiny, args=[folder])
            writer.start()
            writer.join()
            model = ["--nmt", f"{folder}/nmt", "--passes", "1", "--batch-size", "256"]
            pairs = [(" ".join(src.split()[:3]), " ".join(mt.split()[:3])) for src, mt in pairs]
        command = [sys.executable, "-m", "joint_qe", "score", "--lang", "en-de", *model, "--no-cache", "-q"]
        print("| Lines | Seconds | Ratio | Peak GB | Ratio |\n| --- | --- | --- | --- | --- |")
        first = None
        for lines in (args.lines, 10 * args.lines):
            files = (write_xliff if args.xliff else write_text)(folder, numbered(pairs, lines))
            seconds, peak = measure(command + files)
            first = first or (seconds, peak)
            ratios = seconds / first[0], peak / first[1]
            print(f"| {lines:,} | {seconds:.0f} | {ratios[0]:.2f} | {peak / 1e9:.2f} | {ratios[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
