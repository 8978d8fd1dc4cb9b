"""Counts of 1- to 3-grams, and a language model on them. On sorted arrays, which save without a pickle."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from joint_qe.text.alignment import Words

ORDERS = (1, 2, 3)

_BITS = 21  # of each word in an n-gram's int64 key
_START, _END, _UNKNOWN, _FIRST_WORD = range(4)


class Ngrams:
    """`arrays` has each order's sorted `keys` and their `counts`. Sentence starts and ends are counted too."""

    def __init__(self, words: list[str], arrays: Mapping[str, np.ndarray]) -> None:
        self.words, self.arrays = words, dict(arrays)
        self._ids = {word: index for index, word in enumerate(words, _FIRST_WORD)}
        self._totals = {n: np.concatenate([[0], arrays[f"counts{n}"].cumsum()]) for n in ORDERS if arrays}

    @classmethod
    def count(cls, sentences: Sequence[Words]) -> "Ngrams":
        frequent = Counter(word for sentence in sentences for word in sentence).most_common(2**_BITS - _FIRST_WORD - 1)
        empty = cls([word for word, _ in frequent], {})
        ids = np.concatenate([empty._padded(sentence) for sentence in sentences])
        arrays = {}
        for n in ORDERS:
            keys = _keys(ids, n)[ids[n - 1 :] != _START]
            arrays[f"keys{n}"], arrays[f"counts{n}"] = np.unique(keys, return_counts=True)
        return cls(empty.words, arrays)

    def positions(self, words: Words) -> np.ndarray:
        """Each word's place in `self.words`, or -1."""
        return self._padded(words)[2:-1] - _FIRST_WORD

    def frequencies(self, words: Words, n: int) -> np.ndarray:
        """How often the corpus has each of the sentence's n-grams."""
        keys = _keys(self._padded(words)[2:-1], n)
        return self._between(n, keys, keys + 1)[0]

    def quartile_limits(self, n: int) -> tuple[int, int]:
        """With the n-grams rarest first, the counts at which a quarter and three quarters of all uses are reached."""
        parts = [self.arrays[f"keys{n}"] >> (_BITS * place) & (2**_BITS - 1) for place in range(n)]
        counts = np.sort(self.arrays[f"counts{n}"][np.min(parts, 0) >= _FIRST_WORD])
        if not len(counts):
            return 0, 0
        low, high = counts[np.searchsorted(counts.cumsum(), np.array([0.25, 0.75]) * counts.sum())]
        return int(low), int(high)

    def logprob(self, words: Words) -> float:
        """The natural log for the words and the end, by interpolated Witten-Bell trigrams over a uniform base."""
        ids = self._padded(words)
        chances = np.full(len(words) + 1, 1 / (len(self.words) + 2))
        for n in ORDERS:
            keys = _keys(ids, n)[-len(chances) :]
            history = keys >> _BITS << _BITS
            uses, followers = self._between(n, history, history + 2**_BITS)
            mixed = (self._between(n, keys, keys + 1)[0] + followers * chances) / np.maximum(uses + followers, 1)
            chances = np.where(uses > 0, mixed, chances)
        return float(np.log(chances).sum())

    def _padded(self, words: Words) -> np.ndarray:
        return np.array([_START, _START, *(self._ids.get(word, _UNKNOWN) for word in words), _END], np.int64)

    def _between(self, n: int, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The uses, and the distinct n-grams, with keys from `low` and under `high`."""
        first, last = (self.arrays[f"keys{n}"].searchsorted(edge) for edge in (low, high))
        return self._totals[n][last] - self._totals[n][first], last - first


def _keys(ids: np.ndarray, n: int) -> np.ndarray:
    keys = ids
    for place in range(1, n):
        keys = keys[:-1] << _BITS | ids[place:]
    return keys
