"""One language's word and phrase vectors, trained with gensim or read from a `.vec` file."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from joint_qe.errors import JointQeError
from joint_qe.files.inputs import read_lines
from joint_qe.research.classical.mapping import centred
from joint_qe.text.alignment import Words

JOINER = "_"
MOST_WORDS = 100_000

_WIDTH = 300
_LEAST_PHRASE_COUNT = 10


class Embeddings:
    """Unit vectors, most frequent word first."""

    def __init__(self, words: list[str], vectors: np.ndarray) -> None:
        self.words, self.vectors = words, vectors
        self.rows = {word: row for row, word in enumerate(words)}

    def of(self, words: Words) -> np.ndarray:
        """Zeros for a word that it lacks."""
        rows = np.array([self.rows.get(word, -1) for word in words], np.int64)
        return self.vectors[rows] * (rows >= 0)[:, None]


def train_embeddings(sentences: Sequence[Words], seed: int) -> Embeddings:
    """fastText's CBOW. One worker, since several give other vectors on every run."""
    try:
        from gensim.models import FastText
    except ModuleNotFoundError:
        raise JointQeError(
            "training embeddings needs gensim; install joint-qe's embeddings extra "
            "(pip install '.[embeddings]' in a clone), or give --vectors"
        ) from None
    tokens = sum(map(len, sentences))
    model = FastText(
        vector_size=_WIDTH,
        min_count=2,
        max_final_vocab=MOST_WORDS,
        bucket=min(max(tokens // 4, 1), 2_000_000),
        workers=1,
        seed=seed,
    )
    model.build_vocab(sentences)
    if not len(model.wv):
        raise JointQeError("no word occurs twice, so there is nothing to train embeddings on; give a larger --corpus")
    model.train(sentences, total_examples=len(sentences), epochs=model.epochs)
    return Embeddings(list(model.wv.index_to_key), centred(model.wv.vectors))


def with_phrases(sentences: Sequence[Words], seed: int) -> list[list[str]]:
    """Join frequent runs of two or three words at random, so that both they and their words get vectors."""
    counts = Counter(tuple(s[at : at + n]) for s in sentences for n in (2, 3) for at in range(len(s) - n + 1))
    rng = random.Random(seed)

    def joined(words: Words) -> Iterator[str]:
        at = 0
        while at < len(words):
            run = tuple(words[at : at + rng.choice((1, 2, 3))])
            run = run if counts[run] >= _LEAST_PHRASE_COUNT else run[:1]
            yield JOINER.join(run)
            at += len(run)

    return [list(joined(sentence)) for sentence in sentences]


def read_vectors(path: Path, encoding: str) -> Embeddings:
    """fastText's text format. Of words that differ only in case, the first stands."""
    vectors: dict[str, np.ndarray] = {}
    width = 0
    for number, line in enumerate(islice(read_lines(path, encoding), MOST_WORDS + 1), 1):
        word, *cells = line.rstrip(" ").split(" ")
        is_header = number == 1 and len(cells) == 1 and (word + cells[0]).isdecimal()
        if is_header or not line.strip():
            continue
        width = width or len(cells)
        try:
            vector = np.array(cells, np.float32)
        except ValueError:
            vector = np.zeros(0, np.float32)
        if not len(vector) == width > 0 or not np.isfinite(vector).all():
            raise JointQeError(
                f"{path}, line {number}: this is not a word and {width or 'its'} numbers with spaces between; "
                "give fastText's .vec text format"
            )
        vectors.setdefault(word.casefold(), vector)
    if not vectors:
        raise JointQeError(f"{path} has no vectors; give fastText's .vec text format")
    return Embeddings(list(vectors), centred(np.stack(list(vectors.values()))))
