"""Whether a translation uses a term. In doubt it does, since a false alarm costs more than a compound let through."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from joint_qe.text.searching import Searchable
from joint_qe.text.terms.inflection import Inflection
from joint_qe.text.terms.tokens import UNSPACED_OR_HANGUL, Tokens

_HAS_UNSPACED = regex.compile(f"[{UNSPACED_OR_HANGUL}]")
_JOINERS = (" ", "-", "・")
_SMALL_WORD = regex.compile(r"""\w{1,3}|['"«»“”„\0]""")
_MOST_SMALL_WORDS, _LONGEST_ACRONYM, _SHORTEST_STEM, _REMEMBERED = 2, 4, 2, 50_000


class Use(IntEnum):
    ABSENT = 0
    IN_OTHER_CASE = 1
    RIGHT = 2


class _Word(NamedTuple):
    """One word of a term. `stem` is None if a stemmer must not be asked."""

    roots: Sequence[str]
    stem: str | None


class _Term(NamedTuple):
    """`capitals` are its words that have a capital after their first letter."""

    words: Sequence[str]
    capitals: Sequence[str]


@lru_cache(_REMEMBERED)
def _parsed(term: str) -> _Term:
    tokens = Tokens.of_term(term)
    words = [word for word in tokens.folded if word not in _JOINERS]
    return _Term(words or tokens.folded, [word for word in tokens.written if any(map(str.isupper, word[1:]))])


class Translation:
    def __init__(self, tokens: Tokens, inflection: Inflection) -> None:
        self._tokens, self._inflection = tokens, inflection
        self._words = [word for word in tokens.folded if word not in _JOINERS]
        self._levelled = list(map(inflection.levelled, self._words))
        self._text = Searchable(" ".join(self._levelled))

    def use_of(self, term: str, is_name: bool = False) -> Use:
        """A name may take an ending, but does not change. A last `*` allows any ending."""
        words, capitals = _parsed(term)
        if len(words) > 1 and words[-1] == "*":
            return Use.RIGHT if " ".join(map(self._inflection.levelled, words[:-1])) in self._text else Use.ABSENT
        if not (words and self._has(words, is_name)):
            return Use.ABSENT
        if all(word.upper() in self._written or _without_ending(word) in self._written for word in capitals):
            return Use.RIGHT
        is_part_by_chance = term.isupper() and len(term) <= _LONGEST_ACRONYM and words[0] not in self._word_set
        return Use.ABSENT if is_part_by_chance else Use.IN_OTHER_CASE

    def _has(self, words: Sequence[str], is_name: bool) -> bool:
        joined = "".join(words)
        if not joined.isascii() and _HAS_UNSPACED.search(joined):
            return any(root in self._unspaced for root in (joined, *self._inflection.changed(joined)))
        if self._has_in_turn([self._word(word, is_name) for word in words]):
            return True
        if is_name:
            return False
        if len(words) > 1:
            return self._inflection.grammar.compounds and self._has_in_turn([self._word(joined, is_name)])
        particle, verb = self._inflection.split_verb(joined) or ("", "")
        return particle in self._word_set and self._has_in_turn([self._word(verb, is_name)])

    def _word(self, word: str, is_name: bool) -> _Word:
        if not is_name:
            stem = self._inflection.stem(word)
            return _Word(self._inflection.roots(word), stem if len(stem) >= _SHORTEST_STEM else None)
        whole = self._inflection.levelled(word)
        return _Word([whole, _without_ending(whole)] if self._inflection.grammar.declines_names else [whole], None)

    def _has_in_turn(self, words: Sequence[_Word]) -> bool:
        """The search starts from the rarest word, so that a long text with many terms is not read for each."""
        rarest = min(range(len(words)), key=lambda n: sum(map(self._text.count, words[n].roots))) if words[1:] else 0
        before, after = words[:rarest][::-1], words[rarest + 1 :]
        places = self._places(words[rarest])
        return any(self._go_on(before, place, -1) and self._go_on(after, place, 1) for place in places)

    def _places(self, word: _Word) -> Iterator[int]:
        for root in word.roots:
            places = (bisect_right(self._starts, start) - 1 for start in self._text.places(root))
            yield from (place for place in places if self._is_at(word, place))
        yield from self._by_stem.get(word.stem or "", ())

    def _go_on(self, words: Sequence[_Word], start: int, step: int) -> bool:
        """An article or a preposition may come between two words of a term."""
        places = {start}
        for word in words:
            places = {near for place in places for near in self._next(place, step) if self._is_at(word, near)}
            if not places:
                return False
        return True

    def _next(self, place: int, step: int) -> Iterator[int]:
        for near in range(place + step, place + step * (_MOST_SMALL_WORDS + 2), step):
            if not 0 <= near < len(self._words):
                return
            yield near
            if not _SMALL_WORD.fullmatch(self._words[near]):
                return

    def _is_at(self, word: _Word, place: int) -> bool:
        if self._inflection.is_built_on(self._levelled[place], word.roots):
            return True
        return word.stem == self._inflection.stem(self._words[place])

    @cached_property
    def _starts(self) -> Sequence[int]:
        return [0, *accumulate(len(word) + 1 for word in self._levelled)]

    @cached_property
    def _by_stem(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, word in enumerate(self._words):
            places.setdefault(self._inflection.stem(word), []).append(place)
        return places

    @cached_property
    def _word_set(self) -> frozenset[str]:
        return frozenset(self._words)

    @cached_property
    def _unspaced(self) -> Searchable:
        return Searchable("".join(self._words))

    @cached_property
    def _written(self) -> Searchable:
        return Searchable(self._tokens.text)


def _without_ending(name: str) -> str:
    return name[:-1] if len(name) > 3 and name[-1] in "aeoyая" else name
