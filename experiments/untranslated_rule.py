"""How often a copy of the source goes to review, and how often a correct string gets a finding that it should not.

.venv/bin/python experiments/untranslated_rule.py INTERFACE.jsonl.xz CLDR.jsonl.xz [--model large]

Each file's rows have lang, src and mt. Each English string is offered as its own translation, into one of the languages
that translate it. Without --model, only the rules decide.
"""

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from joint_qe import Estimate, Scorer, Segment, Unit
from joint_qe.decisions.policy import Policy
from joint_qe.rules.checker import Checker
from joint_qe.text.markup import Plain
from shipped_figures import read_rows, table

LENGTHS = {"One word": range(1, 2), "Two words": range(2, 3), "Three or more": range(3, 10**6)}


def by_rules(segments: Sequence[Segment]) -> list[Estimate]:
    checker = Checker()
    return [Policy().decided(checker(Unit(row), Estimate(src=row.src, mt=row.mt, score=0))) for row in segments]


def with_and_without_languages(segments: Sequence[Segment]) -> list[list[Estimate]]:
    return [by_rules(segments), by_rules([replace(row, lang=None) for row in segments])]


def word_count(text: str) -> int:
    return sum(any(map(str.isalpha, word)) for word in Plain.of(text).without_stand_ins.split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("interface", type=Path)
    parser.add_argument("cldr", type=Path)
    parser.add_argument("--model")
    args = parser.parse_args()

    rows = [row for row in read_rows(args.interface) if not row["lang"].startswith("en-en")]
    random.Random(0).shuffle(rows)
    copies = list({row["src"]: Segment(row["src"], row["src"], lang=row["lang"], markup=True) for row in rows}.values())
    runs = with_and_without_languages(copies)
    header = ["Copies sent to review", "Strings", "By the rules", "With no languages named"]
    if args.model:
        by_model = [row.decision == "review" for row in Scorer.load(args.model).score(copies, rules=False)]
        either = (
            [replace(e, decision="review") if m else e for e, m in zip(run, by_model, strict=True)] for run in runs
        )
        runs, header = [*runs, *either], [*header, "With the model", "With the model and no languages"]
    groups = {name: [[e for e in run if word_count(e.src) in size] for run in runs] for name, size in LENGTHS.items()}
    shares = {name: [fmean(e.decision == "review" for e in run) for run in own] for name, own in groups.items()}
    table(header, ([name, len(groups[name][0]), *(f"{share:.1%}" for share in own)] for name, own in shares.items()))

    correct = {"Names that are the same in both": [row for row in read_rows(args.cldr) if row["src"] == row["mt"]]}
    correct["People's translations"] = rows
    results = []
    for name, own in correct.items():
        runs = with_and_without_languages([Segment(row["src"], row["mt"], lang=row["lang"]) for row in own])
        results.append([name, len(own), *(f"{fmean(bool(e.findings) for e in run):.2%}" for run in runs)])
    table(["With any finding", *header[1:4]], results)


if __name__ == "__main__":
    main()
