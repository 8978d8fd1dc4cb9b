"""Write one HTML page from scored rows: the worst first, with their doubtful words marked.

examples:
  joint-qe score -s source.ro -t a.en -t b.en --model runs/ro-en/model -o scored.jsonl
  joint-qe report scored.jsonl -o report.html
  joint-qe report scored.jsonl --gold data/ro-en/valid.jsonl -o report.html
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from joint_qe.cli.inputs import add_reading_arguments, reading_from
from joint_qe.errors import JointQeError
from joint_qe.formats.files import check_outputs, shown, writing_file
from joint_qe.formats.parallel import read_labelled
from joint_qe.formats.predictions import read_estimates
from joint_qe.records import Estimate, Labels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scored", nargs="+", metavar="SCORED", help="JSONL from joint-qe score, or - for stdin")
    parser.add_argument("-o", "--output", default="report.html", metavar="OUT", help="default: %(default)s")
    parser.add_argument("--title", help="default: the files' names")
    group = parser.add_argument_group("labels")
    group.add_argument("--gold", metavar="FILE", help="labelled rows, which are matched by their text")
    add_reading_arguments(group)


def run(args: argparse.Namespace) -> None:
    check_outputs([args.output], [*args.scored, args.gold])
    by_file = {path: list(read_estimates(path)) for path in args.scored}
    for path, rows in by_file.items():
        if not rows:
            raise JointQeError(f"{shown(path)} has no rows; give what score -o FILE.jsonl writes")
    systems = [system for rows in by_file.values() for system in {estimate.system for estimate in rows}]
    estimates = [
        estimate if systems.count(estimate.system) == 1 else replace(estimate, system=f"{path}: {estimate.system}")
        for path, rows in by_file.items()
        for estimate in rows
    ]
    labels = _labels(args, estimates) if args.gold else [Labels()] * len(estimates)

    from joint_qe.report.page import render

    with writing_file(args.output) as stream:
        stream.write(render(estimates, labels, args.title or ", ".join(Path(shown(path)).name for path in by_file)))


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
