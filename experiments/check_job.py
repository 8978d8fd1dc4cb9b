"""The figures of docs/jobs.md: planted errors in a job, and errors at a paragraph's end.

.venv/bin/python experiments/check_job.py path/to/ntrex.jsonl.xz --model base

The job and its planted errors, in experiments/job, were written by a language model for this check.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from joint_qe import Scorer
from joint_qe.training.datasets.synthetic.corpus import Line, read_multiparallel

JOB = Path(__file__).with_name("job")


def job_rows() -> list[dict[str, str]]:
    lines = (JOB / "job.tsv").read_text("utf-8").splitlines()
    return [row | {"lang": "en-de"} for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)]


def planted(scorer: Scorer) -> None:
    rows, reviewed = job_rows(), Counter[str]()
    for row, estimate in zip(rows, scorer.check(rows, glossary=JOB / "terms.csv"), strict=True):
        reviewed[row["planted"] or "correct"] += estimate.decision == "review"
    for kind, count in Counter(row["planted"] or "correct" for row in rows).items():
        print(f"{kind}: {reviewed[kind]} of {count} go to review")


def paragraphs(scorer: Scorer, lines: Sequence[Line], count: int = 5) -> None:
    """Each paragraph has 1,500 words or a few more."""
    remaining, results = iter(lines), Counter[str]()
    for _ in range(count):
        own: list[Line] = []
        while sum(len(line.texts["en"].split()) for line in own) < 1500 or len(own[-1].texts["en"]) < 60:
            own.append(next(remaining))
        src, kept = " ".join(line.texts["en"] for line in own), " ".join(line.texts["de"] for line in own[:-1])
        ends = [f" {own[-1].texts['de']}", "", f" {lines[-7].texts['de']}"]
        whole, dropped, unrelated = scorer.score([(src, kept + end) for end in ends])
        last = {"src": len(src) - len(own[-1].texts["en"]), "mt": len(kept)}
        for name, estimate, side in (("dropped", dropped, "src"), ("unrelated", unrelated, "mt")):
            results[f"{name}: scores lower"] += estimate.score < whole.score
            errors = [error for error in estimate.errors or () if error.side == side and error.severity != "minor"]
            results[f"{name}: is marked"] += any(error.end > last[side] for error in errors)
    print(f"of {count} paragraphs:", dict(results))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ntrex", type=Path)
    parser.add_argument("--model", help="default: the default model")
    args = parser.parse_args()
    planted(scorer := Scorer.load(args.model))
    paragraphs(scorer, read_multiparallel(args.ntrex))


if __name__ == "__main__":
    main()
