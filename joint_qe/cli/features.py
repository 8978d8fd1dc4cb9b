"""Print the glass-box and attention features as a TSV, one row a segment.

examples:
  joint-qe features -s source.en -t mt.de --lang en-de --nmt google-t5/t5-small
  joint-qe features -s source.ro -t mt.en --nmt ro-en/ro-en.pt --features d_tp,d_var
  joint-qe features -s source.ro -t mt.en --logprobs word_probas --logprob-tokens mt.bpe
"""

import argparse

from joint_qe.cli.inputs import add_input_arguments, open_input
from joint_qe.cli.running import run_scorer
from joint_qe.cli.scoring import UNTRAINED, add_feature_arguments, add_scorer_arguments, build_scorer
from joint_qe.documents.tables.delimited import write_table
from joint_qe.files.outputs import writing_file
from joint_qe.jobs.journal import journal_beside
from joint_qe.jobs.processes import join_processes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_scorer_arguments(parser)
    parser.set_defaults(model=UNTRAINED)  # it gives no score, so there is no default model to choose
    group = parser.add_argument_group("output")
    add_feature_arguments(group, "all")
    group.add_argument("-o", "--output", metavar="OUT", help="default: standard output")


def run(args: argparse.Namespace) -> None:
    source = open_input(args, [args.output])
    join_processes(args)
    with journal_beside(args.output, args.resume) as journal, writing_file(args.output) as stream:
        scorer = build_scorer(args, source.first, args.features or "all")
        estimates = run_scorer(args, scorer, source, journal)
        keys = ["id", "system"] if source.systems > 1 else ["id"]
        write_table(stream, [[*keys, *scorer.feature_names]], "tsv")
        for estimate in estimates:
            values = [estimate.features.get(name, "") for name in scorer.feature_names]
            write_table(stream, [[*(str(getattr(estimate, key)) for key in keys), *values]], "tsv")
