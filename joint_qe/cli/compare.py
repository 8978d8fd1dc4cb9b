"""Say which engine is better, and whether the difference is more than chance.

Systems are -t files, columns of one table, or files that score wrote.

examples:
  joint-qe compare -s source.en -t deepl.de -t ours.de
  joint-qe compare -i job.csv --column mt=DeepL --column mt=Ours --format json
  joint-qe compare --scored deepl.jsonl ours.jsonl -o comparison.html
"""

import argparse

from joint_qe.cli.input_flags import add_input_arguments
from joint_qe.cli.job_flags import add_output_arguments, add_scored_argument, job_from, print_summary
from joint_qe.cli.scorer_flags import add_scorer_arguments
from joint_qe.errors import JointQeError
from joint_qe.outputs.registry import output_of_name


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scored_argument(add_input_arguments(parser), "+")
    group = add_output_arguments(parser, resumable=False)
    group.add_argument("--format", choices=("text", "json", "html"), help="default: by the output's name, else text")
    add_scorer_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from joint_qe.outputs.comparison import written_comparison

    if len(args.mt or ()) == 1:
        raise JointQeError("one -t file leaves nothing to compare; give one for each system")
    job, kind = job_from(args), args.format or output_of_name(args.output)
    with job.running([args.output], with_words=kind == "html") as ((stream,), verdicts):
        stream.write(written_comparison([verdict.estimate for verdict in verdicts], kind))
    print_summary(job, args.quiet)
