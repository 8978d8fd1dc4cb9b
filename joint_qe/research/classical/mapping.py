"""An orthogonal map between two embedding spaces: Procrustes, refined on CSLS neighbours (Conneau et al. 2017).

Vectors are rows, with the most frequent words first.
"""

import numpy as np

_NEIGHBOURS = 10
_FREQUENT = 4000
_REFINEMENTS = 5
_UNSEEDED_REFINEMENTS = 50


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def centred(vectors: np.ndarray) -> np.ndarray:
    """Unit vectors without the direction that they all share, which would make every cosine high."""
    vectors = unit(vectors)
    return unit(vectors - vectors.mean(0))


def procrustes(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The orthogonal W that brings `source @ W` closest to `target`."""
    left, _, right = np.linalg.svd(source.T @ target, full_matrices=False)
    return left @ right


def csls(source: np.ndarray, target: np.ndarray, neighbours: int = _NEIGHBOURS) -> np.ndarray:
    """Twice the cosine, less each side's mean cosine with its nearest neighbours, which holds back hubs."""
    cosines = source @ target.T

    def crowding(rows: np.ndarray) -> np.ndarray:
        count = min(neighbours, rows.shape[1])
        return np.partition(rows, -count, axis=1)[:, -count:].mean(1)

    return 2 * cosines - crowding(cosines)[:, None] - crowding(cosines.T)


def fit_map(source: np.ndarray, target: np.ndarray, seed: np.ndarray | None = None) -> np.ndarray:
    """W for unit vectors. `seed` is [pairs, 2] row numbers of translations, which every round keeps."""
    frequent = source[:_FREQUENT], target[:_FREQUENT]
    pairs = _by_profile(*frequent) if seed is None else seed
    for _ in range(_UNSEEDED_REFINEMENTS if seed is None else _REFINEMENTS):
        rotation = procrustes(source[pairs[:, 0]], target[pairs[:, 1]])
        found = _mutual_best(csls(frequent[0] @ rotation, frequent[1]))
        pairs, earlier = found if seed is None else np.unique(np.concatenate([seed, found]), axis=0), pairs
        if np.array_equal(pairs, earlier):
            break
    return procrustes(source[pairs[:, 0]], target[pairs[:, 1]])


def _by_profile(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """First guesses with no dictionary: a word's sorted cosines within its own space survive any rotation.

    This is Artetxe et al.'s (2018) start. Unlike an adversarial one, it needs no GPU and no luck.
    """
    count = min(len(source), len(target))
    source, target = (centred(np.sort(side[:count] @ side[:count].T, axis=1)) for side in (source, target))
    return _mutual_best(csls(source, target))


def _mutual_best(scores: np.ndarray) -> np.ndarray:
    best = scores.argmax(1)
    rows = np.flatnonzero(scores.argmax(0)[best] == np.arange(len(best)))
    return np.column_stack([rows, best[rows]])
