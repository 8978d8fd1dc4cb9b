"""Say which engine is better, and whether the difference is more than chance.

Systems are -t files, columns of one table, or files that score wrote.

examples:
  joint-qe compare -s source.en -t deepl.de -t ours.de
  joint-qe compare -i job.csv --column mt=DeepL --column mt=Ours --format json
  joint-qe compare --scored deepl.jsonl ours.jsonl -o comparison.html
"""

import argparse
import json
import logging
from dataclasses import asdict
from typing import TYPE_CHECKING

from joint_qe.cli.inputs import add_input_arguments, open_input
from joint_qe.cli.scoring import add_scorer_arguments
from joint_qe.cli.stored import estimates_of, refuse_scorer, scored_files
from joint_qe.documents.tables.predictions import read_systems_scored
from joint_qe.errors import JointQeError, inert
from joint_qe.files.outputs import check_outputs, writing_file
from joint_qe.jobs.processes import join_processes

if TYPE_CHECKING:
    from joint_qe.evaluation.comparison import Comparison

logger = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser, resumable=False)
    parser.add_argument("--scored", nargs="+", metavar="FILE", help="JSONL from joint-qe score; no model is loaded")
    add_scorer_arguments(parser)
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    group.add_argument("--format", choices=("text", "json", "html"), help="default: by the output's name, else text")


def run(args: argparse.Namespace) -> None:
    from joint_qe.evaluation.comparison import check_signatures, compare

    name = (args.output or "").lower()
    kind = args.format or next((kind for kind in ("json", "html") if name.endswith(f".{kind}")), "text")
    if len(args.mt or ()) == 1:
        raise JointQeError("one -t file leaves nothing to compare; give one for each system")
    if paths := args.scored or scored_files(args):
        if args.scored and (args.input or args.src or args.mt):
            raise JointQeError("give --scored or text to score, not both")
        refuse_scorer(args)
        check_outputs([args.output], paths)
    else:
        source = open_input(args, [args.output])
        join_processes(args)
    with writing_file(args.output) as stream:
        estimates = read_systems_scored(paths) if paths else list(estimates_of(args, source))
        if warning := check_signatures(estimates):
            logger.warning("%s", warning)
        if not (comparison := compare(estimates)).records:
            raise JointQeError(
                "there are not two systems with two sources in common; give a -t file, a --column mt=HEADER "
                "or a scored file for each system"
            )
        if kind == "html":
            from joint_qe.outputs.report.page import render

            stream.write(render(estimates, None, "Comparison of systems"))
        else:
            stream.write(_json(comparison) if kind == "json" else _table(comparison))


def _json(comparison: "Comparison") -> str:
    records = [asdict(record) for record in comparison.records]
    systems = [record.pop("standing") | record for record in records]
    if not comparison.has_intervals:  # JSON has no infinity
        systems = [system | {"interval": [None, None], "difference_interval": [None, None]} for system in systems]
    whole = {"segments": comparison.segments, "conclusion": comparison.conclusion, "systems": systems}
    return json.dumps(whole, indent=2) + "\n"


def _table(comparison: "Comparison") -> str:
    def shown(interval: tuple[float, float]) -> str:
        return "{:.2f} to {:.2f}".format(*interval) if comparison.has_intervals else "-"

    counted = ["wins", "ties", "losses", "blanks", "flags", "major errors"]
    rows = [["system", "mean", "95% interval", "against the best", *counted, "verdict"]]
    for record in comparison.records:
        standing = record.standing
        duel = ["-"] * 3 if record.verdict == "highest" else [record.wins, record.ties, record.losses]
        counts = [
            *duel,
            record.blanks,
            sum(record.flags.values()),
            "-" if record.major_errors is None else record.major_errors,
        ]
        against = "-" if record.verdict == "highest" else shown(standing.difference_interval)
        figures = [f"{standing.mean:.2f}", shown(standing.interval), against, *map(str, counts)]
        rows.append([inert(standing.system), *figures, record.verdict])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    note = f"Wins, ties and losses are against the best system, on {comparison.segments:,} segments."
    return "\n".join([*lines, "", inert(comparison.conclusion), note, ""])
