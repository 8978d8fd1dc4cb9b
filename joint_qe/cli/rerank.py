"""Pick the best of several translations of each source.

In a table, a source's candidates are the rows that follow one another with that source.

examples:
  joint-qe rerank -s source.ro -t a.en -t b.en -t c.en --model runs/ro-en/model -o best.en
  joint-qe rerank -i nbest.out --input-format fairseq --lang en-de --nmt google-t5/t5-small -o best.tsv
  joint-qe rerank -i strings.csv --group-by Key -o best.csv
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

from joint_qe.cli.inputs import add_input_arguments
from joint_qe.cli.outputs import output_format, write_page
from joint_qe.cli.rules import add_rule_arguments
from joint_qe.cli.scoring import add_scorer_arguments
from joint_qe.cli.stored import add_scored_argument, estimates_of, open_rows
from joint_qe.decisions.reranking import best_of, candidates_by_key, candidates_in_turn
from joint_qe.documents.reading import Writing
from joint_qe.documents.registry import FORMATS, output_formats, write_estimates
from joint_qe.errors import JointQeError
from joint_qe.files.outputs import writing_file
from joint_qe.jobs.journal import journal_beside
from joint_qe.jobs.processes import join_processes
from joint_qe.records import Estimate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_scored_argument(parser)
    parser.add_argument(
        "--group-by", metavar="HEADER", help="a table's key column: candidates share a key and a source"
    )
    add_rule_arguments(parser, glossary=False)
    add_scorer_arguments(parser, calibrated=True)
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    group.add_argument(
        "--format",
        choices=[name for name in output_formats() if name != "wmt" and FORMATS[name].write],
        help="default: by the output's name, else text, which is the translations",
    )


def run(args: argparse.Namespace) -> None:
    if len(args.mt or ()) == 1:
        raise JointQeError("one -t file leaves nothing to choose from; give one for each system")
    if args.group_by and args.group_by != "id":
        if not args.input:
            raise JointQeError("--group-by names a column; give the table with -i")
        args.column = [*args.column, f"id={args.group_by}"]
    kind = output_format(args, "text")
    if kind != "html" and not FORMATS[kind].write:
        raise JointQeError(f"rerank writes no {kind}; end the output's name in .csv, .jsonl or .txt")
    with_words = kind == "html" or FORMATS[kind].needs_words
    source = open_rows(args, [args.output], with_words)
    join_processes(args)
    wins: Counter[str] = Counter()
    with journal_beside(args.output, args.resume, with_words) as journal, writing_file(args.output) as stream:
        estimates = estimates_of(args, source, journal)
        by_id = bool(args.src) or args.input_format == "fairseq" or source.systems > 1
        groups = candidates_by_key(estimates) if args.group_by else candidates_in_turn(estimates, by_id)
        best = _counted(map(best_of, groups), wins)
        if kind == "text":
            stream.writelines(estimate.mt.replace("\n", " ") + "\n" for estimate in best)
        elif kind == "html":
            write_page(stream, best, args)
        else:
            write_estimates(stream, best, kind, Writing(args.output, args.input))
    if not args.quiet and wins:
        print("chosen: " + ", ".join(f"{count:,} {how}" for how, count in wins.most_common(10)), file=sys.stderr)


def _counted(estimates: Iterable[Estimate], wins: Counter[str]) -> Iterator[Estimate]:
    for estimate in estimates:
        if "tied" in estimate.extra:
            wins["tied, where the first was taken"] += 1
        elif estimate.system:
            wins[f"from {estimate.system!r}"] += 1
        yield estimate
