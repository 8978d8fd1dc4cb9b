"""Keep the good rows of a parallel corpus or a table.

Kept rows are written as they were read, in order. Empty rows, copied sources and loops are rejected first. So are
translations into another language, if the file or --lang names the right one.

examples:
  joint-qe filter -s all.ro -t all.en --lang ro-en --min-score 70 --drop-duplicates -o kept.ro kept.en
  joint-qe filter -s all.ro -t all.en --model runs/ro-en/model --best-share 0.7 -o kept.ro kept.en
  joint-qe filter -i memory.tmx --min-score 60 --drop-findings -o clean.tmx
  joint-qe filter -i job.csv --scored scored.jsonl --accepted -o ship.csv --rejected check.csv --keep-columns
"""

import argparse
import sys

from joint_qe.cli.flags import given
from joint_qe.cli.input_flags import add_input_arguments
from joint_qe.cli.job_flags import add_resume_argument, add_rule_arguments, add_scored_argument, job_from, print_summary
from joint_qe.cli.scorer_flags import add_scorer_arguments
from joint_qe.decisions.filtering import Criteria
from joint_qe.errors import JointQeError
from joint_qe.jobs.filtering import write_kept


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scored_argument(add_input_arguments(parser))
    group = parser.add_argument_group("what to keep")
    choice = group.add_mutually_exclusive_group(required=True)
    choice.add_argument("--min-score", type=float, metavar="X", help="rows whose score is at least this")
    choice.add_argument("--best-share", type=float, metavar="X", help="this share of all rows, such as 0.7")
    choice.add_argument("--accepted", action="store_true", help="rows that a shipped model or --calibration accepts")
    group.add_argument("--keep-copies", action="store_true", help="judge a copied source by its score, as for names")
    group.add_argument("--drop-duplicates", action="store_true", help="reject a pair that has come before")
    group.add_argument("--drop-findings", action="store_true", help="reject a row in which a rule finds an error")
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o", "--output", nargs="+", default=["-"], metavar="OUT", help="two files for -s and -t, or one for -i"
    )
    group.add_argument("--rejected", metavar="FILE", help="the other rows with the reason, as .tsv, .csv or .jsonl")
    group.add_argument(
        "--keep-columns", action="store_true", help="--rejected has the input's own columns, and the doubtful words"
    )
    add_resume_argument(group)
    add_rule_arguments(parser)
    add_scorer_arguments(parser, calibrated=True)


def run(args: argparse.Namespace) -> None:
    criteria = Criteria(**given(args, vars(Criteria())))
    if args.drop_findings and args.rules is False:
        raise JointQeError("--drop-findings needs the rules; drop --no-rules")
    job = job_from(args, rules=args.drop_findings or args.rules, compare_rows=False)
    reasons = write_kept(job, criteria, args.output, args.rejected, args.keep_columns, args.resume)
    print_summary(job, args.quiet)
    if not args.quiet and job.processes.is_writer:
        others = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common() if reason)
        print(f"kept {reasons[None]:,} of {reasons.total():,} rows; rejected: {others or 'none'}", file=sys.stderr)
