"""Which words translate which, learnt from how often they occur in the same sentence (the Dice coefficient)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from joint_qe.records import Span
from joint_qe.text.words import is_unspaced, split_words

_STEM_LETTERS = 6
_LEAST_DICE, _SURE_DICE, _SURE_COUNT = 0.35, 0.55, 4
_LONGEST_UNSPACED_WORD = 4


@lru_cache(maxsize=100_000)
def words_of(text: str) -> list[Span]:
    """Without punctuation."""
    return [(start, end) for start, end in split_words(text) if text[start].isalnum()]


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return word.casefold() if is_unspaced(word) else word.casefold()[:_STEM_LETTERS]


def _candidates(text: str) -> Iterator[Span]:
    """In a script without spaces, any few characters in a row may be a word."""
    words = words_of(text)
    for first, (start, end) in enumerate(words):
        yield start, end
        for before, after in pairwise(words[first : first + _LONGEST_UNSPACED_WORD]):
            if before[1] != after[0] or not (is_unspaced(text[start]) and is_unspaced(text[after[0]])):
                break
            yield start, after[1]


class Lexicon:
    """From English to one language, which may be English itself.

    Attributes:
        links: For each sentence, the span that translates each English word, by the word's position.
        translations: The commonest translation of each English word whose translation is not in doubt.
    """

    def __init__(self, english: Sequence[str], texts: Sequence[str]) -> None:
        words = [[text[start:end] for start, end in words_of(text)] for text in english]
        self.is_english = english == texts
        if self.is_english:
            self.links = [dict(enumerate(words_of(text))) for text in texts]
            sure = {word.casefold() for sentence in words for word in sentence}
        else:
            self.links, sure = _align(words, texts)
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence, text, links in zip(words, texts, self.links, strict=True):
            for position, (start, end) in links.items():
                if position and start and sentence[position].casefold() in sure:  # a first word has a capital
                    forms[sentence[position]][text[start:end]] += 1
        self.translations = {word: counts.most_common(1)[0][0] for word, counts in forms.items()}


def _align(english: Sequence[Sequence[str]], texts: Sequence[str]) -> tuple[list[dict[int, Span]], set[str]]:
    """Competitive linking: the likeliest pair of words is linked first, and each word is linked once."""
    spans = [list(_candidates(text)) for text in texts]
    stems = [[stem(text[start:end]) for start, end in own] for text, own in zip(texts, spans, strict=True)]
    folded = [[word.casefold() for word in sentence] for sentence in english]
    left, right = (CountVectorizer(analyzer=list, binary=True) for _ in range(2))
    in_left, in_right = left.fit_transform(folded), right.fit_transform(stems)
    together = (in_left.T @ in_right).tocsr()
    left_counts, right_counts = (np.asarray(counts.sum(0)).ravel() for counts in (in_left, in_right))

    links, sure = [], set()
    for words, own_spans, own_stems in zip(folded, spans, stems, strict=True):
        rows, columns = [left.vocabulary_[word] for word in words], [right.vocabulary_[key] for key in own_stems]
        counts = together[rows][:, columns].toarray()
        dice = 2 * counts / (left_counts[rows][:, None] + right_counts[columns]) * (counts > 1)
        # Names and numbers are often written alike, however rare they are.
        for position, word in enumerate(words):
            if (len(word) > 3 or word.isdigit()) and stem(word) in own_stems:
                dice[position, own_stems.index(stem(word))] = 1
        # A word that occurs twice in the sentence could be either.
        dice[[words.count(word) > 1 for word in words]] = 0
        repeats = Counter(own_stems)
        dice[:, [repeats[key] > 1 for key in own_stems]] = 0
        linked: dict[int, Span] = {}
        likely = [(int(i), int(j)) for i, j in zip(*np.nonzero(dice >= _LEAST_DICE), strict=True)]
        for i, j in sorted(likely, key=lambda cell: (-dice[cell], own_spans[cell[1]][0] - own_spans[cell[1]][1])):
            start, end = own_spans[j]
            if i not in linked and all(end <= taken[0] or taken[1] <= start for taken in linked.values()):
                linked[i] = start, end
                if dice[i, j] >= _SURE_DICE and counts[i, j] >= _SURE_COUNT:
                    sure.add(words[i])
        links.append(linked)
    return links, sure
