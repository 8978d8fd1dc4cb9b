"""How many translations that are cut in half does `joint-qe filter` reject, and how many whole ones?

.venv/bin/python experiments/filter_halves.py large DATA runs/halves

DATA holds the prepared folder synthetic, whose test rows are in languages and documents kept out of training.
"""

import argparse
import random
from pathlib import Path

from shipped_figures import make, read_rows, write_rows

RULES = (("--accepted",), ("--min-score", "70"), ("--best-share", "0.5"))
FEWEST_WORDS = 6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--rows", type=int, default=200)
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)

    originals = {(row["src"], row["mt"]) for row in read_rows(args.data / "synthetic/test.jsonl")[::2]}
    long_enough = sorted((src, mt) for src, mt in originals if len(mt.split()) >= FEWEST_WORDS)
    rows = []
    for src, mt in random.Random(0).sample(long_enough, args.rows):
        half = " ".join(mt.split()[: len(mt.split()) // 2])
        rows += [{"src": src, "mt": half, "system": "half"}, {"src": src, "mt": mt, "system": "whole"}]
    given = write_rows(args.output / "rows.jsonl", rows, ("src", "mt", "system"))
    scored = make(args.output / "scored.jsonl", "score", "-i", given, "--model", args.model, "-q")

    print("| Rule | Halves rejected | Whole translations rejected |\n| --- | --- | --- |")
    for rule in RULES:
        kept = read_rows(make(args.output / f"kept{rule[0]}.jsonl", "filter", "-i", given, "--scored", scored, *rule))
        shares = (1 - sum(row["system"] == name for row in kept) / args.rows for name in ("half", "whole"))
        print(f"| `{' '.join(rule)}` | {' | '.join(f'{share:.0%}' for share in shares)} |")


if __name__ == "__main__":
    main()
