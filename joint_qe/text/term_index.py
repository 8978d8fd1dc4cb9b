"""Finds a glossary's terms in a text, at a cost that does not grow with their number."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import regex

from joint_qe.records import Span
from joint_qe.text.markup import Plain
from joint_qe.text.words import UNSPACED, composed

_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}\p{{Katakana}}\p{{Hangul}}]]"
# A term begins and ends between two of these. Decomposed accents, kana and Hangul stay with their letters.
_TOKEN = regex.compile(
    rf"{_LETTER}[{_LETTER}\u0300-\u036f]*|\s+|[\u1100-\u115f][\u1160-\u11ff]*|.[\u3099\u309a]?",
    regex.VERSION1 | regex.DOTALL,
)
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_SAME = str.maketrans("’\u2010\u2011", "'--") | _FULL_WIDTH
_PLACEHOLDER = "\0"


class Match(NamedTuple):
    span: Span
    term: str
    translations: Sequence[str]


def folded(text: str) -> str:
    """Without the differences of case, spacing and typography that leave a term the same."""
    return " ".join((text if text.isascii() else composed(text).translate(_SAME)).casefold().split())


def _tokens(text: str) -> tuple[list[str], list[str]]:
    """As they are written, and folded."""
    given = _TOKEN.findall(text)
    return given, [token.lower().strip() or " " if token.isascii() else folded(token) or " " for token in given]


class TermIndex:
    def __init__(self, terms: Mapping[str, Sequence[str]]) -> None:
        self._translations: dict[str, list[str]] = {}
        self._openings: set[str] = set()
        for term, translations in terms.items():
            text = Plain.of(term).with_stand_ins_as(_PLACEHOLDER).strip()
            if text.strip(_PLACEHOLDER):
                openings = list(accumulate(_tokens(text)[1]))
                self._translations.setdefault(openings.pop(), []).extend(translations)
                self._openings.update(openings)

    def find(self, plain: Plain) -> list[Match]:
        """From the left, the longest term at each place. Its last word may have an English plural's ending."""
        given, tokens = _tokens(plain.with_stand_ins_as(_PLACEHOLDER))
        edges = [0, *accumulate(map(len, given))]
        matches, first = [], 0
        while first < len(tokens):
            term, after = self._longest_at(tokens, first)
            if term:
                matches.append(Match((edges[first], edges[after]), term, self._translations[term]))
            first = after
        return matches

    def _longest_at(self, tokens: Sequence[str], first: int) -> tuple[str | None, int]:
        """The term, and the place of the token that follows it."""
        found: tuple[str | None, int] = None, first + 1
        text = ""
        for place in range(first, len(tokens)):
            text += tokens[place]
            if text in self._translations:
                found = text, place + 1
            elif text[-1] == "s" and (term := self._singular(text, tokens[place])):
                found = term, place + 1
            if text not in self._openings:
                break
        return found

    def _singular(self, text: str, last_word: str) -> str | None:
        endings = (ending for ending in ("s", "es") if last_word.endswith(ending) and last_word != ending)
        return next((term for ending in endings if (term := text.removesuffix(ending)) in self._translations), None)
