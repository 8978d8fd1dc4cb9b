"""Which words stand out, and how strongly. The terminal and the page agree through this."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from joint_qe.records import Estimate, Word

DOUBTFUL = 0.05
"""Without tags, a word is marked when the NMT model gives it a lower probability than this."""

TAGGED_LEGEND = "Marked words are probably wrong, or in the source, badly translated."
SPAN_LEGEND = "Marked words are probably wrong, or in the source, left out."
UNTRAINED_LEGEND = (
    f"Marked words are those that the NMT model gives a probability under {DOUBTFUL:.0%}. "
    "That is its own confidence, and not a trained chance of error."
)


class Piece(NamedTuple):
    """A stretch of a text: a `word`, a `gap` where something is missing, or `plain` text between them.

    Attributes:
        probability: Of an error, or for an untrained scorer of the word itself. None where there is no verdict.
        shade: From 0 to 1.
    """

    text: str
    kind: str = "plain"
    is_marked: bool = False
    shade: float = 0.0
    probability: float | None = None


def is_tagged(estimate: Estimate) -> bool:
    return any(item.tag for items in (estimate.mt_words, estimate.src_words, estimate.gaps) for item in items)


def pieces(estimate: Estimate, side: str) -> Iterator[Piece]:
    """The whole of `src` or `mt`, in order."""
    text, words, done = getattr(estimate, side), getattr(estimate, f"{side}_words"), 0
    gaps = dict(enumerate(estimate.gaps)) if side == "mt" else {}
    for position, word in enumerate([*words, None]):
        if word and word.start > done:
            yield Piece(text[done : word.start])
        if position in gaps and gaps[position].tag == "BAD":
            yield Piece("", "gap", True, gaps[position].p_bad or 0.0, gaps[position].p_bad)
        if word:
            yield _word(text[word.start : word.end], word)
            done = word.end
    if done < len(text):
        yield Piece(text[done:])


def doubtful_words(estimate: Estimate) -> str:
    if estimate.errors is not None:
        return "; ".join(remark.describe() for remark in [*(estimate.findings or ()), *estimate.errors])
    return " ".join(piece.text for piece in pieces(estimate, "mt") if piece.is_marked and piece.text)


def _word(text: str, word: Word) -> Piece:
    if word.p_bad is not None:
        return Piece(text, "word", word.tag == "BAD", word.p_bad, word.p_bad)
    if word.confidence is not None:
        shade = min(-math.log10(max(word.confidence, 1e-9)) / 4, 1.0)
        return Piece(text, "word", word.confidence < DOUBTFUL, shade, word.confidence)
    return Piece(text, "word")
