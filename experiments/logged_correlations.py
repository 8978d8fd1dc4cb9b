"""Prepare every MLQE-PE pair, and print how the logged view's features correlate with DA.

.venv/bin/python experiments/logged_correlations.py path/to/mlqe-pe
"""

import argparse
import tempfile
from pathlib import Path

from scipy.stats import pearsonr

from joint_qe import Scorer
from joint_qe.training.datasets.mlqe_pe import PAIRS, SPLITS, read_mlqe_pe
from joint_qe.training.datasets.prepared import read_split, write_prepared


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="a clone of sheffieldnlp/mlqe-pe")
    root = parser.parse_args().root
    scorer = Scorer.untrained(logged=True, features="all")
    print("| Pair | Rows with all five labels | `tp`, dev | `tp`, test20 | `sent_std`, test20 |")
    print("| --- " * 5 + "|")
    for pair in PAIRS:
        with tempfile.TemporaryDirectory() as name:
            counts = write_prepared(Path(name), {split: read_mlqe_pe(root, pair, split) for split in SPLITS})
            cells = [pair, f"{sum(min(each.values()) for each in counts.values()):,}"]
            for split, features in (("valid", ["tp"]), ("test", ["tp", "sent_std"])):
                examples = read_split(Path(name), split)
                estimates = scorer.score(example.segment for example in examples)
                for feature in features:
                    values = [estimate.features[f"logged.{feature}"] for estimate in estimates]
                    cells.append(f"{pearsonr(values, [example.labels.da for example in examples]).statistic:.4f}")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
