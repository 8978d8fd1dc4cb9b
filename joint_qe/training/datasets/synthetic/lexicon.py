"""Which words translate which, learnt from how often they occur in the same sentence (the Dice coefficient)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from joint_qe.records import Span
from joint_qe.text.words import is_unspaced, split_words

_STEM_LETTERS = 6
_LEAST_DICE, _SURE_DICE, _SURE_COUNT = 0.35, 0.55, 4
_LONGEST_UNSPACED_WORD = 4
_SENTENCES_ASKED = 20
_ASSOCIATED_SHARE = 0.08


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
    """From English to one language, which may be English itself. A sentence is linked when it is first asked for.

    Two words are linked only if they share at least `fewest_together` sentences, or are written alike.
    """

    def __init__(self, english: Sequence[str], texts: Sequence[str], fewest_together: int = 2) -> None:
        self.is_english = english == texts
        self._english, self._texts, self._fewest_together = english, texts, fewest_together
        self._linked: dict[int, tuple[dict[int, Span], set[str]]] = {}
        self._translated: dict[str, str | None] = {}

    def links(self, number: int) -> dict[int, Span]:
        """The span that translates each English word of a sentence, by the word's position."""
        return self._link(number)[0]

    def sure_links(self, number: int) -> dict[int, Span]:
        """Those links that are not in doubt."""
        (links, sure), words = self._link(number), _folded(self._english[number])
        return {position: span for position, span in links.items() if words[position] in sure}

    @cached_property
    def translations(self) -> dict[str, str]:
        """The commonest translation of each English word whose translation is not in doubt."""
        sure = {word for number in range(len(self._texts)) for word in self._link(number)[1]}
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        for number, (english, text) in enumerate(zip(self._english, self._texts, strict=True)):
            sentence = [english[start:end] for start, end in words_of(english)]
            for position, (start, end) in self.links(number).items():
                if position and start and sentence[position].casefold() in sure:  # a first word has a capital
                    forms[sentence[position]][text[start:end]] += 1
        return {word: counts.most_common(1)[0][0] for word, counts in forms.items()}

    def translate(self, word: str) -> str | None:
        """As `translations`, from a few of the word's sentences, so that a large text need not be linked whole."""
        if (word := word.casefold()) not in self._translated:
            forms: Counter[str] = Counter()
            for number in self._counts.sentences_with(word)[:_SENTENCES_ASKED]:
                span = self.sure_links(number).get(_folded(self._english[number]).index(word))
                if span and span[0]:
                    forms[self._texts[number][span[0] : span[1]]] += 1
            self._translated[word] = forms.most_common(1)[0][0] if forms else None
        return self._translated[word]

    def share_sentences(self, word: str, translated: str) -> bool:
        """Whether an English word and a word of the language meet more often than chance would have it."""
        return self._counts.are_associated(word.casefold(), stem(translated))

    @cached_property
    def _counts(self) -> "_Counts":
        stems = [[stem(text[start:end]) for start, end in _candidates(text)] for text in self._texts]
        return _Counts([_folded(text) for text in self._english], stems)

    def _link(self, number: int) -> tuple[dict[int, Span], set[str]]:
        """A sentence's links, and the English words that they leave in no doubt."""
        if number not in self._linked:
            words, text = _folded(self._english[number]), self._texts[number]
            own = (dict(enumerate(words_of(text))), set(words)) if self.is_english else self._align(words, text)
            self._linked[number] = own
        return self._linked[number]

    def _align(self, words: Sequence[str], text: str) -> tuple[dict[int, Span], set[str]]:
        """Competitive linking: the likeliest pair of words is linked first, and each word is linked once."""
        spans = list(_candidates(text))
        stems = [stem(text[start:end]) for start, end in spans]
        counts, dice = self._counts.between(words, stems)
        dice *= counts >= self._fewest_together
        # Names and numbers are often written alike, however rare they are.
        for position, word in enumerate(words):
            if (len(word) > 3 or word.isdigit()) and stem(word) in stems:
                dice[position, stems.index(stem(word))] = 1
        # A word that occurs twice in the sentence could be either.
        dice[[words.count(word) > 1 for word in words]] = 0
        repeats = Counter(stems)
        dice[:, [repeats[key] > 1 for key in stems]] = 0
        linked: dict[int, Span] = {}
        sure = set()
        likely = [(int(i), int(j)) for i, j in zip(*np.nonzero(dice >= _LEAST_DICE), strict=True)]
        for i, j in sorted(likely, key=lambda cell: (-dice[cell], spans[cell[1]][0] - spans[cell[1]][1])):
            start, end = spans[j]
            if i not in linked and all(end <= taken[0] or taken[1] <= start for taken in linked.values()):
                linked[i] = start, end
                if dice[i, j] >= _SURE_DICE and counts[i, j] >= _SURE_COUNT:
                    sure.add(words[i])
        return linked, sure


@lru_cache(maxsize=100_000)
def _folded(text: str) -> list[str]:
    return [text[start:end].casefold() for start, end in words_of(text)]


class _Counts:
    """In how many sentences each English word and each stem occur, alone and together."""

    def __init__(self, words: Sequence[Sequence[str]], stems: Sequence[Sequence[str]]) -> None:
        left, right = (CountVectorizer(analyzer=list, binary=True) for _ in range(2))
        in_left, in_right = left.fit_transform(words), right.fit_transform(stems)
        self._rows, self._columns = left.vocabulary_, right.vocabulary_
        self._sentences = in_left.T.tocsr()
        self._together = (self._sentences @ in_right).tocsr()
        self._together.sort_indices()
        self._left, self._right = (np.asarray(counts.sum(0)).ravel() for counts in (in_left, in_right))

    def between(self, words: Sequence[str], stems: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The sentences shared, and the Dice coefficient, with a row for each word and a column for each stem."""
        rows, columns = [self._rows[word] for word in words], [self._columns[key] for key in stems]
        counts = self._together[np.ix_(rows, columns)].toarray()
        return counts, 2 * counts / (self._left[rows][:, None] + self._right[columns])

    def sentences_with(self, word: str) -> list[int]:
        return sorted(self._sentences[self._rows[word]].indices.tolist()) if word in self._rows else []

    def are_associated(self, word: str, key: str) -> bool:
        if word not in self._rows or key not in self._columns:
            return False
        row, column = self._rows[word], self._columns[key]
        return bool(self._together[row, column] >= _ASSOCIATED_SHARE * min(self._left[row], self._right[column]))
