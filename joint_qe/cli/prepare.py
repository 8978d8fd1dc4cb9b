"""Make a data folder for training, from MLQE-PE, WMT18 or your own labelled files.

Each of your splits is a .tsv, .csv or .jsonl file with src, mt and any of da, hter, mt_tags, gap_tags,
src_tags and pe. Or it is the common prefix of line-aligned files: train.src, train.mt, train.hter, ...

examples:
  joint-qe prepare mlqe-pe --lang ro-en -o data/ro-en
  joint-qe prepare mlqe-pe --lang ro-en,et-en --from mlqe-pe -o data/two
  joint-qe prepare wmt18 --lang en-de --engine nmt --from wmt18 -o data/en-de-nmt
  joint-qe prepare files --train train.csv --valid dev.csv --lang en-de -o data/mine
"""

import argparse
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from joint_qe.cli.inputs import add_reading_arguments, reading_from
from joint_qe.datasets import wmt18
from joint_qe.datasets.mlqe_pe import PAIRS, SPLITS, read_mlqe_pe
from joint_qe.datasets.prepared import write_prepared
from joint_qe.errors import JointQeError
from joint_qe.formats.parallel import read_labelled
from joint_qe.options import split_names
from joint_qe.records import Example


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", choices=("mlqe-pe", "wmt18", "files"), default="files")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DATA", help="the folder to write")
    parser.add_argument("--lang", help="the language pair; for mlqe-pe also several with commas between, or all")
    group = parser.add_argument_group("mlqe-pe and wmt18")
    group.add_argument(
        "--from",
        dest="root",
        type=Path,
        metavar="DIR",
        help="a clone of sheffieldnlp/mlqe-pe (default: download), or the folder of WMT18's sentence-level files",
    )
    group.add_argument(
        "--post-edits-from", type=Path, metavar="DIR", help="another MLQE-PE clone for HTER and tags, such as v1.0.0"
    )
    group.add_argument("--engine", choices=wmt18.ENGINES, default="smt", help="whose WMT18 output (default: smt)")
    group = parser.add_argument_group("files")
    for split in SPLITS:
        group.add_argument(f"--{split}", metavar="FILE", help=f"the {split} rows")
    add_reading_arguments(group)


def run(args: argparse.Namespace) -> None:
    splits = {"mlqe-pe": _mlqe_pe, "wmt18": _wmt18, "files": _own_files}[args.source](args)
    shown = {split: _with_progress(split, examples) for split, examples in splits.items()}
    for split, counts in write_prepared(args.output, shown).items():
        labels = ", ".join(f"{count:,} {head}" for head, count in counts.items() if head != "rows" and count)
        print(f"{args.output / split}.jsonl: {counts['rows']:,} rows; labels: {labels or 'none'}", file=sys.stderr)


def _with_progress(split: str, examples: Iterable[Example]) -> Iterator[Example]:
    from tqdm import tqdm

    yield from tqdm(examples, desc=split, unit="row", delay=2, leave=False, disable=None)


def _mlqe_pe(args: argparse.Namespace) -> dict[str, Iterable[Example]]:
    if not args.lang:
        raise JointQeError(f"give --lang: all, or any of {', '.join(PAIRS)}")
    pairs = PAIRS if args.lang == "all" else split_names("--lang", args.lang, PAIRS)

    def rows(split: str) -> Iterator[Example]:
        for pair in pairs:
            yield from read_mlqe_pe(args.root, pair, split, args.post_edits_from)

    return {split: rows(split) for split in SPLITS}


def _wmt18(args: argparse.Namespace) -> dict[str, Iterable[Example]]:
    if not (args.lang and args.root):
        raise JointQeError("give --lang, such as en-de, and the data's folder with --from")
    return {split: wmt18.read_wmt18(args.root, args.lang, args.engine, split) for split in wmt18.SPLITS}


def _own_files(args: argparse.Namespace) -> dict[str, Iterable[Example]]:
    if not (args.train and args.valid):
        raise JointQeError("give --train and --valid, or the data set mlqe-pe or wmt18")

    def rows(path: str) -> Iterator[Example]:
        for example in read_labelled(path, reading_from(args, labelled=True)):
            yield replace(example, segment=replace(example.segment, lang=example.segment.lang or args.lang))

    return {split: rows(getattr(args, split)) for split in SPLITS if getattr(args, split)}
