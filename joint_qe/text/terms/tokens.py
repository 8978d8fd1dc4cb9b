"""Text as the tokens between which a term may begin and end."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import regex

from joint_qe.records import Span
from joint_qe.text.markup import Plain
from joint_qe.text.words import UNSPACED, composed

PLACEHOLDER = "\0"
UNSPACED_OR_HANGUL = rf"{UNSPACED}\p{{Katakana}}\p{{Hangul}}ー"
"""Korean has spaces, but its particles and compounds are written without one."""

_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED_OR_HANGUL}]]"
# Decomposed accents, kana and Hangul stay with their letters.
_TOKEN = regex.compile(
    rf"{_LETTER}[{_LETTER}\p{{M}}]*|\s+|[\u1100-\u115f][\u1160-\u11ff]*|.[\u3099\u309a]?",
    regex.VERSION1 | regex.DOTALL,
)
_ASCII_TOKEN = re.compile(r"[A-Za-z\d]+|\s+|.", re.DOTALL)
_ACCESS_KEY = r"(?:&amp;|&(?!\w{2,8};)|[~_])(?=[^\W_])"
_PART_OF_A_LETTER = r"['’ʼ](?<=[а-я].)(?=[яюєїеёі])|·(?<=l.)(?=l)"  # as in Ukrainian `ім'я` and Catalan `cel·la`
_UNSEEN = re.compile(rf"{_ACCESS_KEY}|{_PART_OF_A_LETTER}|[\u00ad\u200b-\u200f\u2060\ufeff]")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_SAME = str.maketrans("’\u2010\u2011İıёЁ", "'--iiее") | _FULL_WIDTH


def folded(text: str) -> str:
    """Without the differences of case, spacing and typography that leave a term the same."""
    return " ".join((text if text.isascii() else composed(text).translate(_SAME)).casefold().split())


class Tokens:
    """Words, spaces and single signs. An access key's mark or a soft hyphen does not split a word.

    Attributes:
        written, folded: The tokens without those marks.
    """

    def __init__(self, plain: Plain) -> None:
        self._given = plain.with_stand_ins_as(PLACEHOLDER)
        self.text = _UNSEEN.sub("", self._given)
        self.written: list[str] = (_ASCII_TOKEN if self.text.isascii() else _TOKEN).findall(self.text)
        self.folded = [(token.lower().strip() if token.isascii() else folded(token)) or " " for token in self.written]

    @classmethod
    def of_term(cls, term: str) -> "Tokens":
        return cls(Plain.of(term))

    def span(self, first: int, after: int) -> Span:
        """Where these tokens stand in the plain text."""
        return self._places[self._edges[first]], self._places[self._edges[after] - 1] + 1

    @cached_property
    def is_shouted(self) -> bool:
        """Whether it is a sentence in capitals."""
        return self.text.isupper() and len(self.text.split()) > 2

    @cached_property
    def _edges(self) -> Sequence[int]:
        return [0, *accumulate(map(len, self.written))]

    @cached_property
    def _places(self) -> Sequence[int]:
        if len(self.text) == len(self._given):
            return range(len(self.text))
        dropped = {place for mark in _UNSEEN.finditer(self._given) for place in range(*mark.span())}
        return [place for place in range(len(self._given)) if place not in dropped]
