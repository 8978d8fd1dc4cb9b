"""Make a data folder for training, from public data sets or your own labelled files.

Each of your splits is a .tsv, .csv or .jsonl file with src, mt and any of da, hter, mt_tags, gap_tags,
src_tags, pe, quality_100, error_spans and omission_spans. Or it is the common prefix of line-aligned
files: train.src, train.mt, train.hter, ...

mqm reads published MQM ratings. synthetic spoils good translations, and its rows are model-labelled.
pairs makes model-labelled minimal pairs: a right translation, and beside it one that is wrong in one way.
rated reads more pairs of MLQE-PE, its critical errors, and ParaCrawl's ratings.
mix draws rows from prepared folders, and puts their labels on the shipped models' scale.
taught blends a teacher model's estimates into a mix's training labels, which are then model-labelled.

examples:
  joint-qe prepare mlqe-pe --lang ro-en -o data/ro-en
  joint-qe prepare mlqe-pe --lang ro-en,et-en --from mlqe-pe -o data/two
  joint-qe prepare wmt18 --lang en-de --engine nmt --from wmt18 -o data/en-de-nmt
  joint-qe prepare files --train train.csv --valid dev.csv --lang en-de -o data/mine
  joint-qe prepare mqm --from wmt-mqm-human-evaluation -o data/mqm
  joint-qe prepare synthetic --from ntrex.jsonl.xz --tatoeba deu-eng.zip -o data/synthetic
  joint-qe prepare pairs --from corpora --rows 40000 --without-languages da hu -o data/pairs
  joint-qe prepare rated --from corpora/rated -o data/rated
  joint-qe prepare mix --share data/ro-en=2 --share data/mqm=1 --rows 10000 -o data/mix
  joint-qe prepare taught --from data/mix --scored teacher.jsonl -o data/taught
"""

import argparse
import sys
from inspect import signature
from pathlib import Path

from joint_qe.cli.input_flags import add_reading_arguments, reading_from
from joint_qe.errors import JointQeError, as_flags
from joint_qe.training.datasets import wmt18
from joint_qe.training.datasets.mlqe_pe import SPLITS
from joint_qe.training.datasets.prepared import write_prepared
from joint_qe.training.datasets.sources import SOURCES

_READING_FLAGS = {"input_format", "column", "encoding", "pretokenized", "markup"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", choices=SOURCES, default="files")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DATA", help="the folder to write")
    parser.add_argument("--lang", help="the language pair; for mlqe-pe also several with commas between, or all")
    group = parser.add_argument_group("public data sets")
    group.add_argument(
        "--from",
        dest="root",
        type=Path,
        metavar="PATH",
        help="a clone of sheffieldnlp/mlqe-pe (default: download), the folder of WMT18's sentence-level files, "
        "a folder or file of MQM ratings, the parallel text to spoil, the folder that holds parallel/ and "
        "lexicon/, the folder of the rated files, or the prepared folder that a teacher has scored",
    )
    group.add_argument(
        "--post-edits-from", type=Path, metavar="DIR", help="another MLQE-PE clone for HTER and tags, such as v1.0.0"
    )
    group.add_argument("--engine", choices=wmt18.ENGINES, default="smt", help="whose WMT18 output (default: smt)")
    group = parser.add_argument_group("synthetic, pairs and mix")
    group.add_argument("--rows", type=int, default=30_000, metavar="N", help="training rows (default: %(default)s)")
    group.add_argument("--seed", type=int, default=1, metavar="N", help="of the random draws (default: %(default)s)")
    group.add_argument("--tatoeba", type=Path, metavar="ZIP", help="Tatoeba's deu-eng.zip, for more short strings")
    group.add_argument(
        "--share", action="append", default=[], metavar="DATA=N", help="a prepared folder to mix, and its weight"
    )
    group.add_argument(
        "--stage", type=int, default=1, metavar="N", help="each stage of a mix takes new rows (default: %(default)s)"
    )
    group.add_argument("--without", nargs="+", default=[], metavar="PAIR", help="pairs to keep out of a mix")
    group.add_argument(
        "--without-languages",
        nargs="+",
        default=[],
        metavar="LANG",
        help="languages to keep out of a mix, or out of the training rows of pairs",
    )
    group.add_argument(
        "--groups",
        action="store_true",
        help="mix whole groups, for a ranking loss: a right row with its wrong ones, or 2 to 4 rated translations "
        "of one source",
    )
    group.add_argument(
        "--without-kinds",
        nargs="+",
        default=[],
        metavar="KIND",
        help="errors to keep out of the training rows of pairs",
    )
    group.add_argument(
        "--masked-model",
        default="FacebookAI/xlm-roberta-base",
        metavar="MODEL",
        help="the model that proposes fluent wrong words for pairs (default: %(default)s)",
    )
    group.add_argument(
        "--masked-words",
        type=int,
        default=3000,
        metavar="N",
        help="the most words that it is asked for in a split; 0 needs no model (default: %(default)s)",
    )
    group = parser.add_argument_group("taught")
    group.add_argument("--scored", metavar="FILE", help="the JSONL that joint-qe score wrote for the train.jsonl")
    group.add_argument(
        "--teacher-weight",
        type=float,
        default=0.5,
        metavar="SHARE",
        help="the teacher's share in a label that a row has already (default: %(default)s)",
    )
    group = parser.add_argument_group("files")
    for split in SPLITS:
        group.add_argument(f"--{split}", metavar="FILE", help=f"the {split} rows")
    add_reading_arguments(group)
    parser.set_defaults(default_of=parser.get_default)


def run(args: argparse.Namespace) -> None:
    from tqdm import tqdm

    takes = {name: set(signature(source).parameters) for name, source in SOURCES.items()}
    others = set().union(*takes.values(), _READING_FLAGS) - takes[args.source] - {"reading"}
    others -= _READING_FLAGS if args.source == "files" else set()
    if unused := [name.replace("root", "from") for name in sorted(others) if vars(args)[name] != args.default_of(name)]:
        raise JointQeError(f"prepare {args.source} takes no such option; drop {as_flags(unused)}")
    if min(args.rows, args.stage) < 1:
        raise JointQeError("--rows and --stage must be at least 1")
    values = vars(args) | ({"reading": reading_from(args, labelled=True)} if args.source == "files" else {})
    splits = SOURCES[args.source](**{name: values[name] for name in takes[args.source]})
    bars = {split: tqdm(rows, split, unit="row", delay=2, leave=False, disable=None) for split, rows in splits.items()}
    for split, counts in write_prepared(args.output, bars).items():
        labels = ", ".join(f"{count:,} {head}" for head, count in counts.items() if head != "rows" and count)
        print(f"{args.output / split}.jsonl: {counts['rows']:,} rows; labels: {labels or 'none'}", file=sys.stderr)
