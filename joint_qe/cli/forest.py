"""Train a random forest on NMT and text features. It needs neither XLM-R nor fairseq, and takes minutes.

Beside the views' features, --features takes quest, bleu2vec.words, bleu2vec.phrases and
bleu2vec.subwords, or bleu2vec for all three.

examples:
  joint-qe forest data/ro-en --reverse-nmt google-t5/t5-small -o models/forest
  joint-qe forest data/mine --nmt my-engine --features quest,attention,bleu2vec -o models/paper
  joint-qe forest data/mine --features quest --corpus corpus.en corpus.de -o models/quest
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from joint_qe.cli.scoring import add_feature_arguments, add_option, add_options, add_running_arguments
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import DEFAULT_ENCODING, read_parallel
from joint_qe.heads import QUALITY_LABELS
from joint_qe.options import (
    FOREST_FEATURES,
    FOREST_PASSES,
    TEXT_FEATURES,
    ForestOptions,
    RuntimeOptions,
    ViewOptions,
    pick,
)
from joint_qe.records import Example
from joint_qe.training.datasets.prepared import list_splits, read_split

if TYPE_CHECKING:
    from joint_qe.research.classical.training import Resources

_FEWEST_ROWS = 10
_EMBEDDED = {"bleu2vec.words", "bleu2vec.phrases"}
_USERS = {"corpus": {"quest", *_EMBEDDED}, "vectors": _EMBEDDED, "dictionary": _EMBEDDED}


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
    add_running_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if args.batch_size < 1:
        raise JointQeError(f"the batch size must be at least 1, not {args.batch_size}")
    options, runtime = pick(ForestOptions, args), pick(RuntimeOptions, args)
    label, train = _labelled(read_split(args.data, "train"), options.label, args.data)
    held_out = {split: read_split(args.data, split) for split in list_splits(args.data) if split != "train"}
    families, view_options = _features(args, train)

    import numpy as np

    from joint_qe.evaluation.correlation import pearson
    from joint_qe.model.evidence import EvidenceGatherer
    from joint_qe.model.joint import UntrainedModel
    from joint_qe.model.predictor import NeuralPredictor, find_device
    from joint_qe.research.classical.forest import save_forest
    from joint_qe.research.classical.training import FeatureMaker
    from joint_qe.research.classical.trees import search_forest
    from joint_qe.store.folders import writing_model

    with writing_model(args.output) as folder:
        resources, model = _resources(args), UntrainedModel(EvidenceGatherer.from_pretrained(view_options))
        if not families and not model.gatherer.columns:
            raise JointQeError("there is no feature to train on; give --nmt, --reverse-nmt, --logged or --corpus")
        weights = model.state_dict()
        views = NeuralPredictor(model, runtime, find_device(args.device))
        others = [example for rows in held_out.values() for example in rows]
        maker = FeatureMaker(views, families, train, others, resources, options.forest_seed, not args.quiet)
        table, labels = maker.training_table(args.batch_size), np.array([example.labels.of(label) for example in train])
        if not args.quiet:
            print("searching for the forest's settings", file=sys.stderr)
        forest = search_forest(
            table, labels, [example.segment.src for example in train], options.trees, options.forest_seed
        )
        save_forest(folder, views, weights, maker.text, forest, label)

    width = max(map(len, maker.columns)) + 2
    for importance, column in sorted(zip(forest.feature_importances_, maker.columns, strict=True), reverse=True):
        print(f"{column.ljust(width)}{importance:.3f}")
    if valid := [example for example in held_out.get("valid", ()) if example.labels.of(label) is not None]:
        gold = np.array([example.labels.of(label) for example in valid])
        correlation = pearson(forest.predict(maker.table(valid, args.batch_size)), gold)
        print(f"\nPearson with {label} on valid: {correlation:.4f}")


def _labelled(rows: list[Example], label: str | None, data: Path) -> tuple[str, list[Example]]:
    heads = [label] if label else QUALITY_LABELS
    for head in heads:
        kept = [example for example in rows if example.labels.of(head) is not None]
        if len({example.segment.src for example in kept}) >= _FEWEST_ROWS:
            return head, kept
    raise JointQeError(
        f"{data}/train.jsonl has under {_FEWEST_ROWS} sources with {' or '.join(heads)}; label more rows"
    )


def _features(args: argparse.Namespace, train: list[Example]) -> tuple[list[str], ViewOptions]:
    """The text features' families, and the views' options with the rest of --features."""
    items = [item.strip() for item in (args.features or FOREST_FEATURES).split(",")]
    if not (args.features or args.corpus or any(example.labels.pe for example in train)):
        items.remove("quest")
    families = [family for item in items for family in TEXT_FEATURES.get(item, ())]
    for flag, users in _USERS.items():
        if getattr(args, flag) and not users & set(families):
            raise JointQeError(f"no feature uses --{flag}; add bleu2vec.words to --features, or drop it")
    langs = {example.segment.lang for example in train}
    options = replace(
        pick(ViewOptions, args),
        lang=args.lang or (langs.pop() if len(langs) == 1 else None),
        features=",".join(item for item in items if item not in TEXT_FEATURES) or "none",
        passes=FOREST_PASSES if args.passes is None else args.passes,
    )
    if args.features and options.features != "none" and not (options.nmt or options.reverse_nmt or options.logged):
        raise JointQeError(
            f"--features {options.features} needs a view; give --nmt, --reverse-nmt or --logged, "
            f"or choose from {', '.join(TEXT_FEATURES)}"
        )
    return families, options


def _resources(args: argparse.Namespace) -> "Resources":
    from joint_qe.research.classical.corpus import words_of
    from joint_qe.research.classical.dictionary import read_dictionary
    from joint_qe.research.classical.embeddings import read_vectors
    from joint_qe.research.classical.training import Resources

    encoding = args.encoding
    return Resources(
        args.corpus and [(words_of(src), words_of(tgt)) for src, tgt in read_parallel(args.corpus, encoding)],
        args.vectors and (read_vectors(args.vectors[0], encoding), read_vectors(args.vectors[1], encoding)),
        args.dictionary and read_dictionary(args.dictionary, encoding),
    )
