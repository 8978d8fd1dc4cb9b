"""Blend trained models with a Lasso, fitted on their estimates for the valid split.

It prints each member's weight, and Pearson in 10-fold cross-validation. The folder holds
copies of its members, and scores like any other model.

examples:
  joint-qe ensemble data/ro-en runs/ro-en/model models/forest -o models/ensemble
"""

import argparse
from pathlib import Path

from joint_qe.cli.scorer_flags import add_running_arguments, running_settings
from joint_qe.store.shipped import find_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder that joint-qe prepare wrote")
    parser.add_argument("members", type=Path, nargs="+", metavar="MODEL", help="joint models' or forests' folders")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the model folder to write")
    add_running_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from joint_qe.research.blending import blend_models

    members = [find_model(member) for member in args.members]
    blends = blend_models(args.data, members, args.output, running_settings(args), args.batch_size, not args.quiet)
    print("label\tmodel\tweight\tpearson")
    for label, blend in blends.items():
        for member, weight, pearson in zip(members, blend.weights, blend.members_pearson, strict=True):
            print(f"{label}\t{member}\t{weight:.4f}\t{pearson:.4f}")
        print(f"{label}\t{args.output}\t\t{blend.pearson:.4f}")
