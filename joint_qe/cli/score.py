"""Score translations, and mark their errors.

examples:
  joint-qe score -s source.txt -t translation.txt
  joint-qe score -s source.txt -t translation.txt --model base --show-words
  joint-qe score -i job.xlf -o checked.xlf --glossary terms.csv
  joint-qe score -s source.en -t a.de -t b.de --lang en-de --nmt google-t5/t5-small --show-words
  joint-qe score -i segments.csv --model runs/ro-en/model -o scored.jsonl
  joint-qe score -i test.tsv --model runs/ro-en/model --format wmt --wmt-year 2021 -o predictions.txt
"""

import argparse
import sys
from collections import deque
from dataclasses import replace
from functools import partial
from itertools import tee

from joint_qe.cli.flags import refuse_unused
from joint_qe.cli.inputs import add_input_arguments, input_format, open_input, reading_from
from joint_qe.cli.outputs import notes_beside, output_format, write_copy, write_page
from joint_qe.cli.rules import add_rule_arguments
from joint_qe.cli.running import run_scorer
from joint_qe.cli.scoring import add_options, add_scorer_arguments, build_scorer
from joint_qe.documents.reading import Writing
from joint_qe.documents.registry import FORMATS, output_formats, write_estimates
from joint_qe.documents.tables.delimited import header_of_empty, start_table
from joint_qe.documents.tables.own_columns import write_own_rows
from joint_qe.errors import JointQeError
from joint_qe.files.outputs import writing_files
from joint_qe.jobs.journal import journal_beside
from joint_qe.jobs.processes import join_processes
from joint_qe.options import WmtOptions, pick
from joint_qe.outputs.terminal import showing_words
from joint_qe.outputs.wmt import tags_words, without_end_token


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    group.add_argument(
        "--format",
        choices=[*output_formats(), "html"],
        help="default: by the output's name, else text, or tsv with --calibration. jsonl, json and html have the words",
    )
    group.add_argument("--show-words", action="store_true", help="print each segment with its doubtful words marked")
    group.add_argument(
        "--keep-columns", action="store_true", help="write a CSV or TSV's own rows, with our columns added"
    )
    group.add_argument(
        "--reopen",
        action="store_true",
        help="for tools that queue work by state: mark a doubtful PO entry fuzzy, and send a signed-off segment back",
    )
    group.add_argument(
        "--on-error",
        choices=("raise", "skip"),
        default="raise",
        help="skip reports a bad row and goes on, with a blank in its place (default: stop with an error)",
    )
    add_rule_arguments(parser, compares_rows=True)
    add_scorer_arguments(parser, calibrated=True)
    add_options(parser.add_argument_group("--format wmt"), WmtOptions)


def run(args: argparse.Namespace) -> None:
    has_decisions = args.calibration or args.rules or args.glossary or FORMATS[input_format(args)].is_job
    kind = output_format(args, input_format(args) if args.keep_columns else "tsv" if has_decisions else "text")
    if args.keep_columns and (kind != input_format(args) or kind not in ("csv", "tsv") or reading_from(args).systems):
        raise JointQeError("--keep-columns copies a table with one system; give -i and -o, both .csv or both .tsv")
    if args.on_error == "skip" and kind == "wmt":
        raise JointQeError("a submission needs every row; drop --on-error skip")
    if kind != "wmt":
        given = {f"--{name.replace('_', '-')}": getattr(args, name) for name in vars(WmtOptions())}
        refuse_unused(given, "the output is no submission without --format wmt")
    if kind not in ("po", "xliff"):
        refuse_unused({"--reopen": args.reopen}, "only a PO or XLIFF output has states to change")
    wmt = pick(WmtOptions, args)
    is_word_submission = kind == "wmt" and tags_words(wmt)
    args.pretokenized |= is_word_submission  # the organisers' tokens are the ones to tag
    only_shown = args.show_words and args.output in (None, "-")
    if only_shown and args.format:
        raise JointQeError("--show-words takes standard output; give -o for the --format")
    source = open_input(args, [args.output, *notes_beside(args.output, kind)])
    if kind == "wmt" and wmt.wmt_year >= 2022:
        source = replace(source, examples=map(without_end_token, source.examples))
    if args.keep_columns:
        scored, own_rows = tee(source.examples)
        source = replace(source, examples=scored)
    join_processes(args)
    outputs = [args.output, *notes_beside(args.output, kind)]  # only the first process has kept its own

    with_words = kind == "html" or FORMATS[kind].needs_words or is_word_submission or args.show_words
    with journal_beside(args.output, args.resume, with_words) as journal, writing_files(outputs) as (stream, *beside):
        scorer = build_scorer(args, source.first)
        estimates = run_scorer(args, scorer, source, journal, with_means=True)
        if args.show_words:
            estimates = showing_words(sys.stdout, estimates, with_systems=source.systems > 1)
        if only_shown:
            deque(estimates, maxlen=0)
        elif kind == "html":
            write_page(stream, estimates, args)
        elif annotate := FORMATS[kind].annotate:
            rows = list(estimates)
            write_copy(stream, annotate, rows, args)
            for table, path in zip(beside, outputs[1:], strict=True):
                write_estimates(table, rows, "csv", Writing(path))
        elif args.keep_columns:
            start_table(stream, args.output, kind)
            if_empty = partial(header_of_empty, kind, args.input, reading_from(args))
            write_own_rows(stream, zip(estimates, own_rows, strict=True), if_empty)
        else:
            lang = args.lang or (source.first and source.first.lang) or scorer.lang
            writing = Writing(args.output, args.input, source.systems, lang, scorer.footprint, wmt)
            write_estimates(stream, estimates, kind, writing)
    if len(outputs) > 1 and not args.quiet:
        print(f"joint-qe: {kind} has no place for notes, so the results are in {outputs[1]}", file=sys.stderr)
