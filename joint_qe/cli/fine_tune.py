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
import tempfile
from collections.abc import Sequence
from pathlib import Path

from joint_qe.cli.inputs import add_reading_arguments, reading_from
from joint_qe.cli.scoring import add_model_argument, chosen_model
from joint_qe.cli.train import logging_training
from joint_qe.documents.tables.parallel import read_labelled
from joint_qe.errors import JointQeError, located
from joint_qe.plugins import load_plugin
from joint_qe.records import Estimate, Example
from joint_qe.training.datasets.prepared import write_prepared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rows", metavar="FILE", help="labelled rows: a .csv, .tsv or .jsonl file")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the model folder to write")
    parser.add_argument("overrides", nargs="*", metavar="key=value", help="changes to the config fine-tune-shipped")
    add_model_argument(parser)
    add_reading_arguments(parser.add_argument_group("input"))


def run(args: argparse.Namespace) -> None:
    from joint_qe.training.datasets.tuning import held_out_rows, tuning_rows, with_own_spans

    given = list(read_labelled(args.rows, reading_from(args, labelled=True)))
    with located(args.rows):
        examples = tuning_rows(given, args.pretokenized)
        held_out = held_out_rows(examples)
    train = load_plugin("fairseq_train", "fine-tuning")

    import shutil

    from joint_qe.model.saving import read_joint_manifest
    from joint_qe.store.folders import writing_model
    from joint_qe.training.exporting import check_not_inside

    start = chosen_model(args)
    check_not_inside(args.output, start)
    if "quality" not in read_joint_manifest(start).heads:
        raise JointQeError(f"{start} does not score from 0 to 100; tune it with joint-qe train --config fine-tune")
    with writing_model(args.output) as output, tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        before = _estimates(start, examples)
        examples = [with_own_spans(*pair) for pair in zip(examples, before, strict=True)]
        valid = [examples[row] for row in sorted(held_out)]
        data, run_folder = Path(scratch, "data"), Path(scratch, "run")
        write_prepared(data, {"train": [e for row, e in enumerate(examples) if row not in held_out], "valid": valid})
        # Through a link, since the config's parser would read a path's own brackets and dollar signs.
        with tempfile.TemporaryDirectory() as plain, logging_training():
            (link := Path(plain, "start")).symlink_to(start.resolve(), target_is_directory=True)
            train(data, "fine-tune-shipped", run_folder, [f"model.init_model={link}", *args.overrides])
        after = _estimates(run_folder / "model", valid)
        shutil.copytree(run_folder / "model", output, dirs_exist_ok=True)
    _print_gain([before[row] for row in sorted(held_out)], after, valid)


def _estimates(folder: Path, examples: Sequence[Example]) -> list[Estimate]:
    from joint_qe.scorer import Scorer

    return Scorer.load(folder).score([example.segment for example in examples], progress=sys.stderr.isatty())


def _print_gain(before: Sequence[Estimate], after: Sequence[Estimate], valid: Sequence[Example]) -> None:
    import numpy as np

    from joint_qe.evaluation.correlation import pearson

    gold = np.array([example.labels.quality_100 for example in valid])
    first, second = (float(pearson(np.array([e.score for e in run]), gold)) for run in (before, after))
    print(f"Pearson on {len(valid):,} held-out rows: {first:.3f} before, {second:.3f} after")
    if second <= first:
        print("joint-qe: the new model is no better on these rows; keep the old one, or label more", file=sys.stderr)
