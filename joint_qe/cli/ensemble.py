"""Blend trained models with a Lasso, fitted on their estimates for the valid split.

It prints each member's weight, and Pearson in 10-fold cross-validation. The folder holds
copies of its members, and scores like any other model.

examples:
  joint-qe ensemble data/ro-en runs/ro-en/model models/forest -o models/ensemble
"""

import argparse
from pathlib import Path

from joint_qe.cli.inputs import Input
from joint_qe.cli.running import run_scorer
from joint_qe.cli.scoring import add_running_arguments, running_settings
from joint_qe.errors import JointQeError
from joint_qe.heads import QUALITY_LABELS
from joint_qe.records import labelled_rows
from joint_qe.store.shipped import find_model
from joint_qe.training.datasets.prepared import read_split

_FEWEST_ROWS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder that joint-qe prepare wrote")
    parser.add_argument("members", type=Path, nargs="+", metavar="MODEL", help="joint models' or forests' folders")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the model folder to write")
    add_running_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if len(args.members) < 2:
        raise JointQeError("an ensemble needs two models or more; name another")
    args.members, output = [find_model(member) for member in args.members], args.output.resolve()
    for member in args.members:
        if output.is_relative_to(member.resolve()) or member.resolve().is_relative_to(output):
            raise JointQeError(f"{args.output} overlaps the member {member}; choose another output")
    # An empty translation scores the floor whatever the members say.
    examples = [example for example in read_split(args.data, "valid") if example.segment.mt.strip()]
    labelled = {label: rows for label, rows in labelled_rows(examples, _FEWEST_ROWS).items() if label in QUALITY_LABELS}
    if not labelled:
        raise JointQeError(f"{args.data}/valid.jsonl has under {_FEWEST_ROWS} rows with da or hter; label more rows")

    import numpy as np

    from joint_qe.research.classical.ensemble import fit_blend, opinion, save_ensemble
    from joint_qe.scorer import Scorer
    from joint_qe.store.folders import read_manifest, writing_model
    from joint_qe.store.manifest import Manifest

    for member in args.members:  # before the first one's long run
        read_manifest(member, Manifest)
    with writing_model(args.output) as folder:
        scorers = (Scorer.load(member, **running_settings(args)) for member in args.members)
        estimates = [list(run_scorer(args, scorer, Input.of(examples))) for scorer in scorers]
        blends = {
            label: fit_blend(
                np.array([[opinion(member[row], label) for member in estimates] for row in rows]),
                np.array([examples[row].labels.of(label) for row in rows]),
            )
            for label, rows in labelled.items()
        }
        save_ensemble(folder, args.members, blends)
    print("label\tmodel\tweight\tpearson")
    for label, blend in blends.items():
        for member, weight, pearson in zip(args.members, blend.weights, blend.members_pearson, strict=True):
            print(f"{label}\t{member}\t{weight:.4f}\t{pearson:.4f}")
        print(f"{label}\t{args.output}\t\t{blend.pearson:.4f}")
