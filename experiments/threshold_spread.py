"""How much the accepted share moves with the sample of labels, and whether the guarantee holds.

.venv/bin/python experiments/threshold_spread.py data/ro-en/valid.jsonl scored.jsonl

Each split fits a threshold to 500 rows, which are drawn with replacement. All the rows are then the whole population,
so a threshold's true risk is known. The baseline is a fixed-sequence search, which stops at the first test that fails.
It accepts about as much as ours. "No test" has no guarantee, and shows how much of the spread the labels alone cause.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.stats import binom

from joint_qe.decisions.threshold import fewest_accepted, lowest_safe_score

SPLITS, LABELS, CONFIDENCE = 200, 500, 0.9


def fixed_sequence(scores: np.ndarray, bad: np.ndarray, risk: float, confidence: float) -> float | None:
    order, fewest = np.argsort(-scores, kind="stable"), fewest_accepted(risk, confidence)
    counts = np.flatnonzero(np.diff(scores[order], append=-np.inf)) + 1
    counts = counts[counts >= max(fewest, min(0.15 * len(scores), 3.5 * fewest))]
    passed = np.cumprod(binom.cdf(bad[order].cumsum()[counts - 1], counts, risk) <= 1 - confidence).sum()
    return float(scores[order][counts[passed - 1] - 1]) if passed else None


def unguarded(scores: np.ndarray, bad: np.ndarray, risk: float, _confidence: float) -> float | None:
    """The lowest score at which the sample meets the risk. Its spread comes from the labels alone, with no test."""
    order = np.argsort(-scores, kind="stable")
    met = np.flatnonzero(bad[order].cumsum() <= risk * np.arange(1, len(scores) + 1))
    return float(scores[order][met[-1]]) if len(met) else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gold", type=Path, help="JSONL with da_raw; a row under 70 is bad")
    parser.add_argument("scored", type=Path, help="what joint-qe score wrote for those rows")
    args = parser.parse_args()
    ratings, scores = (
        np.array([json.loads(line)[key] for line in path.read_bytes().splitlines()])
        for path, key in ((args.gold, "da_raw"), (args.scored, "score"))
    )
    bad, samples = ratings < 70, np.random.default_rng(0).integers(len(scores), size=(SPLITS, LABELS))
    print("| Risk | Search | Median accepted | 10th to 90th percentile | Guarantee holds |\n" + "| --- " * 5 + "|")
    searches = {"Fixed sequence": fixed_sequence, "Ours": lowest_safe_score, "No test": unguarded}
    for risk in (0.1, 0.15, 0.2):
        for name, search in searches.items():
            thresholds = (search(scores[rows], bad[rows], risk, CONFIDENCE) for rows in samples)
            accepted = np.array([scores >= (np.inf if lowest is None else lowest) for lowest in thresholds])
            low, middle, high = np.percentile(accepted.mean(1), (10, 50, 90))
            holds = ((accepted & bad).sum(1) <= risk * accepted.sum(1)).mean()
            print(f"| {risk:.0%} | {name} | {middle:.0%} | {low:.0%} to {high:.0%} | {holds:.0%} |")


if __name__ == "__main__":
    main()
