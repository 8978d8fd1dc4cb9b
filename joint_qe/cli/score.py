"""Score translations, and tag their wrong words.

examples:
  joint-qe score -s source.ro -t mt.en --lang ro-en
  joint-qe score -s source.en -t a.de -t b.de --lang en-de --nmt google-t5/t5-small
  joint-qe score -i segments.csv --model runs/ro-en/model -o scored.jsonl
"""

import argparse
from pathlib import Path

from joint_qe.cli.inputs import add_input_arguments, open_input
from joint_qe.cli.processes import join_processes
from joint_qe.cli.scoring import add_scorer_arguments, build_scorer, run_scorer
from joint_qe.data.files import writing_file
from joint_qe.data.writers import OUTPUT_FORMATS, write_estimates


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_scorer_arguments(parser)
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    group.add_argument(
        "--format", choices=OUTPUT_FORMATS, help="default: by the output's name, else text. Only jsonl has the words"
    )


def run(args: argparse.Namespace) -> None:
    source = open_input(args)
    join_processes(args)
    suffix = Path(args.output or "").suffix.lower().lstrip(".")
    kind = args.format or (suffix if suffix in OUTPUT_FORMATS else "text")
    with writing_file(args.output) as stream:
        scorer = build_scorer(args, source.first)
        if kind == "csv" and args.output:
            stream.write("\ufeff")  # without it, Excel does not read the file as UTF-8
        write_estimates(stream, run_scorer(args, scorer, source.segments, source.count), kind, source.systems)
