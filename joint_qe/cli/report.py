"""Write one HTML page of a job or of scored rows: the worst first, with their doubtful words marked.

examples:
  joint-qe report -i job.xlf --glossary terms.csv -o report.html
  joint-qe score -s source.ro -t a.en -t b.en --model runs/ro-en/model -o scored.jsonl
  joint-qe report scored.jsonl -o report.html
  joint-qe report scored.jsonl --gold data/ro-en/valid.jsonl -o report.html
"""

import argparse
import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from joint_qe.cli.inputs import add_input_arguments, open_input, reading_from
from joint_qe.cli.rules import add_rule_arguments
from joint_qe.cli.running import run_scorer
from joint_qe.cli.scoring import add_scorer_arguments, build_scorer
from joint_qe.documents.tables.parallel import read_labelled
from joint_qe.documents.tables.predictions import read_systems_scored
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import shown
from joint_qe.files.outputs import check_outputs, writing_file
from joint_qe.records import Estimate, Labels

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scored", nargs="*", metavar="SCORED", help="JSONL from joint-qe score, or - for stdin")
    parser.add_argument("-o", "--output", default="report.html", metavar="OUT", help="default: %(default)s")
    parser.add_argument("--title", help="default: the files' names")
    parser.add_argument("--gold", metavar="FILE", help="labelled rows, which are matched by their text")
    add_input_arguments(parser, resumable=False)
    add_rule_arguments(parser, compares_rows=True)
    add_scorer_arguments(parser, calibrated=True)


def run(args: argparse.Namespace) -> None:
    check_outputs([args.output], [*args.scored, args.gold])
    if bool(args.scored) == bool(args.input or args.src or args.mt):
        raise JointQeError("give either files that score wrote, or text to score, with -i or with -s and -t")
    if args.scored and (args.model or args.calibration or args.glossary or args.rules):
        raise JointQeError("a scored file is shown as it is; give the model, calibration and rules to joint-qe score")
    estimates = read_systems_scored(args.scored) if args.scored else _scored_now(args)
    labels = _labels(args, estimates) if args.gold else None

    from joint_qe.evaluation.comparison import check_signatures
    from joint_qe.outputs.report.page import render

    if warning := check_signatures(estimates):
        logger.warning("%s", warning)
    with writing_file(args.output) as stream:
        names = (Path(shown(path)).name for path in args.scored or args.mt or [args.input])
        stream.write(render(estimates, labels, args.title or ", ".join(names)))


def _scored_now(args: argparse.Namespace) -> list[Estimate]:
    source = open_input(args, [args.output])
    if source.first is None:
        raise JointQeError("the input has no rows to score, so there is no page to write; check the input")
    return list(run_scorer(args, build_scorer(args, source.first), source, with_means=True))


def _labels(args: argparse.Namespace, estimates: Sequence[Estimate]) -> list[Labels]:
    """A pair that occurs several times takes its labels in turn."""
    by_text: dict[tuple[str, str], list[Labels]] = defaultdict(list)
    for example in read_labelled(args.gold, reading_from(args, labelled=True)):
        by_text[example.segment.src, example.segment.mt].append(example.labels)
    labels = []
    for estimate in estimates:
        waiting = by_text.get((estimate.src, estimate.mt), [Labels()])
        labels.append(waiting.pop(0) if len(waiting) > 1 else waiting[0])
    if all(replace(known, pe=None) == Labels() for known in labels):
        raise JointQeError(f"{args.gold} labels none of the scored rows; check its columns, and score that file itself")
    return labels
