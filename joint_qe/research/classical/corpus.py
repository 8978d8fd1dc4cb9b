"""Parallel text as the words that the text features count."""

from collections.abc import Sequence

from joint_qe.text.alignment import TranslationTable, Words, ibm1
from joint_qe.text.batching import Side

Corpus = Sequence[tuple[Words, Words]]

# IBM model 1 holds a cell for every pair of words that meet.
_MOST_ALIGNED_PAIRS = 100_000
_LONGEST_ALIGNED = 100


def words_of(text: str) -> list[str]:
    """Our own words whatever spans a row brings, so that a corpus and a row are split alike."""
    side = Side.of(text)
    return [side.text[start:end].casefold() for start, end in side.spans]


def translation_table(corpus: Corpus) -> TranslationTable:
    """From an even sample, where the corpus is large."""
    short = [pair for pair in corpus if max(map(len, pair)) <= _LONGEST_ALIGNED]
    return ibm1(short[:: 1 + len(short) // _MOST_ALIGNED_PAIRS])
