"""Pick the best of several translations of each source.

In a table, a source's candidates are the rows that follow one another with that source.

examples:
  joint-qe rerank -s source.ro -t a.en -t b.en -t c.en --model runs/ro-en/model -o best.en
  joint-qe rerank -i nbest.out --input-format fairseq --lang en-de --nmt google-t5/t5-small -o best.tsv
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

from joint_qe.cli.inputs import add_input_arguments, open_input
from joint_qe.cli.processes import join_processes
from joint_qe.cli.scoring import add_scorer_arguments, build_scorer, run_scorer
from joint_qe.decisions.reranking import best_candidates
from joint_qe.errors import JointQeError
from joint_qe.formats.files import writing_file
from joint_qe.formats.format import Writing
from joint_qe.formats.journal import journal_beside
from joint_qe.formats.registry import FORMATS, format_of, output_formats, write_estimates
from joint_qe.records import Estimate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_scorer_arguments(parser, calibrated=True)
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    group.add_argument(
        "--format",
        choices=[name for name in output_formats() if name != "wmt"],
        help="default: by the output's name, else text, which is the translations",
    )


def run(args: argparse.Namespace) -> None:
    if len(args.mt or ()) == 1:
        raise JointQeError("one -t file leaves nothing to choose from; give one for each system")
    source, kind = open_input(args, [args.output]), args.format or format_of(args.output, "text")
    join_processes(args)
    wins: Counter[str | None] = Counter()
    with_words = FORMATS[kind].needs_words
    with journal_beside(args.output, args.resume, with_words) as journal, writing_file(args.output) as stream:
        estimates = run_scorer(args, build_scorer(args, source.first), source, journal)
        best = _counted(best_candidates(estimates, by_id=not args.input or args.input_format == "fairseq"), wins)
        if kind == "text":
            stream.writelines(estimate.mt.replace("\n", " ") + "\n" for estimate in best)
        else:
            write_estimates(stream, best, kind, Writing(args.output, args.input))
    if not args.quiet and any(wins):
        print("chosen: " + ", ".join(f"{n:,} from {system!r}" for system, n in wins.most_common(10)), file=sys.stderr)


def _counted(estimates: Iterable[Estimate], wins: Counter[str | None]) -> Iterator[Estimate]:
    for estimate in estimates:
        wins[estimate.system] += 1
        yield estimate
