"""HTER and tags from a post-edit, as the WMT quality estimation tasks define them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from joint_qe.records import Example, Span
from joint_qe.text.alignment import Links, Words
from joint_qe.text.batching import Side
from joint_qe.text.words import split_words

MOST_WORDS = 1000
"""TER's search for shifts takes minutes on a text much longer than this."""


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
    """TER with shifts, ignoring case, and capped at 1."""
    return min(_ter().sentence_score(" ".join(mt), [" ".join(pe)]).score / 100, 1.0)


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
