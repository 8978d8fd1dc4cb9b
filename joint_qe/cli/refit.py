"""Correct a joint model's DA and HTER by its own features, on the valid split. It takes one scoring run.

It prints Pearson before, and after in 10-fold cross-validation.

examples:
  joint-qe refit data/ro-en runs/ro-en/model -o models/refitted
"""

import argparse
from pathlib import Path

from joint_qe.cli.scorer_flags import add_running_arguments
from joint_qe.errors import JointQeError
from joint_qe.options import RuntimeOptions, pick
from joint_qe.records import output_of
from joint_qe.store.shipped import find_model
from joint_qe.training.datasets.prepared import read_split


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder that joint-qe prepare wrote")
    parser.add_argument("model", type=Path, metavar="MODEL", help="a joint model's folder")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the folder to write, or MODEL")
    add_running_arguments(parser)


def run(args: argparse.Namespace) -> None:
    args.model = find_model(args.model)
    examples, runtime = read_split(args.data, "valid"), pick(RuntimeOptions, args)

    import numpy as np

    from joint_qe.evaluation.correlation import pearson
    from joint_qe.model.residual import FEWEST_ROWS
    from joint_qe.training.refitting import cross_refitted, save_refitted, unrefitted_estimates, usable_rows

    before = unrefitted_estimates(args.model, examples, runtime, args.device, args.batch_size, not args.quiet)
    if not (usable := usable_rows(before, examples)):
        raise JointQeError(
            f"{args.data}/valid.jsonl has under {FEWEST_ROWS} rows with a da or hter that {args.model} estimates; "
            "label more rows"
        )
    save_refitted(args.model, before, examples, args.output)
    after = cross_refitted(before, examples)
    print("label\tbefore\tafter")
    for head, rows in usable.items():
        gold = np.array([examples[row].labels.of(head) for row in rows])
        figures = (pearson(np.array([output_of(run[row], head) for row in rows]), gold) for run in (before, after))
        print(head, *(f"{figure:.4f}" for figure in figures), sep="\t")
