"""Turn post-edits into HTER and word, gap and source tags, for prepare, calibrate and evaluate.

examples:
  joint-qe label -s job.en -t job.de -p edited.de -o labelled.jsonl
  joint-qe label -i job.xlf -p edited.xlf -o labelled.jsonl
  joint-qe label -i export.csv --column pe=Final -o labelled.jsonl
  joint-qe label -s tok.en -t tok.de -p tok.pe --pretokenized --alignments src-pe.links -o labelled.jsonl
"""

import argparse
import sys

from joint_qe.cli.flags import refuse_unused
from joint_qe.cli.input_flags import add_reading_arguments, reading_from
from joint_qe.errors import JointQeError
from joint_qe.files.outputs import check_outputs
from joint_qe.jobs.destination import output_format


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("input")
    group.add_argument("-s", "--src", metavar="SRC", help="sources, one a line")
    group.add_argument("-t", "--mt", metavar="MT", help="translations")
    group.add_argument("-p", "--pe", metavar="PE", help="their post-edits; with -i, the same file after editing")
    group.add_argument("-i", "--input", metavar="FILE", help="a table with src, mt and pe, or a job's file")
    add_reading_arguments(group)
    group.add_argument("--source-encoding", metavar="ENCODING", help="of the -s file (default: that of --encoding)")
    group = parser.add_argument_group("source tags")
    group.add_argument(
        "--alignments", metavar="FILE", help="a line a row, such as 0-0 2-1 (default: learnt from these rows)"
    )
    group.add_argument("--aligned-to", choices=("pe", "mt"), default="pe", help="what the source is aligned to")
    parser.add_argument("-o", "--output", metavar="OUT", help="a JSONL file (default: standard output)")


def run(args: argparse.Namespace) -> None:
    from joint_qe.training.labelling import edited_rows, write_labelled

    check_outputs([args.output], [args.src, args.mt, args.pe, args.input, args.alignments])
    if output_format(args.output, "jsonl") != "jsonl":
        raise JointQeError(f"{args.output}: labelled rows are JSONL; end the name in .jsonl")
    if (args.src or args.mt) if args.input else not (args.src and args.mt and args.pe):
        raise JointQeError("give either -s SRC, -t MT and -p PE, or -i FILE")
    if args.input:
        refuse_unused(args, ["source_encoding"], "-i has one encoding, which --encoding names")
    else:
        refuse_unused(args, ["column"], "-s, -t and -p files have no columns")
    rows = edited_rows(args.input or args.mt, args.src, args.pe, reading_from(args, labelled=True))
    write_labelled(args.output, rows, args.aligned_to, args.alignments, args.encoding)
    if unedited := sum(not row.pe for row in rows):
        print(f"joint-qe: {unedited:,} rows have an empty post-edit or none, and are left unlabelled", file=sys.stderr)
