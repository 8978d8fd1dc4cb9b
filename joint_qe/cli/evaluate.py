"""Compare estimates with labels: Pearson, Spearman, MAE and RMSE, and for tags MCC and F1.

examples:
  joint-qe evaluate data/ro-en/valid.jsonl --model runs/ro-en/model
  joint-qe evaluate data/ro-en/valid.jsonl --predictions scored.jsonl --format json
  joint-qe evaluate data/ro-en/test.jsonl --predictions new.jsonl --baseline old.jsonl
  joint-qe evaluate new-labels.csv --calibration ours.json
  joint-qe evaluate labelled.csv --lang ro-en --reverse-nmt google-t5/t5-small
"""

import argparse
import json
import logging
import sys
from collections.abc import Sequence
from pathlib import Path

from joint_qe.cli.inputs import Input, add_reading_arguments, model_files, reading_from
from joint_qe.cli.rules import add_rule_arguments
from joint_qe.cli.running import run_scorer
from joint_qe.cli.scoring import add_scorer_arguments, build_scorer
from joint_qe.documents.tables.parallel import read_labelled
from joint_qe.documents.tables.predictions import Prediction, read_predictions
from joint_qe.errors import JointQeError, located
from joint_qe.files.outputs import check_outputs, writing_file
from joint_qe.heads import HEADS
from joint_qe.jobs.processes import join_processes
from joint_qe.records import Estimate, Example

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="labelled rows: a prepared split, or what prepare reads")
    parser.add_argument(
        "-p",
        "--predictions",
        metavar="FILE",
        help="output of joint-qe score, or one number a line; else GOLD is scored",
    )
    parser.add_argument("--baseline", metavar="FILE", help="other predictions, to test whether these beat them")
    parser.add_argument("--by-feature", action="store_true", help="add each feature's own correlation")
    add_reading_arguments(parser.add_argument_group("input"))
    add_rule_arguments(parser, glossary=False)
    add_scorer_arguments(parser, calibrated=True)
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    group.add_argument("--format", choices=("text", "json"), default="text")


def run(args: argparse.Namespace) -> None:
    check_outputs([args.output], [args.gold, args.predictions, args.baseline, args.calibration, *model_files(args)])
    examples = list(read_labelled(args.gold, reading_from(args, labelled=True)))
    has_head_labels = any(example.labels.of(head) is not None for example in examples for head in HEADS)
    if not (has_head_labels or args.calibration):
        raise JointQeError(f"{args.gold} has no labels; add da, hter or tags, or name yours with --column")
    baseline = read_predictions(args.baseline) if args.baseline else None
    join_processes(args)
    with writing_file(args.output) as stream:
        if args.predictions:
            if args.model or args.nmt or args.reverse_nmt:
                raise JointQeError("give --predictions or a model, not both")
            predictions = read_predictions(args.predictions)
        else:
            source = Input.of(examples)
            estimates = run_scorer(args, build_scorer(args, source.first, "all" if args.by_feature else None), source)
            predictions = [Prediction.from_row(estimate.to_dict()) for estimate in estimates]

        from joint_qe.evaluation.metrics import check_rows, evaluate, feature_correlations

        if baseline is not None:
            with located(f"{args.baseline} against {args.gold}"):
                check_rows(baseline, examples)
        with located(f"{args.predictions or 'the estimates'} against {args.gold}"):
            check_rows(predictions, examples)
            results = evaluate(predictions, examples, baseline) if has_head_labels else {}
            results |= feature_correlations(predictions, examples) if args.by_feature else {}
        results |= {"decisions": _audit(args, predictions, examples)} if args.calibration else {}
        stream.write(json.dumps(results, indent=2) + "\n" if args.format == "json" else _table(results))
    if "hter" in results and not args.quiet:
        print("a higher correlation is better, for hter too; a lower mae or rmse is better", file=sys.stderr)


def _audit(
    args: argparse.Namespace, predictions: Sequence[Prediction], examples: Sequence[Example]
) -> dict[str, float | None]:
    from joint_qe.decisions.calibration import Calibration
    from joint_qe.decisions.planning import audit

    calibration = Calibration.load(Path(args.calibration))
    for signature in {prediction.signature for prediction in predictions} - {None}:
        calibration.check_scorer(args.calibration, str(signature))
    labels = [getattr(example.labels, calibration.options.label) for example in examples]
    known = [(prediction, label) for prediction, label in zip(predictions, labels, strict=True) if label is not None]
    if not known:
        raise JointQeError(f"{args.gold} has no {calibration.options.label}, which {args.calibration} is for; add it")
    estimates = [
        Estimate(src="", mt="", score=row.scores["score"], flags=row.flags + ["finding"] * row.has_findings)
        for row, _ in known
    ]
    result = audit(calibration, estimates, [label for _, label in known])
    if (result["low"] or 0) > calibration.options.risk:
        logger.warning("more of the accepted rows are bad than %s allows; calibrate again", args.calibration)
    return result


def _table(results: dict[str, dict[str, float | None]]) -> str:
    def cell(name: str, value: float | None) -> str:
        return f"{name} {'undefined' if value is None else format(value, ',' if name == 'n' else '.4f')}"

    width = max(map(len, results)) + 2
    return "".join(
        label.ljust(width) + "  ".join(cell(*metric) for metric in metrics.items()) + "\n"
        for label, metrics in results.items()
    )
