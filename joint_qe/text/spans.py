"""Between spans of characters and a severity for each word."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from joint_qe.heads import SEVERITIES
from joint_qe.records import Chance, ErrorSpan, Span


def severities_of_words(errors: Sequence[ErrorSpan], words: Sequence[Span]) -> list[int]:
    """0 for a word that no error touches, and otherwise the worst one's place in `SEVERITIES`, from 1."""
    ranked = [(SEVERITIES.index(error.severity) + 1, error) for error in errors]
    return [
        max((rank for rank, error in ranked if max(start, error.start) < min(end, error.end)), default=0)
        for start, end in words
    ]


def chances_of_words(chances: Sequence[Chance], words: Sequence[Span]) -> list[float]:
    """For each word, the highest chance among the spans that touch it, or 0."""
    return [
        max((chance for first, last, chance in chances if max(start, first) < min(end, last)), default=0.0)
        for start, end in words
    ]


def marked_runs(marks: Sequence[object]) -> Iterator[range]:
    """The positions of each unbroken run of true items."""
    for is_marked, run in groupby(range(len(marks)), key=lambda position: bool(marks[position])):
        if is_marked:
            positions = list(run)
            yield range(positions[0], positions[-1] + 1)
