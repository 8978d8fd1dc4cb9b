"""Keep the good rows of a parallel corpus or a table.

Kept rows are written as they were read, in order. Empty rows, copied sources and loops are rejected first.

examples:
  joint-qe filter -s all.ro -t all.en --min-score 70 --drop-duplicates -o kept.ro kept.en
  joint-qe filter -s all.ro -t all.en --model runs/ro-en/model --best-share 0.7 -o kept.ro kept.en
  joint-qe filter -i memory.tmx --min-score 60 --drop-findings -o clean.tmx
  joint-qe filter -i job.csv --scored scored.jsonl --accepted -o ship.csv --rejected check.csv --keep-columns
"""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import TextIO

from joint_qe.cli.inputs import Input, add_input_arguments, input_format, is_job, reading_from
from joint_qe.cli.outputs import check_copy, write_copy
from joint_qe.cli.rules import add_rule_arguments
from joint_qe.cli.scoring import add_scorer_arguments
from joint_qe.cli.stored import add_scored_argument, estimates_of, open_rows
from joint_qe.decisions.filtering import Entry, Rule, judge
from joint_qe.documents.reading import Writing
from joint_qe.documents.registry import FORMATS, format_of, input_formats, write_estimates
from joint_qe.documents.tables.delimited import header_of_empty, start_table
from joint_qe.errors import JointQeError
from joint_qe.files.outputs import writing_files
from joint_qe.jobs.journal import Journal, journal_beside
from joint_qe.jobs.processes import join_processes
from joint_qe.outputs.marks import doubtful_words
from joint_qe.outputs.rejected import Rejected


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_scored_argument(parser)
    add_scorer_arguments(parser, calibrated=True)
    group = parser.add_argument_group("what to keep")
    choice = group.add_mutually_exclusive_group(required=True)
    choice.add_argument("--min-score", type=float, metavar="X", help="rows whose score is at least this")
    choice.add_argument("--best-share", type=float, metavar="X", help="this share of all rows, such as 0.7")
    choice.add_argument("--accepted", action="store_true", help="rows that a shipped model or --calibration accepts")
    group.add_argument("--keep-copies", action="store_true", help="judge a copied source by its score, as for names")
    group.add_argument("--drop-duplicates", action="store_true", help="reject a pair that has come before")
    group.add_argument("--drop-findings", action="store_true", help="reject a row in which a rule finds an error")
    add_rule_arguments(parser)
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o", "--output", nargs="+", default=["-"], metavar="OUT", help="two files for -s and -t, or one for -i"
    )
    group.add_argument("--rejected", metavar="FILE", help="the other rows with the reason, as .tsv, .csv or .jsonl")
    group.add_argument(
        "--keep-columns", action="store_true", help="--rejected has the input's own columns, and the doubtful words"
    )


def run(args: argparse.Namespace) -> None:
    _check_flags(args)
    source = open_rows(args, [*args.output, args.rejected], with_words=args.keep_columns)
    join_processes(args)
    reasons: Counter[str | None] = Counter()
    paths = [*args.output, *[args.rejected] * bool(args.rejected)]
    with journal_beside(args.output[0], args.resume, args.keep_columns) as journal, writing_files(paths) as streams:
        first = list(islice(source.examples, 1))
        header = first[0].header if first else None
        if not first and args.input and input_format(args) in ("csv", "tsv") and Path(args.input).is_file():
            header = header_of_empty(input_format(args), args.input, reading_from(args))
        rejected = Rejected(streams.pop(), args.rejected, header, args.keep_columns) if args.rejected else None
        if header:
            start_table(streams[0], args.output[0], format_of(args.output[0], ""))
            streams[0].write(f"{header.title}{header.line}\n")

        entries = _entries(args, replace(source, examples=chain(first, source.examples)), journal)
        rule = Rule(
            args.min_score, args.best_share, args.accepted, args.keep_copies, args.drop_duplicates, args.drop_findings
        )

        def judged() -> Iterator[Entry]:
            for estimate, (*lines, doubtful), reason in judge(entries, rule):
                reasons[reason] += 1
                if reason and rejected:
                    rejected.write(estimate, reason, lines[0], doubtful)
                yield replace(estimate, decision="review" if reason else "accept"), lines

        _write_kept(streams, judged(), args)
    if not args.quiet:
        others = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common() if reason)
        print(f"kept {reasons[None]:,} of {reasons.total():,} rows; rejected: {others or 'none'}", file=sys.stderr)


def _write_kept(streams: Sequence[TextIO], entries: Iterator[Entry], args: argparse.Namespace) -> None:
    """Each entry's decision says whether it is kept."""
    kind = format_of(args.output[0], "tsv")
    if not is_job(args):
        for estimate, lines in entries:
            for stream, line in zip(streams, lines, strict=True) if estimate.decision == "accept" else ():
                stream.write(f"{line}\n")
    elif thin_out := FORMATS[kind].thin_out:
        write_copy(streams[0], thin_out, (estimate for estimate, _ in entries), args)
    else:
        kept = (estimate for estimate, _ in entries if estimate.decision == "accept")
        write_estimates(streams[0], kept, kind, Writing(args.output[0]))


def _check_flags(args: argparse.Namespace) -> None:
    if args.best_share is not None and not 0 < args.best_share <= 1:
        raise JointQeError(f"--best-share is {args.best_share:g}; give a share from 0 to 1, such as 0.7")
    if args.min_score is not None and math.isnan(args.min_score):
        raise JointQeError("--min-score is nan; give a number")
    if args.drop_findings and args.rules is False:
        raise JointQeError("--drop-findings needs the rules; drop --no-rules")
    args.rules = True if args.drop_findings else args.rules
    args.compares_rows = is_job(args)  # a table that is filtered is a corpus
    (_check_job_outputs if is_job(args) else _check_line_outputs)(args)


def _check_job_outputs(args: argparse.Namespace) -> None:
    kind = format_of(args.output[0], "tsv")
    if len(args.output) > 1 or args.keep_columns or not (FORMATS[kind].thin_out or FORMATS[kind].write):
        own = f", or in {FORMATS[input_format(args)].suffixes[0]}" * bool(FORMATS[input_format(args)].thin_out)
        raise JointQeError(f"give one -o that ends in .csv, .tsv or .jsonl{own}, and no --keep-columns")
    if FORMATS[kind].thin_out:
        check_copy(args, kind, args.output[0])


def _check_line_outputs(args: argparse.Namespace) -> None:
    kind = args.input_format or format_of(args.input, "jsonl", input_formats())
    has_systems = len(args.mt or ()) > 1 or sum(item.startswith("mt=") for item in args.column) > 1
    if has_systems or not FORMATS[kind].keeps_lines:
        raise JointQeError("filter takes one -t file, or a table; joint-qe rerank chooses among several translations")
    if (args.input or args.src or args.scored) and len(args.output) != (2 if args.src and not args.input else 1):
        raise JointQeError("give -o two files for -s and -t, as in -o kept.src kept.mt, or one for -i")
    if not args.src and format_of(args.output[0], kind) != kind:
        hint = f"name the output {Path(args.output[0]).stem}.{kind}"
        raise JointQeError(f"kept rows stay as they were read; {hint}")
    if args.keep_columns and (args.src or not args.rejected or format_of(args.rejected, kind) != kind):
        raise JointQeError(f"--keep-columns copies a table's rows; give -i, and a --rejected file that ends in .{kind}")


def _entries(args: argparse.Namespace, source: Input, journal: Journal | None) -> Iterator[Entry]:
    """Each row's text for each output, and last its doubtful words."""
    scored, kept = tee(source.examples)
    for estimate, example in zip(estimates_of(args, replace(source, examples=scored), journal), kept, strict=True):
        if args.accepted and estimate.decision is None:
            raise JointQeError("with this scorer, --accepted needs --calibration; make one with joint-qe calibrate")
        lines = [estimate.src, estimate.mt] if args.src else [example.raw]
        yield estimate, [*lines, doubtful_words(estimate) if args.keep_columns else ""]
