"""Fit a shipped model to the scale of your engine's confidence. It needs a few hundred of your rows, and no labels.

Engines differ in how sure of themselves they are. This measures yours, and writes a small model
folder that has the view built in.

examples:
  joint-qe adapt -s source.en -t mt.de --lang en-de --nmt google-t5/t5-small -o models/ours
  joint-qe adapt -s source.en -t responses.jsonl --mt-format openai -o models/ours
  joint-qe score -s source.en -t mt.de --model models/ours
"""

import argparse
import sys
from itertools import islice
from pathlib import Path

from joint_qe.cli.flags import add_option
from joint_qe.cli.input_flags import add_input_arguments, document_from
from joint_qe.cli.scorer_flags import add_model_argument, add_running_arguments, chosen_model, view_settings
from joint_qe.errors import JointQeError
from joint_qe.jobs.survey import Survey
from joint_qe.options import ADDED_VIEW_OPTIONS, DEFAULT_BATCH_SIZE, RuntimeOptions, ViewOptions, pick


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the model folder to write")
    parser.add_argument("--rows", type=int, default=2000, metavar="N", help="the most to read (default: %(default)s)")
    group = parser.add_argument_group("model")
    add_model_argument(group)
    for name in ("lang", *ADDED_VIEW_OPTIONS):
        add_option(group, ViewOptions, name)
    add_running_arguments(parser, DEFAULT_BATCH_SIZE)


def run(args: argparse.Namespace) -> None:
    settings = view_settings(args)
    if not settings.keys() & {"nmt", "reverse_nmt", "logged"}:
        raise JointQeError(
            "there is nothing to adapt to; give --nmt, --reverse-nmt, --logged, --logprobs or --mt-format"
        )
    if min(args.rows, args.batch_size) < 1:
        raise JointQeError("--rows and --batch-size must be at least 1")
    survey = Survey(document_from(args))
    segments = [unit.segment for unit in islice(survey.units(), args.rows)]
    if lang := args.lang or (survey.first and survey.first.lang):
        settings["lang"] = lang

    from joint_qe.model.predictor import find_device
    from joint_qe.training.adapting import Adaptation

    adaptation = Adaptation(chosen_model(args), settings)
    adaptation.fit(segments, pick(RuntimeOptions, args), find_device(args.device), args.batch_size, not args.quiet)
    adaptation.save(args.output)
    if not args.quiet:
        print(f"adapted to {len(segments):,} rows; score with --model {args.output}", file=sys.stderr)
