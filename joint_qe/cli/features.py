"""Print the glass-box features as a TSV, one row a segment.

examples:
  joint-qe features -s source.en -t mt.de --lang en-de --nmt google-t5/t5-small
  joint-qe features -s source.ro -t mt.en --nmt ro-en/ro-en.pt --features d_tp,d_var
  joint-qe features -s source.ro -t mt.en --logprobs word_probas --logprob-tokens mt.bpe
"""

import argparse

from joint_qe.cli.inputs import add_input_arguments, open_input
from joint_qe.cli.processes import join_processes
from joint_qe.cli.scoring import add_option, add_scorer_arguments, build_scorer, run_scorer
from joint_qe.data.files import writing_file
from joint_qe.data.writers import write_features
from joint_qe.options import ViewOptions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_scorer_arguments(parser)
    group = parser.add_argument_group("output")
    add_option(group, ViewOptions, "features")
    group.add_argument("-o", "--output", metavar="OUT", help="default: standard output")


def run(args: argparse.Namespace) -> None:
    source = open_input(args)
    join_processes(args)
    with writing_file(args.output) as stream:
        scorer = build_scorer(args, source.first, args.features or ViewOptions.features)
        estimates = run_scorer(args, scorer, source.segments, source.count)
        write_features(stream, estimates, scorer.feature_names, source.systems)
