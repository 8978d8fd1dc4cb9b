"""Fit a score on your labels' scale, an interval and an accept-or-review decision to a scorer.

Give a few hundred labelled rows that are like those you will score, and that the model did not train on.

examples:
  joint-qe calibrate data/ro-en/valid.jsonl --model runs/ro-en/model -o ro-en.json
  joint-qe calibrate labelled.jsonl --label hter --cutoff 0.2 --risk 0.05 -o ours.json
  joint-qe calibrate reviewed.jsonl --scored scored.jsonl --label major_error -o ours.json
  joint-qe score -i job.csv --model runs/ro-en/model --calibration ro-en.json -o decided.csv
"""

import argparse
import sys
from dataclasses import replace

from joint_qe.cli.inputs import Input, add_reading_arguments, model_files, reading_from
from joint_qe.cli.scoring import add_option, add_scorer_arguments
from joint_qe.cli.stored import add_scored_argument, estimates_of, refuse_scorer, signature_of, with_stored
from joint_qe.documents.tables.parallel import read_labelled
from joint_qe.errors import JointQeError, located
from joint_qe.files.outputs import check_outputs, writing_file
from joint_qe.jobs.processes import is_writer, join_processes
from joint_qe.options import CALIBRATION_LABELS, CalibrationOptions, pick


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="labelled rows: a prepared split, or what prepare reads")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the JSON file to write")
    group = parser.add_argument_group("guarantee")
    add_option(group, CalibrationOptions, "label", shown_default="the first of these that the rows have")
    for name in ("cutoff", "risk", "confidence", "coverage"):
        add_option(group, CalibrationOptions, name)
    add_reading_arguments(parser.add_argument_group("input"))
    add_scored_argument(parser)
    add_scorer_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from joint_qe.decisions.calibration import Calibration, settled
    from joint_qe.decisions.planning import risk_table

    check_outputs([args.output], [args.gold, args.scored, *model_files(args)])
    options = pick(CalibrationOptions, args)
    examples = list(read_labelled(args.gold, reading_from(args, labelled=True)))
    if args.scored:
        refuse_scorer(args)
        examples = list(with_stored(examples, args.scored))
    wanted = [args.label] if args.label else CALIBRATION_LABELS
    label = next((name for name in wanted if any(getattr(e.labels, name) is not None for e in examples)), None)
    if label is None:
        raise JointQeError(f"{args.gold} has no {' or '.join(wanted)}; name your column, as in --column da=Rating")
    examples = [example for example in examples if getattr(example.labels, label) is not None]
    labels = [getattr(example.labels, label) for example in examples]
    with located(args.gold):
        options = settled(replace(options, label=label), labels)

    join_processes(args)
    with writing_file(args.output) as stream:
        estimates = list(estimates_of(args, Input.of(examples)))
        fitted = Calibration.fit(estimates, labels, options, signature_of(estimates[0], args.scored))
        stream.write(fitted.to_json())
    if fitted.threshold is None:
        decision = (
            f"every segment will go to review: these rows are too few, or the scorer too weak, to show that "
            f"{fitted.guarantee}; label more rows, or raise --risk"
        )
    else:
        decision = f"accepts scores from {fitted.threshold:.3f}, as {fitted.accepted:,} of these rows have: "
        decision += fitted.guarantee
    if is_writer():
        interval = f"±{fitted.radius:.3g} holds {100 * options.coverage:g}% of labels"
        print(f"{label} from {fitted.rows:,} rows: {interval}\n{decision}\n", file=sys.stderr)
        print(*risk_table(estimates, labels, options), sep="\n", file=sys.stderr)
