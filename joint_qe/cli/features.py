"""Print the glass-box and attention features as a TSV, one row a segment.

examples:
  joint-qe features -s source.en -t mt.de --lang en-de --nmt google-t5/t5-small
  joint-qe features -s source.ro -t mt.en --nmt ro-en/ro-en.pt --features d_tp,d_var
  joint-qe features -s source.ro -t mt.en --logprobs word_probas --logprob-tokens mt.bpe
"""

import argparse

from joint_qe.cli.input_flags import add_input_arguments
from joint_qe.cli.job_flags import add_output_arguments, job_from, print_summary
from joint_qe.cli.scorer_flags import add_feature_arguments, add_scorer_arguments, choice_from
from joint_qe.documents.tables.cells import write_table
from joint_qe.jobs.scorer_choice import UNTRAINED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_feature_arguments(add_output_arguments(parser), "all")
    add_scorer_arguments(parser)
    parser.set_defaults(model=UNTRAINED)  # it gives no score, so there is no default model to choose


def run(args: argparse.Namespace) -> None:
    job = job_from(args, scorer=choice_from(args, "all"))
    with job.running([args.output], args.resume) as ((stream,), verdicts):
        keys, names = ["id", "system"] if job.document.systems > 1 else ["id"], job.scorer.feature_names
        write_table(stream, [[*keys, *names]], "tsv")
        for estimate in (verdict.estimate for verdict in verdicts):
            values = [estimate.features.get(name, "") for name in names]
            write_table(stream, [[*(str(getattr(estimate, key)) for key in keys), *values]], "tsv")
    print_summary(job, args.quiet)
