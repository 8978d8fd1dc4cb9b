"""The features that a forest trains on, made so that no row's features know its own post-edit."""

import zlib
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from tqdm import tqdm

from joint_qe.errors import JointQeError
from joint_qe.model.predictor import NeuralPredictor
from joint_qe.options import DEFAULT_BATCH_SIZE
from joint_qe.records import Example
from joint_qe.research.classical.bleu2vec import SharedSpace, SubwordSpace
from joint_qe.research.classical.corpus import Corpus, words_of
from joint_qe.research.classical.dictionary import Dictionary, induce_dictionary
from joint_qe.research.classical.embeddings import Embeddings, train_embeddings, with_phrases
from joint_qe.research.classical.quest import Quest
from joint_qe.research.classical.text_features import QUEST_COLUMNS, TextFeatures
from joint_qe.text.alignment import Words
from joint_qe.text.batching import Row

_FOLDS = 5


@dataclass(frozen=True)
class Resources:
    """What the user brings for the text features. The training rows stand in for what is None."""

    corpus: Corpus | None = None
    vectors: tuple[Embeddings, Embeddings] | None = None
    dictionary: Dictionary | None = None


class FeatureMaker:
    """Builds the text features that `families` names, and with the views' own makes tables of rows by `columns`.

    A corpus loses every pair whose source is that of a row in `train` or `held_out`. Without a corpus, QuEst counts
    the training post-edits, and a training row gets the counts of the other folds. Embeddings, which take too long
    for that, learn from the training rows' translations and never see a post-edit.
    """

    def __init__(
        self,
        views: NeuralPredictor,
        families: Sequence[str],
        train: Sequence[Example],
        held_out: Sequence[Example],
        resources: Resources,
        seed: int,
        progress: bool,
    ) -> None:
        self._views, self._train, self._progress = views, train, progress
        sources = [words_of(example.segment.src) for example in train]
        barred = [words_of(example.segment.src) for example in held_out]
        self._is_folded = "quest" in families and resources.corpus is None
        if resources.corpus is None:
            edits = [words_of(example.labels.pe or "") for example in train]
            translations = [words_of(example.segment.mt) for example in train]
            self._corpus, unedited = (
                _without(zip(sources, targets, strict=True), barred) for targets in (edits, translations)
            )
        else:
            self._corpus = unedited = _without(resources.corpus, barred + sources)
        self._folds = np.array([_fold(source) for source in sources])

        if "bleu2vec.subwords" in families and not views.model.gatherer.nmt_views:
            raise JointQeError("bleu2vec.subwords needs an NMT model in use; give --nmt, and add attention or tp")
        variants = [name for name in ("words", "phrases") if f"bleu2vec.{name}" in families]
        self.text = TextFeatures(
            _quest(self._corpus) if "quest" in families else None,
            {name: _space(name, unedited, resources, seed) for name in self._shown(variants, "embeddings", "space")},
            SubwordSpace.build(views.model.gatherer.nmt_views[0]) if "bleu2vec.subwords" in families else None,
        )
        self.columns = views.columns + self.text.columns

    def training_table(self, batch_size: int = DEFAULT_BATCH_SIZE) -> np.ndarray:
        counted = np.zeros((len(self._train), len(QUEST_COLUMNS)))
        for fold in self._shown(range(_FOLDS * self._is_folded), "corpus counts", "fold"):
            quest = _quest([pair for pair in self._corpus if _fold(pair[0]) != fold])
            for index in np.flatnonzero(self._folds == fold).tolist():
                segment = self._train[index].segment
                counted[index] = quest(words_of(segment.src), words_of(segment.mt))
        table = self.table(self._train, batch_size)
        if self._is_folded:
            table[:, [self.columns.index(name) for name in QUEST_COLUMNS]] = counted
        return table

    def table(self, examples: Sequence[Example], batch_size: int = DEFAULT_BATCH_SIZE) -> np.ndarray:
        """The features as the saved forest computes them."""
        rows = [Row.of(example.segment) for example in examples]
        order = sorted(range(len(rows)), key=lambda index: self._views.length(rows[index]))
        table = np.zeros((len(rows), len(self.columns)))
        for start in self._shown(range(0, len(rows), batch_size), "features", "batch"):
            places = order[start : start + batch_size]
            for place, estimate in zip(places, self._views([rows[place] for place in places]), strict=True):
                table[place] = [*estimate.features.values(), *self.text(rows[place]).values()]
        return table

    def _shown(self, items: Sequence[Any], title: str, unit: str) -> Iterable[Any]:
        return tqdm(items, title, unit=unit, delay=2, mininterval=1, disable=not self._progress)


def _without(pairs: Iterable[tuple[Words, Words]], sources: Iterable[Words]) -> Corpus:
    barred = set(map(tuple, sources))
    return [(source, target) for source, target in pairs if source and target and tuple(source) not in barred]


def _fold(source: Words) -> int:
    """By the text, so that a repeated source cannot see its twin's post-edit."""
    return zlib.crc32(" ".join(source).encode()) % _FOLDS


def _quest(corpus: Corpus) -> Quest:
    if not corpus:
        raise JointQeError(
            "quest needs parallel text other than the rows that it scores; "
            "give --corpus, or more training rows with post-edits, or leave it out of --features"
        )
    return Quest.build(corpus)


def _space(variant: str, corpus: Corpus, resources: Resources, seed: int) -> SharedSpace:
    if not corpus and None in (resources.vectors, resources.dictionary):
        raise JointQeError("bleu2vec needs parallel text other than the rows that it scores; give another --corpus")
    if variant == "phrases":
        sides = (with_phrases([pair[side] for pair in corpus], seed) for side in (0, 1))
        joined: Corpus = list(zip(*sides, strict=True))
    else:
        joined = corpus
    with ThreadPoolExecutor(2) as pool:  # gensim lets go of the interpreter while it trains
        source, target = resources.vectors or pool.map(train_embeddings, zip(*joined, strict=True), (seed, seed))
    dictionary = induce_dictionary(corpus) if resources.dictionary is None else resources.dictionary
    return SharedSpace.build(source, target, dictionary)
