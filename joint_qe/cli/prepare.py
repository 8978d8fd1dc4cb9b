"""Make a data folder for training, from public data sets or your own labelled files.

Each of your splits is a .tsv, .csv or .jsonl file with src, mt and any of da, hter, mt_tags, gap_tags,
src_tags, pe, quality_100, error_spans and omission_spans. Or it is the common prefix of line-aligned
files: train.src, train.mt, train.hter, ...

mqm reads published MQM ratings. synthetic spoils good translations, and its rows are model-labelled.
pairs makes model-labelled minimal pairs: a right translation, and beside it one that is wrong in one way.
rated reads more pairs of MLQE-PE, its critical errors, and ParaCrawl's ratings.
mix draws rows from prepared folders, and puts their labels on the shipped models' scale.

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
"""

import argparse
import math
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import regex

from joint_qe.cli.flags import refuse_unused
from joint_qe.cli.inputs import add_reading_arguments, reading_from
from joint_qe.documents.tables.parallel import read_labelled
from joint_qe.errors import JointQeError
from joint_qe.options import split_names
from joint_qe.records import Example
from joint_qe.training.datasets import wmt18
from joint_qe.training.datasets.mixing import mix_split
from joint_qe.training.datasets.mlqe_pe import PAIRS, SPLITS, read_mlqe_pe
from joint_qe.training.datasets.mqm import read_mqm
from joint_qe.training.datasets.prepared import write_prepared
from joint_qe.training.datasets.rated import read_rated

_SYNTHETIC_HELD_OUT = 0.08
_MIXED_VALID_ROWS = 600
_FLAGS = {
    "mlqe-pe": ("lang", "root", "post_edits_from"),
    "wmt18": ("lang", "root", "engine"),
    "mqm": ("root",),
    "synthetic": ("root", "rows", "seed", "tatoeba"),
    "pairs": ("root", "rows", "seed", "without_languages", "without_kinds", "masked_model", "masked_words"),
    "rated": ("root",),
    "mix": ("rows", "seed", "share", "stage", "without", "without_languages", "groups"),
    "files": ("lang", *SPLITS, "input_format", "column", "encoding", "pretokenized", "markup"),
}
"""The flags that each source reads."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", choices=_SOURCES, default="files")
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
        "lexicon/, or the folder of the rated files",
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
    group = parser.add_argument_group("files")
    for split in SPLITS:
        group.add_argument(f"--{split}", metavar="FILE", help=f"the {split} rows")
    add_reading_arguments(group)
    parser.set_defaults(default_of=parser.get_default)


def run(args: argparse.Namespace) -> None:
    others = sorted({name for names in _FLAGS.values() for name in names} - set(_FLAGS[args.source]))
    given = [name for name in others if getattr(args, name) != args.default_of(name)]
    flags = ["--from" if name == "root" else f"--{name.replace('_', '-')}" for name in given]
    refuse_unused(dict.fromkeys(flags, True), f"prepare {args.source} takes no such option")
    if min(args.rows, args.stage) < 1:
        raise JointQeError("--rows and --stage must be at least 1")
    splits = _SOURCES[args.source](args)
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


def _mqm(args: argparse.Namespace) -> dict[str, Iterable[Example]]:
    if not args.root:
        raise JointQeError("give the folder of the MQM ratings with --from")
    return dict(read_mqm(args.root))


def _synthetic(args: argparse.Namespace) -> dict[str, Iterable[Example]]:
    from joint_qe.training.datasets.synthetic.corpus import read_multiparallel, read_tatoeba
    from joint_qe.training.datasets.synthetic.rows import TEST_LANGUAGES, Spoiler

    if not args.root:
        raise JointQeError("give the parallel text with --from, as JSONL rows with doc and a text for each language")
    tatoeba = read_tatoeba(args.tatoeba) if args.tatoeba else []
    spoiler = Spoiler(read_multiparallel(args.root), tatoeba, TEST_LANGUAGES, args.seed)
    held_out = 2 * math.ceil(args.rows * _SYNTHETIC_HELD_OUT / 2)  # a test row is never parted from its original
    return {split: spoiler.rows(split, args.rows if split == "train" else held_out) for split in SPLITS}


def _pairs(args: argparse.Namespace) -> dict[str, Iterable[Example]]:
    from joint_qe.training.datasets.synthetic.masked_words import WordProposer
    from joint_qe.training.datasets.synthetic.minimal_pairs import KINDS, PairMaker

    if not args.root:
        raise JointQeError("give the folder that holds parallel/ and lexicon/ with --from")
    if args.masked_words < 0:
        raise JointQeError("--masked-words must be at least 0")
    kinds = split_names("--without-kinds", ",".join(args.without_kinds), list(KINDS)) if args.without_kinds else []
    proposer = WordProposer(args.masked_model, args.masked_words) if args.masked_words else None
    maker = PairMaker(args.root, args.seed, args.without_languages, kinds, proposer)
    held_out = math.ceil(args.rows * _SYNTHETIC_HELD_OUT)
    return {split: maker.rows(split, args.rows if split == "train" else held_out) for split in SPLITS}


def _rated(args: argparse.Namespace) -> dict[str, Iterable[Example]]:
    if not args.root:
        raise JointQeError("give the folder of the rated files with --from")
    return dict(read_rated(args.root))


def _mix(args: argparse.Namespace) -> dict[str, Iterable[Example]]:
    shares = {}
    for item in args.share or [""]:
        if not (match := regex.fullmatch(r"(.+)=([0-9]*\.?[0-9]+)", item)) or not float(match[2]):
            raise JointQeError("give each folder to mix with a weight above 0, such as --share data/mqm=0.25")
        shares[Path(match[1])] = float(match[2])
    choices = args.seed, args.without, args.without_languages, args.groups
    return {
        "train": mix_split(shares, "train", args.rows, args.stage, *choices),
        "valid": mix_split(shares, "valid", _MIXED_VALID_ROWS, 1, *choices),
    }


def _own_files(args: argparse.Namespace) -> dict[str, Iterable[Example]]:
    if not (args.train and args.valid):
        raise JointQeError("give --train and --valid, or a data set such as mlqe-pe")

    def rows(path: str) -> Iterator[Example]:
        for example in read_labelled(path, reading_from(args, labelled=True)):
            yield replace(example, segment=replace(example.segment, lang=example.segment.lang or args.lang))

    return {split: rows(getattr(args, split)) for split in SPLITS if getattr(args, split)}


_SOURCES = {
    "mlqe-pe": _mlqe_pe,
    "wmt18": _wmt18,
    "mqm": _mqm,
    "synthetic": _synthetic,
    "pairs": _pairs,
    "rated": _rated,
    "mix": _mix,
    "files": _own_files,
}
