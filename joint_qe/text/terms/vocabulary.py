"""The words of a glossary's terms, and which of them a word of a text may be."""

import re
from collections.abc import Collection, Iterator
from enum import IntEnum
from functools import lru_cache

from joint_qe.text.terms import english
from joint_qe.text.terms.grammars import GRAMMARS
from joint_qe.text.terms.inflection import inflection_of

WILDCARD = "\1"
"""After a word, for any that begins so."""
_SHORTEST_STEM, _SHORTEST_GUESSED_ROOT, _LONGEST_GUESSED_ENDING = 3, 4, 5
_LONGEST_WORD, _REMEMBERED = 60, 100_000


class Fit(IntEnum):
    """How well a word fits, from the best. A `DOUBTFUL` form is often another word, as `booking` is for `book`."""

    EXACT = 0
    INFLECTED = 1
    BY_WILDCARD = 2
    DOUBTFUL = 3


class Vocabulary:
    """A language that is not named is read as English."""

    def __init__(self, words: Collection[str], language: str | None) -> None:
        self._words, self._inflection = words, inflection_of(language or "en")
        self._is_english = self._inflection.grammar is GRAMMARS["en"]
        self._has_wildcards = any(word.endswith(WILDCARD) for word in words)
        self._by_stem: dict[str, list[str]] = {}
        self._by_root: dict[str, list[str]] = {}
        for word in () if self._is_english else sorted(filter(_may_inflect, words)):
            self._by_stem.setdefault(self._inflection.stem(word), []).append(word)
            for root in self._inflection.roots(word):
                self._by_root.setdefault(root, []).append(word)
        self.readings = lru_cache(_REMEMBERED)(self._readings)

    def _readings(self, token: str) -> tuple[tuple[str, Fit], ...]:
        fits: dict[str, Fit] = {}
        for word, fit in self._guesses(token):
            if word in self._words:
                fits.setdefault(word, fit)
        return tuple(fits.items())

    def _guesses(self, token: str) -> Iterator[tuple[str, Fit]]:
        yield token, Fit.EXACT
        if token == "-":
            yield " ", Fit.INFLECTED
        if len(token) > _LONGEST_WORD:
            return
        if self._is_english:
            yield from ((word, Fit.INFLECTED) for word in english.singulars(token, self._inflection.stem))
        if self._has_wildcards:
            yield from ((token[:cut] + WILDCARD, Fit.BY_WILDCARD) for cut in range(len(token), 0, -1))
        if self._is_english:
            yield from ((word, Fit.DOUBTFUL) for word in english.infinitives(token, self._inflection.stem))
        else:
            yield from self._by_grammar(token)

    def _by_grammar(self, token: str) -> Iterator[tuple[str, Fit]]:
        """A form is sure if the stemmer joins it to the word, or leaves one of the word's changed roots."""
        inflection, stem = self._inflection, self._inflection.stem(token)
        if len(stem) >= _SHORTEST_STEM:
            for word in [*self._by_stem.get(stem, ()), *self._by_root.get(inflection.levelled(stem), ())]:
                yield word, Fit.INFLECTED if self._may_be_a_form(token, word) else Fit.DOUBTFUL
        levelled = inflection.levelled(token)
        longest = min(inflection.grammar.longest_ending // 2 + 1, _LONGEST_GUESSED_ENDING)
        for cut in range(max(len(levelled) - longest, _SHORTEST_GUESSED_ROOT), len(levelled) + 1):
            yield from ((word, Fit.DOUBTFUL) for word in self._by_root.get(levelled[:cut], ()))

    def _may_be_a_form(self, token: str, word: str) -> bool:
        """Stemmers also remove what makes a new word, and then join Spanish `casa`, `caso` and `casar`."""
        roots, token = self._inflection.roots(word), self._inflection.levelled(token)
        if plurals := self._inflection.grammar.plurals:
            return bool(re.fullmatch(plurals, f"{roots[0]} {token}"))
        return self._inflection.is_built_on(token, roots)


def _may_inflect(word: str) -> bool:
    return len(word) >= _SHORTEST_STEM and word[-1] != WILDCARD and not any(map(str.isdigit, word))
