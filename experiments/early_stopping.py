"""What `--pass-tolerance` saves and costs, with t5-small as the reverse view on MLQE-PE's Romanian-English dev set.

.venv/bin/python experiments/early_stopping.py path/to/mlqe-pe --rows 100
"""

import argparse
import time
from pathlib import Path

import numpy as np

from joint_qe import Scorer
from joint_qe.training.datasets.mlqe_pe import read_mlqe_pe

RUNS: dict[str, dict] = {
    "30 passes": {},
    "`--pass-tolerance 0.02`": {"pass_tolerance": 0.02},
    "`--pass-tolerance 0.05`": {"pass_tolerance": 0.05},
    "`--passes 4`": {"passes": 4},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="a clone of sheffieldnlp/mlqe-pe")
    parser.add_argument("--rows", type=int, default=100)
    args = parser.parse_args()
    segments = [each.segment for each in read_mlqe_pe(args.root, "ro-en", "valid")][: args.rows]

    print("| Run | Speed-up | Mean change in `d_tp` | Largest change |\n| --- | --- | --- | --- |")
    results = []
    for name, options in RUNS.items():
        scorer = Scorer.untrained("ro-en", reverse_nmt="google-t5/t5-small", cache=False, **options)
        scorer.score(segments[:1])
        start = time.perf_counter()
        results.append((np.array([each.score for each in scorer.score(segments)]), time.perf_counter() - start))
        (full, full_seconds), (scores, seconds) = results[0], results[-1]
        changes = abs(scores - full)
        print(f"| {name} | {full_seconds / seconds:.1f} | {changes.mean():.3f} | {changes.max():.3f} |", flush=True)


if __name__ == "__main__":
    main()
