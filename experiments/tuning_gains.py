"""The figures of docs/tuning.md: what `adapt` and `fine-tune` gain on dev rows.

.venv/bin/python experiments/tuning_gains.py data runs/tuning

The first folder holds the prepared folders mlqe-pe and mqm. A run that is stopped goes on where it was.
"""

import argparse
import time
from pathlib import Path

from scipy.stats import pearsonr

from shipped_figures import correlation, make, read_rows, scored, write_rows

T5 = "google-t5/t5-small"
T5_VIEWS = {"en-de": "--nmt", "ro-en": "--reverse-nmt"}  # T5 translates only out of English
TEXT, LABELS = ("src", "mt"), ("quality_100", "error_spans", "omission_spans")
UNSEEN_PAIR = "en-it"


def rows_of(split: Path, lang: str) -> list[dict]:
    return [row for row in read_rows(split) if row["lang"] == lang]


def document(row: dict) -> str:
    return row["id"].rpartition("/")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", default="base")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)

    def compare(lang: str, dev: list[dict], label: str, tuned: Path) -> None:
        models = {"before": args.model, "after": tuned}
        runs = (scored(model, args.output / f"{lang}-{name}.jsonl", dev) for name, model in models.items())
        figures = (f"{correlation(pearsonr, run, label):.3f}" for run in runs)
        print(f"| {lang} | {len(dev):,} | {' | '.join(figures)} |", flush=True)

    print("| Pair | Held-out rows | Before | After |\n" + "| --- " * 4 + "|")
    for lang, view in T5_VIEWS.items():
        sample = write_rows(args.output / f"{lang}.jsonl", rows_of(args.data / "mlqe-pe/train.jsonl", lang)[:300], TEXT)
        flags: list[str | Path] = ["-i", sample, "--model", args.model, "--lang", lang, view, T5, "-q"]
        adapted = make(args.output / lang, "adapt", *flags)
        compare(lang, rows_of(args.data / "mlqe-pe/valid.jsonl", lang), "da", adapted)

    rows = [row for split in ("train", "valid") for row in rows_of(args.data / f"mqm/{split}.jsonl", UNSEEN_PAIR)]
    rated = sorted(rows, key=document)[:1000]
    seen = set(map(document, rated))
    sample, start = write_rows(args.output / f"{UNSEEN_PAIR}.jsonl", rated, TEXT + LABELS), time.perf_counter()
    tuned = make(args.output / UNSEEN_PAIR, "fine-tune", sample, "--model", args.model)
    print(f"fine-tune took {time.perf_counter() - start:.0f} s for {len(rated):,} rows")
    compare(UNSEEN_PAIR, [row for row in rows if document(row) not in seen], "quality_100", tuned)


if __name__ == "__main__":
    main()
