"""HTER and tags from a post-edit, as the WMT quality estimation tasks define them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from joint_qe.records import Example, Span
from joint_qe.text.alignment import Links, Words
from joint_qe.text.batching import Side
from joint_qe.text.words import split_words

MOST_WORDS = 1000
"""Aligning takes time with the square of a text's length."""
_MOST_SEARCHED, _PIECE_WORDS = 200, 60
"""TER's search for shifts takes many seconds on a longer text."""


@dataclass(frozen=True)
class Edits:
    """True for each MT word that was changed or removed, each gap that was filled, and each new post-edit word."""

    mt: list[bool]
    gaps: list[bool]
    pe: list[bool]


@dataclass(frozen=True)
class PostEdit:
    """A row with its three texts as words."""

    example: Example
    src: Words
    mt: Words
    pe: Words

    @classmethod
    def of(cls, example: Example, pretokenized: bool) -> "PostEdit":
        segment, pe = example.segment, example.labels.pe or ""
        segment = replace(
            segment,
            src_spans=segment.src_spans or split_words(segment.src, pretokenized),
            mt_spans=segment.mt_spans or split_words(segment.mt, pretokenized),
        )
        sides = [(segment.src, segment.src_spans), (segment.mt, segment.mt_spans), (pe, split_words(pe, pretokenized))]
        return cls(replace(example, segment=segment), *(_words(*side) for side in sides))

    def labelled(self, links: Links, aligned_to: str) -> Example:
        """A source word is BAD if it is linked to an edited word of `aligned_to`, which is `pe` or `mt`."""
        edits = find_edits(self.mt, self.pe)
        blamed = {source for source, target in links if getattr(edits, aligned_to)[target]}
        labels = replace(
            self.example.labels,
            hter=hter(self.mt, self.pe),
            mt_tags=edits.mt,
            gap_tags=edits.gaps,
            src_tags=[position in blamed for position in range(len(self.src))],
        )
        return replace(self.example, labels=labels)


def _words(text: str, spans: Sequence[Span] | None) -> Words:
    side = Side.of(text, spans)
    return [side.text[start:end] for start, end in side.spans]


@cache
def _ter() -> Any:
    from sacrebleu.metrics import TER

    return TER()


def hter(mt: Words, pe: Words) -> float:
    """TER with shifts, ignoring case, and capped at 1. In a long text, a shift stays within its piece."""
    if max(len(mt), len(pe)) <= _MOST_SEARCHED:
        return min(_ter().sentence_score(" ".join(mt), [" ".join(pe)]).score / 100, 1.0)
    return min(sum(_edit_count(*piece) for piece in _pieces(mt, pe)) / max(len(pe), 1), 1.0)


def _pieces(mt: Words, pe: Words) -> Iterator[tuple[Words, Words]]:
    """Cut both before words that the post-edit left alone."""
    edits, start = find_edits(mt, pe), (0, 0)
    for cut in zip(
        *([n for n, is_edited in enumerate(side) if not is_edited] for side in (edits.mt, edits.pe)), strict=True
    ):
        if max(cut[0] - start[0], cut[1] - start[1]) >= _PIECE_WORDS:
            yield mt[start[0] : cut[0]], pe[start[1] : cut[1]]
            start = cut
    yield mt[start[0] :], pe[start[1] :]


def _edit_count(mt: Words, pe: Words) -> float:
    if max(len(mt), len(pe)) > _MOST_SEARCHED:  # nothing in it matches, so no shift would help
        return max(len(mt), len(pe))
    return _ter().sentence_score(" ".join(mt), [" ".join(pe)]).num_edits


def find_edits(mt: Words, pe: Words) -> Edits:
    """Align without shifts and ignoring case. A word that differs only in case is still an edit.

    Ties break as in tercom, which made the published tags: a substitution, then an extra MT word, then an omission.
    """
    ours, theirs = [word.lower() for word in mt], [word.lower() for word in pe]
    costs = [list(range(len(pe) + 1))]
    for word in ours:
        above, row = costs[-1], [len(costs)]
        for j, other in enumerate(theirs):
            row.append(min(above[j] + (word != other), above[j + 1] + 1, row[j] + 1))
        costs.append(row)

    edits = Edits([True] * len(mt), [False] * (len(mt) + 1), [True] * len(pe))
    i, j = len(mt), len(pe)
    while i or j:
        if i and j and costs[i][j] == costs[i - 1][j - 1] + (ours[i - 1] != theirs[j - 1]):
            i, j = i - 1, j - 1
            edits.mt[i] = edits.pe[j] = mt[i] != pe[j]
        elif i and costs[i][j] == costs[i - 1][j] + 1:
            i -= 1
        else:
            j -= 1
            edits.gaps[i] = True
    return edits
