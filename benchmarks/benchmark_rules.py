"""What the rules add to scoring a corpus: their processor time as a share of the model's, and their memory.

.venv/bin/python benchmarks/benchmark_rules.py SOURCES TRANSLATIONS en-de --model base
"""

import argparse
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

from joint_qe import Scorer, Segment, Unit
from joint_qe.rules.checker import Checker

ROUNDS_FOR_MEMORY = (2, 20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("sources", "translations", "lang"):
        parser.add_argument(name)
    parser.add_argument("--model")
    parser.add_argument("--rows", type=int, default=300)
    args = parser.parse_args()

    sides = (Path(path).read_text("utf-8").splitlines()[: args.rows] for path in (args.sources, args.translations))
    segments = [Segment(src, mt, lang=args.lang) for src, mt in zip(*sides, strict=True)]
    scorer = Scorer.load(args.model)
    marks, checker = [time.process_time()], Checker()
    estimates = scorer.score(segments, rules=False)
    for _ in range(2):  # the first round also loads the language identifier
        marks.append(time.process_time())
        list(map(checker, map(Unit, segments), estimates))
    model, first, rules = marks[1] - marks[0], marks[2] - marks[1], time.process_time() - marks[2]
    print(f"the rules take {rules / model:.1%} of the model's time, after {first - rules:.1f} s of loading")

    for rounds in ROUNDS_FOR_MEMORY:
        tracemalloc.start()
        for number in range(rounds):  # no source comes twice
            for segment, estimate in zip(segments, estimates, strict=True):
                checker(Unit(replace(segment, src=segment.src + "!" * number)), estimate)
        print(f"peak after {rounds * len(segments):,} rows: {tracemalloc.get_traced_memory()[1] / 1e6:.2f} MB")
        tracemalloc.stop()


if __name__ == "__main__":
    main()
