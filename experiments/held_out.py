"""Whether a model catches errors in the languages, and of the kind, that its training kept out.

.venv/bin/python experiments/held_out.py runs/small-main/model DATA runs/held-out

DATA holds the prepared folders pairs and synthetic, whose test splits are read. A row counts as caught if it scores
under the threshold that 8% of the right translations in the other languages fall under.
"""

import argparse
from pathlib import Path

import numpy as np

from shipped_figures import Scored, read_rows, scored, table

LANGUAGES, KIND = {"bn", "da", "el", "hu", "vi"}, "unit"
FALSE_ALARMS = 0.08


def scores_of(rows: Scored, right: bool) -> np.ndarray:
    return np.array([estimate.score for row, estimate in rows if (row["system"] == "original") == right])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    for name in ("data", "output"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)

    pairs, sentences = (
        scored(args.model, args.output / f"{name}.jsonl", read_rows(args.data / name / "test.jsonl"), "--no-rules")
        for name in ("pairs", "synthetic")
    )
    learnt = [pair for pair in pairs if LANGUAGES.isdisjoint(pair[0]["lang"].split("-"))]
    of_kind = {row["id"] for row, _ in pairs if row["system"] == KIND}
    groups = {
        "Minimal pairs in the other languages": learnt,
        "In the five languages": [pair for pair in pairs if LANGUAGES.intersection(pair[0]["lang"].split("-"))],
        f"Of the kind `{KIND}`": [pair for pair in pairs if pair[0]["id"] in of_kind],
        "Spoiled sentences in the five languages": sentences,
    }
    threshold = np.quantile(scores_of(learnt, right=True), FALSE_ALARMS)
    print(f"threshold {threshold:.1f}")
    lines = (
        [name, len(own), *(f"{(scores_of(own, right) < threshold).mean():.1%}" for right in (True, False))]
        for name, own in groups.items()
    )
    table(["", "Rows", "Right, caught", "Wrong, caught"], lines)


if __name__ == "__main__":
    main()
