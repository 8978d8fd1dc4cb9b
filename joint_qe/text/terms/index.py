"""Finds a glossary's terms in a text, at a cost that does not grow with their number."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from joint_qe.records import Span
from joint_qe.text.terms.tokens import PLACEHOLDER, Tokens
from joint_qe.text.terms.vocabulary import WILDCARD, Fit, Vocabulary

_MOST_READINGS = 16
_BETWEEN = "\2"


class Match(NamedTuple):
    """`terms` are those that fit equally well, as `Folder` and `folder` may."""

    span: Span
    terms: tuple[str, ...]
    is_sure: bool


class _Candidate(NamedTuple):
    first: int
    after: int
    fit: Fit
    terms: tuple[str, ...]


class TermIndex:
    """A term is found in any case and inflected, and `install*` is any word that begins so.

    Args:
        cased: The terms that are found only with their capitals, as `ON` and `Windows` should be.
    """

    def __init__(self, terms: Iterable[str], language: str | None = None, cased: Collection[str] = ()) -> None:
        self._terms: dict[str, list[str]] = {}
        self._openings: set[str] = set()
        self._capitals: dict[str, list[int]] = {}
        words: set[str] = set()
        for term in terms:
            tokens = Tokens.of_term(term)
            if not tokens.text.strip(f"{PLACEHOLDER} "):
                continue
            own = tokens.folded
            if len(own) > 1 and own[-1] == "*" and len(own[-2]) > 2:
                own = [*own[:-2], own[-2] + WILDCARD]
            words.update(own)
            *openings, key = accumulate(word + _BETWEEN for word in own)
            self._terms.setdefault(key, []).append(term)
            self._openings.update(openings)
            if term in cased:
                self._capitals[term] = [place for place, letter in enumerate(tokens.text) if letter.isupper()]
        self._vocabulary = Vocabulary(words, language)

    def find(self, tokens: Tokens) -> list[Match]:
        """In the text's order. Of terms that overlap, the longest counts, and then the one that fits best."""
        if not (candidates := self._candidates(tokens)):
            return []
        spans = {each: tokens.span(each.first, each.after) for each in candidates}
        candidates.sort(key=lambda each: (spans[each][0] - spans[each][1], each.fit))
        taken, matches = bytearray(len(tokens.folded)), []
        for each in candidates:
            if taken.find(1, each.first, each.after) < 0:
                taken[each.first : each.after] = b"\1" * (each.after - each.first)
                matches.append(Match(spans[each], each.terms, each.fit < Fit.DOUBTFUL))
        return sorted(matches)

    def terms_in(self, tokens: Tokens) -> set[str]:
        """Those inside a longer term too."""
        return {term for candidate in self._candidates(tokens) for term in candidate.terms}

    def _candidates(self, tokens: Tokens) -> list[_Candidate]:
        readings = list(map(self._vocabulary.readings, tokens.folded))
        firsts = (first for first, own in enumerate(readings) if own and tokens.folded[first] != " ")
        return [each for first in firsts for each in self._from(first, readings, tokens)]

    def _from(self, first: int, readings: Sequence[Sequence[tuple[str, Fit]]], tokens: Tokens) -> Iterator[_Candidate]:
        begun = [("", Fit.EXACT)]
        for place in range(first, len(readings)):
            longer = [(key + word + _BETWEEN, max(fit, own)) for key, fit in begun for word, own in readings[place]]
            for key, fit in longer:
                if key in self._terms and (terms := self._by_case(self._terms[key], tokens.written[first : place + 1])):
                    # In a sentence that is all capitals, `ON` may be the ordinary word.
                    is_shouted = terms[0] in self._capitals and tokens.is_shouted
                    yield _Candidate(first, place + 1, Fit.DOUBTFUL if is_shouted else fit, terms)
            if not (begun := [each for each in longer if each[0] in self._openings][:_MOST_READINGS]):
                return

    def _by_case(self, terms: Sequence[str], written: Sequence[str]) -> tuple[str, ...]:
        """`turkey` is not `Turkey` if the glossary has both, but `Turkey` may be either."""
        if len(terms) == 1 and terms[0] not in self._capitals:
            return tuple(terms)
        text = " ".join("".join(written).split())
        cased = [term for term in terms if term in self._capitals]
        if fitting := [term for term in cased if all(text[n : n + 1].isupper() for n in self._capitals[term])]:
            return tuple(fitting)
        others = [term for term in terms if term not in self._capitals]
        return tuple([term for term in others if term.islower() and text.islower()] or others)
