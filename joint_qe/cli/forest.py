"""Train a random forest on NMT and text features. It needs neither XLM-R nor fairseq, and takes minutes.

Beside the views' features, --features takes quest, bleu2vec.words, bleu2vec.phrases and
bleu2vec.subwords, or bleu2vec for all three.

examples:
  joint-qe forest data/ro-en --reverse-nmt google-t5/t5-small -o models/forest
  joint-qe forest data/mine --nmt my-engine --features quest,attention,bleu2vec -o models/paper
  joint-qe forest data/mine --features quest --corpus corpus.en corpus.de -o models/quest
"""

import argparse
from pathlib import Path

from joint_qe.cli.flags import add_option, add_options, given
from joint_qe.cli.scorer_flags import add_feature_arguments, add_running_arguments
from joint_qe.files.inputs import DEFAULT_ENCODING
from joint_qe.options import (
    DEFAULT_BATCH_SIZE,
    FOREST_FEATURES,
    FOREST_PASSES,
    ForestOptions,
    RuntimeOptions,
    ViewOptions,
    pick,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder that joint-qe prepare wrote")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="the model folder to write")
    add_options(parser.add_argument_group("forest"), ForestOptions)
    group = parser.add_argument_group("views")
    for name in ("lang", "nmt", "reverse_nmt", "logged", "dropout"):
        add_option(group, ViewOptions, name)
    add_option(group, ViewOptions, "passes", shown_default=str(FOREST_PASSES))
    add_option(group, ViewOptions, "mask_seed", "--seed")
    add_feature_arguments(group, FOREST_FEATURES)
    group = parser.add_argument_group("text features")
    for flag, meaning in (
        ("--corpus", "line-aligned parallel text (default: the training rows)"),
        ("--vectors", "fastText .vec files (default: train them on the corpus)"),
    ):
        group.add_argument(flag, nargs=2, type=Path, metavar=("SRC", "TGT"), help=meaning)
    group.add_argument(
        "--dictionary", type=Path, metavar="FILE", help="a word and its translation a line (default: from the corpus)"
    )
    group.add_argument("--encoding", default=DEFAULT_ENCODING, help="of those files (default: UTF-8)")
    add_running_arguments(parser, DEFAULT_BATCH_SIZE)


def run(args: argparse.Namespace) -> None:
    from joint_qe.research.classical.growing import TextFiles, grow_forest

    views = given(args, vars(pick(ViewOptions, args)))
    files = TextFiles(args.corpus, args.vectors, args.dictionary, args.encoding)
    running = pick(RuntimeOptions, args), args.device, args.batch_size, not args.quiet
    importances, label, valid = grow_forest(args.data, args.output, pick(ForestOptions, args), views, files, *running)
    for importance, column in sorted(((value, column) for column, value in importances.items()), reverse=True):
        print(f"{column.ljust(max(map(len, importances)) + 2)}{importance:.3f}")
    if valid is not None:
        print(f"\nPearson with {label} on valid: {valid:.4f}")
