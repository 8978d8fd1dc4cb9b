"""QuEst's 17 baseline features (Specia et al. 2013), from the statistics of a parallel corpus.

`mt_occurrences` is MT words over distinct MT words. `translations` is the mean number of a source word's IBM model 1
translations, and `rare_translations` divides each word's number by its frequency. `Ngrams_q1` and `Ngrams_q4` are the
shares of source n-grams in the rarest and in the most frequent quarter of the corpus's n-gram uses.
"""

import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np

from joint_qe.research.classical.corpus import Corpus, translation_table
from joint_qe.research.classical.ngrams import ORDERS, Ngrams
from joint_qe.text.alignment import Words

NAMES = (
    "src_tokens",
    "mt_tokens",
    "src_token_length",
    "src_logprob",
    "mt_logprob",
    "mt_occurrences",
    "translations",
    "rare_translations",
    *(f"{n}grams_q{quartile}" for n in ORDERS for quartile in (1, 4)),
    "src_seen",
    "src_punctuation",
    "mt_punctuation",
)
_TRANSLATION_CHANCES = (0.2, 0.01)


class Quest:
    """`translations` is [source words + 1, 2]: how many each has over each chance. The last row is for unseen words."""

    def __init__(self, source: Ngrams, target: Ngrams, translations: np.ndarray) -> None:
        self._source, self._target, self._translations = source, target, translations
        self._limits = {n: source.quartile_limits(n) for n in ORDERS}

    @classmethod
    def build(cls, corpus: Corpus) -> "Quest":
        source, target = (Ngrams.count(side) for side in zip(*corpus, strict=True))
        table = translation_table(corpus)
        owners = source.positions(table.source_words)[table.sources]
        kept = [owners[(owners >= 0) & (table.probabilities > chance)] for chance in _TRANSLATION_CHANCES]
        return cls(source, target, np.column_stack([np.bincount(k, minlength=len(source.words) + 1) for k in kept]))

    def __call__(self, src: Words, mt: Words) -> list[float]:
        """The features in the order of `NAMES`. A mean over nothing is 0."""
        frequencies = {n: self._source.frequencies(src, n) for n in ORDERS}
        likely, possible = self._translations[self._source.positions(src)].T
        quartiles = [
            _mean(members)
            for n, (low, high) in self._limits.items()
            for members in ((frequencies[n] > 0) & (frequencies[n] <= low), frequencies[n] > high)
        ]
        return [
            len(src),
            len(mt),
            _mean([len(word) for word in src]),
            self._source.logprob(src),
            self._target.logprob(mt),
            len(mt) / max(len(set(mt)), 1),
            _mean(likely),
            _mean(possible / np.maximum(frequencies[1], 1)),
            *quartiles,
            _mean(frequencies[1] > 0),
            *(sum(unicodedata.category(word[0]).startswith("P") for word in side) for side in (src, mt)),
        ]

    def stored(self) -> tuple[list[list[str]], dict[str, np.ndarray]]:
        sides = {"source": self._source, "target": self._target}
        arrays = {f"{side}.{name}": array for side, ngrams in sides.items() for name, array in ngrams.arrays.items()}
        return [ngrams.words for ngrams in sides.values()], arrays | {"translations": self._translations}

    @classmethod
    def restore(cls, words: list[list[str]], arrays: Mapping[str, np.ndarray]) -> "Quest":
        source, target = (
            Ngrams(own, under(side, arrays)) for side, own in zip(("source", "target"), words, strict=True)
        )
        return cls(source, target, arrays["translations"])


def under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The arrays named `prefix.NAME`, by NAME."""
    return {name.removeprefix(f"{prefix}."): array for name, array in arrays.items() if name.startswith(f"{prefix}.")}


def _mean(values: Sequence[float] | np.ndarray) -> float:
    return float(np.sum(values)) / max(len(values), 1)
