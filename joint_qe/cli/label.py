"""Turn post-edits into HTER and word, gap and source tags, for prepare, calibrate and evaluate.

examples:
  joint-qe label -s job.en -t job.de -p edited.de -o labelled.jsonl
  joint-qe label -i job.xlf -p edited.xlf -o labelled.jsonl
  joint-qe label -i export.csv --column pe=Final -o labelled.jsonl
  joint-qe label -s tok.en -t tok.de -p tok.pe --pretokenized --alignments src-pe.links -o labelled.jsonl
"""

import argparse
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from joint_qe.cli.flags import refuse_unused
from joint_qe.cli.inputs import add_reading_arguments, reading_from
from joint_qe.documents.reading import Reading
from joint_qe.documents.registry import FORMATS, format_of, input_formats, read_examples
from joint_qe.documents.rows import row_of
from joint_qe.documents.tables.jsonl import json_line
from joint_qe.documents.tables.parallel import read_systems
from joint_qe.errors import JointQeError, located
from joint_qe.files.inputs import read_lines, shown
from joint_qe.files.outputs import check_outputs, writing_file
from joint_qe.records import Example
from joint_qe.text.markup import Plain
from joint_qe.training.datasets.edited_copies import post_edits

if TYPE_CHECKING:
    from joint_qe.text.alignment import Links
    from joint_qe.training.datasets.post_edits import PostEdit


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
    from tqdm import tqdm

    from joint_qe.training.datasets.post_edits import MOST_WORDS, PostEdit

    check_outputs([args.output], [args.src, args.mt, args.pe, args.input, args.alignments])
    if format_of(args.output, "jsonl") != "jsonl":
        raise JointQeError(f"{args.output}: labelled rows are JSONL; end the name in .jsonl")
    name = shown(args.input or args.pe)
    rows = [PostEdit.of(_without_markup(example), args.pretokenized) for example in _examples(args)]
    if not any(row.pe for row in rows):
        raise JointQeError(f"{name} has no post-edits; add a column pe, or name yours, as in --column pe=Final")
    for number, row in enumerate(rows, 1):
        if max(len(row.src), len(row.mt), len(row.pe)) > MOST_WORDS:
            raise JointQeError(f"{name}, row {number}: the limit is {MOST_WORDS:,} words; split it into sentences")

    with writing_file(args.output) as stream:
        pairs = zip(rows, _links(args, rows), strict=True)
        for row, links in tqdm(pairs, total=len(rows), unit="row", delay=2, disable=None, desc="labelling"):
            stream.write(json_line(row_of(row.labelled(links, args.aligned_to) if row.pe else row.example)))
    if unedited := sum(not row.pe for row in rows):
        print(f"joint-qe: {unedited:,} rows have an empty post-edit or none, and are left unlabelled", file=sys.stderr)


def _examples(args: argparse.Namespace) -> Iterable[Example]:
    reading, path = reading_from(args, labelled=True), args.input or args.mt
    if (args.src or args.mt) if args.input else not (args.src and args.mt and args.pe):
        raise JointQeError("give either -s SRC, -t MT and -p PE, or -i FILE")
    if args.input:
        refuse_unused({"--source-encoding": args.source_encoding}, "-i has one encoding, which --encoding names")
    else:
        refuse_unused({"--column": args.column}, "-s, -t and -p files have no columns")
    kind = reading.format or format_of(path, "jsonl", input_formats())
    if not args.input and kind not in ("srt", "vtt"):
        return (example for (example,) in read_systems({"src": args.src, "pe": args.pe}, [args.mt], reading))
    examples = _with_post_edits(path, args.pe, kind, reading) if args.pe else read_examples(path, reading)
    return _translated(examples, shown(path)) if FORMATS[kind].is_job else examples


def _with_post_edits(path: str, edited: str, kind: str, reading: Reading) -> Iterator[Example]:
    examples, copies = list(read_examples(path, reading)), list(read_examples(edited, reading))
    texts = post_edits([row.segment for row in examples], [row.segment for row in copies], kind)
    if examples and texts.count(None) == len(texts):
        raise JointQeError(
            f"no unit of {shown(edited)} has the key, source and languages of one in {shown(path)}; "
            "give -p the same file after editing"
        )
    for example, text in zip(examples, texts, strict=True):
        yield replace(example, labels=replace(example.labels, pe=text or None))


def _translated(examples: Iterable[Example], name: str) -> list[Example]:
    """A job's unit that was left empty is no engine's output, so an edit of it says nothing of quality."""
    rows = list(examples)
    translated = [row for row in rows if row.segment.src.strip() and row.segment.mt.strip()]
    if left_out := len(rows) - len(translated):
        print(f"joint-qe: {name}: left out: {left_out:,} untranslated, or without a source", file=sys.stderr)
    return translated


def _without_markup(example: Example) -> Example:
    segment, pe = example.segment, example.labels.pe
    if not segment.markup or segment.mt_spans is not None:
        return example
    src, mt, edited = (Plain.of(text).text for text in (segment.src, segment.mt, pe or ""))
    return Example(
        replace(segment, src=src, mt=mt, markup=None, context=None), replace(example.labels, pe=pe and edited)
    )


def _links(args: argparse.Namespace, rows: Sequence["PostEdit"]) -> list["Links"]:
    from joint_qe.text.alignment import align, parse_links

    pairs = [(row.src, getattr(row, args.aligned_to)) for row in rows]
    if not args.alignments:
        return align(pairs)
    lines = list(read_lines(args.alignments, args.encoding))
    if len(lines) != len(rows):
        raise JointQeError(f"{args.alignments} has {len(lines):,} lines for {len(rows):,} rows; give one for each row")
    links = []
    for number, (line, (source, target)) in enumerate(zip(lines, pairs, strict=True), 1):
        with located(f"{args.alignments}, line {number}"):
            links.append(parse_links(line, len(source), len(target)))
    return links
