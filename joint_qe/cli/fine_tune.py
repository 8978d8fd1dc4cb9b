"""Teach a shipped model your own ratings or post-edits, and write a small model folder.

The rows are a table with src, mt and any of da (a rating on any scale, higher for better), hter,
quality_100, error_spans or pe (the post-edit). A tenth is held out, and Pearson on it is printed
for both models. It needs the train extra and fairseq.

examples:
  joint-qe fine-tune rated.csv --column da=Rating -o models/ours
  joint-qe fine-tune job.csv --column pe=Final --model base -o models/ours optimization.max_epoch=3
"""

import argparse
import sys
from pathlib import Path

from joint_qe.cli.input_flags import add_reading_arguments, reading_from
from joint_qe.cli.scorer_flags import add_model_argument, chosen_model
from joint_qe.cli.train import logging_training
from joint_qe.documents.opening import read_labelled


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rows", metavar="FILE", help="labelled rows: a .csv, .tsv or .jsonl file")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the model folder to write")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="changes to the config fine-tune-shipped")
    add_model_argument(parser)
    add_reading_arguments(parser.add_argument_group("input"))


def run(args: argparse.Namespace) -> None:
    from joint_qe.training.fine_tuning import fine_tune

    rows = list(read_labelled(args.rows, reading_from(args, labelled=True)))
    gain = fine_tune(
        rows, args.rows, args.pretokenized, chosen_model(args), args.output, args.overrides, logging_training
    )
    print(f"Pearson on {gain.rows:,} held-out rows: {gain.before:.3f} before, {gain.after:.3f} after")
    if gain.after <= gain.before:
        print("joint-qe: the new model is no better on these rows; keep the old one, or label more", file=sys.stderr)
