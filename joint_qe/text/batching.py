"""Segments as the models read them, and groups of similar length."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from joint_qe.records import Segment, Span
from joint_qe.text.copies import is_empty
from joint_qe.text.markup import Plain
from joint_qe.text.words import composed, split_words

_LINE_BREAKS = str.maketrans(dict.fromkeys("\t\n\v\f\r\x1c\x1d\x1e\x1f\x85\u2028\u2029", " "))


@dataclass(frozen=True)
class Side:
    """A source or a translation.

    Attributes:
        text: What the models read: composed (NFC), with any line break as a space.
        spans: The words in `text`.
        given_spans: The same words in the text as it was given.
    """

    text: str
    spans: Sequence[Span]
    given_spans: Sequence[Span]

    @classmethod
    def of(cls, given: str, given_spans: Sequence[Span] | None = None) -> "Side":
        if given_spans is None:
            given_spans = split_words(given)
        text = given.translate(_LINE_BREAKS)
        if unicodedata.is_normalized("NFC", text):
            return cls(text, given_spans, given_spans)
        edges = [0, *(edge for span in given_spans for edge in span), len(text)]
        parts = [composed(text[start:end]) for start, end in pairwise(edges)]
        new_edges = list(accumulate(map(len, parts)))
        return cls("".join(parts), list(zip(new_edges[:-1:2], new_edges[1::2], strict=True)), given_spans)

    @classmethod
    def without_markup(cls, given: str) -> "Side":
        """A placeholder's stand-in is read, and is no word."""
        plain = Plain.of(given)
        words = [word for word in split_words(plain.text) if not plain.stand_ins.issuperset(range(*word))]
        return replace(cls.of(plain.text, words), given_spans=[plain.origin(word) for word in words])

    @property
    def is_empty(self) -> bool:
        return is_empty(self.text)


@dataclass(frozen=True)
class Row:
    segment: Segment
    src: Side
    mt: Side

    @classmethod
    def of(cls, segment: Segment) -> "Row":
        sides = (segment.src, segment.src_spans), (segment.mt, segment.mt_spans)
        src, mt = (
            Side.without_markup(text) if segment.markup and spans is None else Side.of(text, spans)
            for text, spans in sides
        )
        return cls(segment, src, mt)


def under_budget(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Group positions, shortest first, so that a group's size times its longest length fits the budget."""
    group: list[int] = []
    for position in sorted(range(len(lengths)), key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[position] > budget:
            yield group
            group = []
        group.append(position)
    if group:
        yield group
