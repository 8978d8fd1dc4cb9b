"""A good translation with its word links, and the changes that turn it into a labelled row."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from joint_qe.records import ErrorSpan, Span
from joint_qe.text.words import is_unspaced
from joint_qe.training.datasets.synthetic.lexicon import Lexicon, words_of


@dataclass(frozen=True)
class Text:
    """One side of a pair.

    Attributes:
        links: The span that translates each English word, by the word's position.
        others: The other sentences of its document, in the same language.
    """

    text: str
    links: dict[int, Span]
    lexicon: Lexicon
    others: Sequence[str]

    @property
    def words(self) -> list[Span]:
        return words_of(self.text)

    @property
    def space(self) -> str:
        return "" if is_unspaced(self.text) and self.text.count(" ") < len(self.text) / 10 else " "

    def at(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    def replaced(self, span: Span, new: str) -> str:
        return self.text[: span[0]] + new + self.text[span[1] :]

    def without(self, span: Span) -> str:
        """No double space or small first letter is left to give the edit away."""
        before, after = self.text[: span[0]], self.text[span[1] :]
        if not before:
            return cased_like(self.text, after.lstrip())
        return before.rstrip() + after if not after[:1].isalnum() else before + after


class Spoiled(NamedTuple):
    """Spans are None where they cannot be placed. The quality follows from the severity, unless it is given."""

    src: str
    mt: str
    severity: str
    errors: list[Span] | None
    omissions: list[Span] | None
    quality: float | None = None

    def spans(self, side: str) -> list[ErrorSpan] | None:
        spans = self.errors if side == "mt" else self.omissions
        return None if spans is None else [ErrorSpan(start, end, self.severity, side) for start, end in spans]


@dataclass(frozen=True)
class Pair:
    """`english` holds the words of the sentence in English, which need be neither side's language."""

    src: Text
    mt: Text
    english: Sequence[str]
    rng: random.Random

    def either_side(self) -> list[Text]:
        """A change of the source leaves the translation fluent, so that fluency alone cannot find the error."""
        return [self.mt, self.src] if self.rng.random() < 0.6 else [self.src, self.mt]

    def positions(self) -> list[int]:
        """Of the English words, in random order."""
        return self.rng.sample(range(len(self.english)), len(self.english))

    def substitute(self, side: Text, position: int, new: str, severity: str) -> Spoiled | None:
        """Put `new` for the word that translates this English word."""
        if position not in side.links or side.at(span := side.links[position]).casefold() == new.casefold():
            return None
        changed = side.replaced(span, new := cased_like(side.at(span), new))
        if side is self.mt:
            return Spoiled(self.src.text, changed, severity, [(span[0], span[0] + len(new))], [])
        counterpart = self.mt.links.get(position)
        return Spoiled(changed, self.mt.text, severity, [counterpart], []) if counterpart else None

    def delete(self, side: Text, span: Span, severity: str, quality: float | None = None) -> Spoiled:
        """What the source loses, the translation seems to add."""
        counterpart = _counterpart(side, span, self.src if side is self.mt else self.mt)
        if side is self.mt:
            return Spoiled(self.src.text, side.without(span), severity, [], counterpart, quality)
        return Spoiled(side.without(span), self.mt.text, severity, counterpart, [], quality)


def cased_like(old: str, new: str) -> str:
    return new[:1].upper() + new[1:] if old[:1].isupper() else new


def _counterpart(side: Text, span: Span, other: Text) -> list[Span] | None:
    """The part of `other` that translates the span, if the links show it as one piece."""
    shared = sorted(side.links.keys() & other.links.keys())
    inside = [position for position in shared if span[0] <= side.links[position][0] < span[1]]
    if not inside:
        return None
    start, end = min(other.links[p][0] for p in inside), max(other.links[p][1] for p in inside)
    outside = [other.links[position][0] for position in shared if position not in inside]
    words = other.words
    if span[1] >= side.words[-1][1] and all(place < start for place in outside):
        end = words[-1][1]
    is_whole = (end - start) / len(other.text) >= 0.5 * (span[1] - span[0]) / len(side.text)
    return [(start, end)] if is_whole and not any(start <= place < end for place in outside) else None
