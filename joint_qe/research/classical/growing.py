"""From a prepared folder to a forest's model folder."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from joint_qe.errors import JointQeError
from joint_qe.evaluation.correlation import pearson
from joint_qe.files.inputs import read_parallel
from joint_qe.heads import QUALITY_LABELS
from joint_qe.model.evidence import EvidenceGatherer
from joint_qe.model.joint import UntrainedModel
from joint_qe.model.predictor import NeuralPredictor, find_device
from joint_qe.options import FOREST_FEATURES, FOREST_PASSES, TEXT_FEATURES, ForestOptions, RuntimeOptions, ViewOptions
from joint_qe.records import Example
from joint_qe.research.classical.corpus import words_of
from joint_qe.research.classical.dictionary import read_dictionary
from joint_qe.research.classical.embeddings import read_vectors
from joint_qe.research.classical.forest import save_forest
from joint_qe.research.classical.training import FeatureMaker, Resources
from joint_qe.research.classical.trees import search_forest
from joint_qe.store.folders import writing_model
from joint_qe.training.datasets.prepared import list_splits, read_split

_FEWEST_ROWS = 10
_EMBEDDED = {"bleu2vec.words", "bleu2vec.phrases"}
_USERS = {"corpus": {"quest", *_EMBEDDED}, "vectors": _EMBEDDED, "dictionary": _EMBEDDED}


@dataclass(frozen=True)
class TextFiles:
    """What the text features learn from. `corpus` and `vectors` have a file for each language."""

    corpus: Sequence[Path] | None
    vectors: Sequence[Path] | None
    dictionary: Path | None
    encoding: str

    def read(self) -> Resources:
        encoding = self.encoding
        return Resources(
            [(words_of(src), words_of(tgt)) for src, tgt in read_parallel(self.corpus, encoding)]
            if self.corpus
            else None,
            (read_vectors(self.vectors[0], encoding), read_vectors(self.vectors[1], encoding))
            if self.vectors
            else None,
            read_dictionary(self.dictionary, encoding) if self.dictionary else None,
        )


def grow_forest(
    data: Path,
    output: Path,
    options: ForestOptions,
    view_changes: Mapping[str, Any],
    files: TextFiles,
    runtime: RuntimeOptions,
    device: str | None,
    batch_size: int,
    progress: bool,
) -> tuple[dict[str, float], str, float | None]:
    """Gives each feature's importance, the label that was learnt, and Pearson on the valid split."""
    if batch_size < 1:
        raise JointQeError(f"the batch size must be at least 1, not {batch_size}")
    label, train = _labelled(read_split(data, "train"), options.label, data)
    held_out = {split: read_split(data, split) for split in list_splits(data) if split != "train"}
    families, view_options = _features(view_changes, files, train)
    with writing_model(output) as folder:
        resources, model = files.read(), UntrainedModel(EvidenceGatherer.from_pretrained(view_options))
        if not families and not model.gatherer.columns:
            raise JointQeError("there is no feature to train on; give --nmt, --reverse-nmt, --logged or --corpus")
        weights = model.state_dict()
        views = NeuralPredictor(model, runtime, find_device(device))
        others = [example for rows in held_out.values() for example in rows]
        maker = FeatureMaker(views, families, train, others, resources, options.forest_seed, progress)
        table, labels = maker.training_table(batch_size), np.array([example.labels.of(label) for example in train])
        if progress:
            print("searching for the forest's settings", file=sys.stderr)
        forest = search_forest(
            table, labels, [example.segment.src for example in train], options.trees, options.forest_seed
        )
        save_forest(folder, views, weights, maker.text, forest, label)

    correlation = None
    if valid := [example for example in held_out.get("valid", ()) if example.labels.of(label) is not None]:
        gold = np.array([example.labels.of(label) for example in valid])
        correlation = float(pearson(forest.predict(maker.table(valid, batch_size)), gold))
    return dict(zip(maker.columns, forest.feature_importances_, strict=True)), label, correlation


def _labelled(rows: list[Example], label: str | None, data: Path) -> tuple[str, list[Example]]:
    heads = [label] if label else QUALITY_LABELS
    for head in heads:
        kept = [example for example in rows if example.labels.of(head) is not None]
        if len({example.segment.src for example in kept}) >= _FEWEST_ROWS:
            return head, kept
    raise JointQeError(
        f"{data}/train.jsonl has under {_FEWEST_ROWS} sources with {' or '.join(heads)}; label more rows"
    )


def _features(given: Mapping[str, Any], files: TextFiles, train: list[Example]) -> tuple[list[str], ViewOptions]:
    """The text features' families, and the views' options with the rest of --features."""
    asked = given.get("features")
    items = [item.strip() for item in (asked or FOREST_FEATURES).split(",")]
    if not (asked or files.corpus or any(example.labels.pe for example in train)):
        items.remove("quest")
    families = [family for item in items for family in TEXT_FEATURES.get(item, ())]
    for flag, users in _USERS.items():
        if getattr(files, flag) and not users & set(families):
            raise JointQeError(f"no feature uses --{flag}; add bleu2vec.words to --features, or drop it")
    langs = {example.segment.lang for example in train}
    options = replace(
        ViewOptions(**given),
        lang=given.get("lang") or (langs.pop() if len(langs) == 1 else None),
        features=",".join(item for item in items if item not in TEXT_FEATURES) or "none",
        passes=given.get("passes", FOREST_PASSES),
    )
    if asked and options.features != "none" and not (options.nmt or options.reverse_nmt or options.logged):
        raise JointQeError(
            f"--features {options.features} needs a view; give --nmt, --reverse-nmt or --logged, "
            f"or choose from {', '.join(TEXT_FEATURES)}"
        )
    return families, options
