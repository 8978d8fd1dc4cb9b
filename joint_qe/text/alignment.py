"""IBM model 1 (Brown et al. 1993), and word alignments from it. On arrays, since corpora are large."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from joint_qe.errors import JointQeError

Words = Sequence[str]
Links = list[tuple[int, int]]
"""Pairs of a source word's and a target word's position."""

NULL = ""
_ITERATIONS = 5
_DIAGONAL_TENSION = 4.0
_NULL_SHARE = 0.08
_LONGEST = 400
"""Words that are aligned at once. Every word of one side is weighed against every word of the other."""


@dataclass(frozen=True)
class TranslationTable:
    """P(target word given source word), for the pairs that met. Source word 0 is `NULL`."""

    source_words: list[str]
    target_words: list[str]
    sources: np.ndarray
    targets: np.ndarray
    probabilities: np.ndarray


def ibm1(pairs: Sequence[tuple[Words, Words]]) -> TranslationTable:
    return _train(pairs, diagonal=False)[0]


def align(pairs: Sequence[tuple[Words, Words]]) -> list[Links]:
    """Link each target word to its likeliest source word, favouring the diagonal as fast_align does.

    The pairs are all that it learns from, so the more there are, the better.
    """
    parts = [(n, *part) for n, (source, target) in enumerate(pairs) for part in _parts(len(source), len(target))]
    found = _align([(pairs[n][0][source], pairs[n][1][target]) for n, source, target in parts])
    links: list[Links] = [[] for _ in pairs]
    for (n, source, target), own in zip(parts, found, strict=True):
        links[n] += [(source.start + in_source, target.start + in_target) for in_source, in_target in own]
    return links


def _parts(source_words: int, target_words: int) -> list[tuple[slice, slice]]:
    """A long pair is cut at the same shares of both sides."""
    count = math.ceil(max(source_words, target_words, 1) / _LONGEST)
    source, target = (
        [slice(words * part // count, words * (part + 1) // count) for part in range(count)]
        for words in (source_words, target_words)
    )
    return list(zip(source, target, strict=True))


def _align(pairs: Sequence[tuple[Words, Words]]) -> list[Links]:
    folded = [([word.casefold() for word in source], [word.casefold() for word in target]) for source, target in pairs]
    weights = _train(folded, diagonal=True)[1]
    ends = np.cumsum([(len(source) + 1) * len(target) for source, target in pairs])
    best = (
        table.reshape(len(target), len(source) + 1).argmax(1).tolist()
        for (source, target), table in zip(pairs, np.split(weights, ends), strict=False)
    )
    return [[(source - 1, target) for target, source in enumerate(row) if source] for row in best]


def parse_links(text: str, source_words: int, target_words: int) -> Links:
    """Read the Pharaoh format: `0-0 2-1`, from 0, with the source first."""
    links = []
    for item in text.split():
        source, _, target = item.partition("-")
        if not (source.isdecimal() and target.isdecimal()):
            raise JointQeError(f"{item!r} is not a link; write SOURCE-TARGET positions from 0, such as 0-1")
        if int(source) >= source_words or int(target) >= target_words:
            raise JointQeError(
                f"the link {item} is outside {source_words} source and {target_words} target words; "
                "check --aligned-to, and give the tokenised text that was aligned, with --pretokenized"
            )
        links.append((int(source), int(target)))
    return links


def _train(pairs: Sequence[tuple[Words, Words]], diagonal: bool) -> tuple[TranslationTable, np.ndarray]:
    """The table, and the weight of every cell: for each target word in turn, `NULL` and then each source word."""
    source_ids: dict[str, int] = {NULL: 0}
    target_ids: dict[str, int] = {}
    cells, priors, widths = [np.zeros(0, np.int64)], [np.zeros(0)], []
    for source, target in pairs:
        columns = np.array([0, *(source_ids.setdefault(word, len(source_ids)) for word in source)], np.int64)
        rows = np.array([target_ids.setdefault(word, len(target_ids)) for word in target], np.int64)
        cells.append((columns << 32 | rows[:, None]).ravel())
        widths += [len(columns)] * len(rows)
        if diagonal:
            priors.append(_prior(source, target).ravel())
    met, entries = np.unique(np.concatenate(cells), return_inverse=True)
    sources, tokens = met >> 32, np.repeat(np.arange(len(widths)), widths)
    prior = np.concatenate(priors) if diagonal else 1.0

    probabilities = np.ones(len(met))
    # The first rounds go without the prior, or word order alone would settle a pair that reorders much.
    for round_prior in [1.0] * _ITERATIONS + [prior] * _ITERATIONS * diagonal:
        weights = probabilities[entries] * round_prior
        counts = np.bincount(entries, weights / np.bincount(tokens, weights)[tokens])
        probabilities = counts / np.bincount(sources, counts)[sources]
    table = TranslationTable(list(source_ids), list(target_ids), sources, met & 0xFFFFFFFF, probabilities)
    return table, probabilities[entries] * prior


def _prior(source: Words, target: Words) -> np.ndarray:
    """[target words, 1 + source words]."""
    across, down = ((np.arange(len(words)) + 0.5) / max(len(words), 1) for words in (source, target))
    near = np.exp(-_DIAGONAL_TENSION * np.abs(across - down[:, None]))
    # Names, figures and cognates are often seen just once, and their spelling is then the only clue.
    near *= 1 + 9 * (np.array(source, "U4") == np.array(target, "U4")[:, None])
    return np.hstack([np.full((len(target), 1), _NULL_SHARE), near / np.maximum(near.sum(1, keepdims=True), 1e-9)])
