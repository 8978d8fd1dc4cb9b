"""Cross-lingual BLEU2VEC (Yankovskaya et al. 2018): BLEU of a translation against its source, with partial credit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from joint_qe.errors import JointQeError
from joint_qe.nmt.backends.encoder_decoder import EncoderDecoder
from joint_qe.nmt.tracer import Tracer
from joint_qe.research.classical.dictionary import Dictionary
from joint_qe.research.classical.embeddings import JOINER, Embeddings
from joint_qe.research.classical.mapping import fit_map, unit
from joint_qe.research.classical.ngrams import ORDERS
from joint_qe.text.alignment import Words
from joint_qe.text.batching import Row
from joint_qe.text.subwords import MAX_SUBWORDS


@dataclass(frozen=True)
class Text:
    """Tokens with their unit vectors. `phrases` may have a vector of its own for a run of them."""

    tokens: Words
    vectors: np.ndarray
    phrases: Embeddings | None = None

    def ngrams(self, n: int) -> tuple[list[str], np.ndarray]:
        """Without a vector of its own, an n-gram takes its tokens' mean direction."""
        count = max(len(self.tokens) - n + 1, 0)
        names = [JOINER.join(self.tokens[at : at + n]) for at in range(count)]
        vectors = unit(np.sum([self.vectors[place : place + count] for place in range(n)], 0))
        if self.phrases:
            own = self.phrases.of(names)
            vectors = np.where(own.any(1, keepdims=True), own, vectors)
        return names, vectors


def bleu2vec(src: Text, mt: Text) -> float:
    """From 0 to 1. Orders that are longer than either side are left out."""
    orders = ORDERS[: min(len(src.tokens), len(mt.tokens))]
    if not orders:
        return 0.0
    precisions = [_precision(*src.ngrams(n), *mt.ngrams(n)) for n in orders]
    return min(1.0, math.exp(1 - len(src.tokens) / len(mt.tokens))) * math.prod(precisions) ** (1 / len(orders))


def _precision(src: list[str], src_vectors: np.ndarray, mt: list[str], mt_vectors: np.ndarray) -> float:
    """Exact matches earn 1. The rest earn their cosine, in the one-to-one alignment that earns most."""
    from scipy.optimize import linear_sum_assignment  # it takes half a second, and every scorer imports this file

    unmatched: dict[str, list[int]] = {}
    for position, name in enumerate(src):
        unmatched.setdefault(name, []).append(position)
    mt_left = []
    for position, name in enumerate(mt):
        if unmatched.get(name):
            unmatched[name].pop()
        else:
            mt_left.append(position)
    src_left = [position for positions in unmatched.values() for position in positions]
    cosines = (mt_vectors[mt_left] @ src_vectors[src_left].T).clip(0, 1)
    return (len(mt) - len(mt_left) + float(cosines[linear_sum_assignment(cosines, maximize=True)].sum())) / len(mt)


@dataclass(frozen=True)
class SharedSpace:
    """Two languages' words, with the source's vectors mapped onto the target's."""

    source: Embeddings
    target: Embeddings

    @classmethod
    def build(cls, source: Embeddings, target: Embeddings, dictionary: Dictionary) -> "SharedSpace":
        seed = [(source.rows[a], target.rows[b]) for a, b in dictionary if a in source.rows and b in target.rows]
        if not seed:
            raise JointQeError(
                "no pair of the seed dictionary has vectors for both its words; "
                "put the source language first in --dictionary, --vectors and --corpus"
            )
        rotation = fit_map(source.vectors, target.vectors, np.array(seed))
        return cls(Embeddings(source.words, unit(source.vectors @ rotation)), target)

    def __call__(self, src: Words, mt: Words, phrases: bool) -> float:
        # The alignment is cubic in the length.
        sides = (src[:MAX_SUBWORDS], self.source), (mt[:MAX_SUBWORDS], self.target)
        return bleu2vec(*(Text(words, table.of(words), table if phrases else None) for words, table in sides))

    def stored(self) -> tuple[list[list[str]], dict[str, np.ndarray]]:
        return [self.source.words, self.target.words], {"source": self.source.vectors, "target": self.target.vectors}

    @classmethod
    def restore(cls, words: list[list[str]], arrays: Mapping[str, np.ndarray]) -> "SharedSpace":
        return cls(Embeddings(words[0], arrays["source"]), Embeddings(words[1], arrays["target"]))


class SubwordSpace:
    """An NMT model's own tables. `rotation` maps its encoder's onto its decoder's, unless they are one table."""

    def __init__(self, view: Tracer, rotation: np.ndarray | None) -> None:
        self._view, self.rotation = _with_tables(view), rotation

    @classmethod
    def build(cls, tracer: Tracer) -> "SubwordSpace":
        view = _with_tables(tracer)
        names = view.transformer.architecture.tables
        if names[0] == names[1]:
            return cls(view, None)
        return cls(view, fit_map(*(_vectors(view, side, slice(None)) for side in (0, 1))))

    def __call__(self, row: Row) -> float:
        order = -1 if self._view.name == "reverse" else 1
        given, scored = (row.src.text, row.mt.text)[::order]
        return bleu2vec(*(self._text(given, 0), self._text(scored, 1))[::order])

    def _text(self, text: str, side: int) -> Text:
        subwords = (self._view.codec.encode_target if side else self._view.codec.encode_source)(text).cut(MAX_SUBWORDS)
        kept = [(index, span) for index, span in zip(subwords.ids, subwords.spans, strict=True) if span]
        vectors = _vectors(self._view, side, [index for index, _ in kept])
        if not side and self.rotation is not None:
            vectors = unit(vectors @ self.rotation)
        return Text([text[start:end].strip() for _, (start, end) in kept], vectors)


def _with_tables(view: Tracer) -> EncoderDecoder:
    if not isinstance(view, EncoderDecoder):
        raise JointQeError("bleu2vec.subwords needs an encoder-decoder NMT model; leave it out of --features")
    return view


def _vectors(view: EncoderDecoder, side: int, ids: slice | list[int]) -> np.ndarray:
    table = view.transformer.tables[view.transformer.architecture.tables[side]]
    return unit(table.detach()[ids].float().cpu().numpy())
