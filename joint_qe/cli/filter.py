"""Keep the good rows of a parallel corpus or a table.

Kept rows are written as they were read, in order. Empty rows and copied sources are rejected first.

examples:
  joint-qe filter -s all.ro -t all.en --min-score 70 -o kept.ro kept.en
  joint-qe filter -s all.ro -t all.en --model runs/ro-en/model --best-share 0.7 -o kept.ro kept.en
  joint-qe filter -i memory.csv --lang ro-en --min-score -2.5 -o kept.csv --rejected rejected.csv
  joint-qe filter -i job.csv --model runs/ro-en/model --calibration ours.json --accepted -o ship.csv
"""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import TextIO

from joint_qe.cli.inputs import Input, add_input_arguments, open_input
from joint_qe.cli.processes import join_processes
from joint_qe.cli.scoring import add_scorer_arguments, build_scorer, run_scorer
from joint_qe.decisions.filtering import Entry, Rule, judge
from joint_qe.errors import JointQeError
from joint_qe.formats.delimited import start_table, write_table
from joint_qe.formats.files import writing_file
from joint_qe.formats.journal import Journal, journal_beside
from joint_qe.formats.jsonl import json_line
from joint_qe.formats.registry import FORMATS, format_of, input_formats
from joint_qe.records import Estimate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_scorer_arguments(parser, calibrated=True)
    group = parser.add_argument_group("what to keep")
    choice = group.add_mutually_exclusive_group(required=True)
    choice.add_argument("--min-score", type=float, metavar="X", help="rows whose score is at least this")
    choice.add_argument("--best-share", type=float, metavar="X", help="this share of all rows, such as 0.7")
    choice.add_argument("--accepted", action="store_true", help="rows that a shipped model or --calibration accepts")
    group.add_argument("--keep-copies", action="store_true", help="judge a copied source by its score, as for names")
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o", "--output", nargs="+", default=["-"], metavar="OUT", help="two files for -s and -t, or one for -i"
    )
    group.add_argument("--rejected", metavar="FILE", help="the other rows with the reason, as .tsv, .csv or .jsonl")


def run(args: argparse.Namespace) -> None:
    _check_flags(args)
    source = open_input(args, [*args.output, args.rejected])
    join_processes(args)
    reasons: Counter[str | None] = Counter()
    with journal_beside(args.output[0], args.resume) as journal, ExitStack() as files:
        streams = [files.enter_context(writing_file(path)) for path in args.output]
        rejected = files.enter_context(writing_file(args.rejected)) if args.rejected else None
        kind = format_of(args.rejected, "tsv")
        if rejected and kind != "jsonl":
            start_table(rejected, args.rejected, kind)
            write_table(rejected, [["id", "reason", "score", "src", "mt"]], kind)
        first = list(islice(source.examples, 1))
        if first and first[0].header:
            start_table(streams[0], args.output[0], format_of(args.output[0], ""))
            streams[0].write(f"{first[0].header}\n")

        entries = _entries(args, replace(source, examples=chain(first, source.examples)), journal)
        rule = Rule(args.min_score, args.best_share, args.accepted, args.keep_copies)
        for estimate, lines, reason in judge(entries, rule):
            reasons[reason] += 1
            for stream, line in zip(streams, lines, strict=True) if reason is None else ():
                stream.write(f"{line}\n")
            if reason and rejected:
                _write_rejected(rejected, kind, estimate, reason)
    if not args.quiet:
        others = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common() if reason)
        print(f"kept {reasons[None]:,} of {reasons.total():,} rows; rejected: {others or 'none'}", file=sys.stderr)


def _check_flags(args: argparse.Namespace) -> None:
    kind = args.input_format or format_of(args.input, "jsonl", input_formats())
    if len(args.mt or ()) > 1 or not FORMATS[kind].keeps_lines:
        raise JointQeError("filter takes one -t file, or a table; joint-qe rerank chooses among several translations")
    if (args.input or args.src) and len(args.output) != (1 if args.input else 2):
        raise JointQeError("give -o two files for -s and -t, as in -o kept.src kept.mt, or one for -i")
    if args.input and format_of(args.output[0], kind) != kind:
        raise JointQeError(f"kept rows stay as they were read; name the output {Path(args.output[0]).stem}.{kind}")
    if args.best_share is not None and not 0 < args.best_share <= 1:
        raise JointQeError(f"--best-share is {args.best_share:g}; give a share from 0 to 1, such as 0.7")
    if args.min_score is not None and math.isnan(args.min_score):
        raise JointQeError("--min-score is nan; give a number")


def _entries(args: argparse.Namespace, source: Input, journal: Journal | None) -> Iterator[Entry]:
    scored, kept = tee(source.examples)
    estimates = run_scorer(args, build_scorer(args, source.first), replace(source, examples=scored), journal)
    for estimate, example in zip(estimates, kept, strict=True):
        if args.accepted and estimate.decision is None:
            raise JointQeError("with this scorer, --accepted needs --calibration; make one with joint-qe calibrate")
        yield estimate, [example.raw] if args.input else [estimate.src, estimate.mt]


def _write_rejected(stream: TextIO, kind: str, row: Estimate, reason: str) -> None:
    if kind == "jsonl":
        stream.write(json_line({"id": row.id, "reason": reason, "score": row.score, "src": row.src, "mt": row.mt}))
    else:
        write_table(stream, [[str(row.id), reason, row.score, row.src, row.mt]], kind)
