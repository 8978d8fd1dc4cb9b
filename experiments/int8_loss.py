"""What int8 costs a shipped model against fp32, on dev rows. The arguments are those of shipped_figures.py.

.venv/bin/python experiments/int8_loss.py base DATA UNSEEN runs/int8
"""

from statistics import fmean

import numpy as np
from scipy.stats import pearsonr

from ship_model import sample
from shipped_figures import by_key, correlation, model_and_folders, read_rows, sampled, scored, span_figures, table

PRECISIONS = ("fp32", "int8")
MARKED_ROWS = 300


def main() -> None:
    parser = model_and_folders(__doc__)
    parser.add_argument("--rows", type=int, default=300, help="of each MLQE-PE pair")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)

    def in_each_precision(name: str, rows: list[dict]) -> list:
        return [
            scored(args.model, args.output / f"{name}-{each}.jsonl", rows, "--precision", each) for each in PRECISIONS
        ]

    rated = in_each_precision("rated", sampled(read_rows(args.data / "mlqe-pe/valid.jsonl"), args.rows))
    mqm = sample(args.data / "mqm/valid.jsonl", MARKED_ROWS, "error_spans")
    results = []
    for name, rows, marked in zip(PRECISIONS, rated, in_each_precision("marked", mqm), strict=True):
        figures = [correlation(pearsonr, own, "da") for own in by_key(rows, "lang").values()]
        results.append([name, *figures, fmean(figures), span_figures(marked)[0]])
    table(["", *by_key(rated[0], "lang"), "Mean", "Span F1"], results)

    pairs = [(exact, rough) for (_, exact), (_, rough) in zip(*rated, strict=True)]
    middle, high, most = np.percentile([abs(exact.score - rough.score) for exact, rough in pairs], (50, 95, 100))
    changed = fmean(exact.decision != rough.decision for exact, rough in pairs)
    print(f"\nscores move by {middle:.1f} (median), {high:.1f} (95%) and {most:.1f} (most)")
    print(f"{changed:.1%} of the decisions change")


if __name__ == "__main__":
    main()
