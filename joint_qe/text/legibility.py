"""How much of a subtitle a viewer can read, by the limits for adults in Netflix's Timed Text Style Guides."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import regex

from joint_qe.text.base_language import base_language
from joint_qe.text.words import composed

MOST_LINES = 2

_KANA, _HANGUL = regex.compile(r"[\p{Hiragana}\p{Katakana}]"), regex.compile(r"\p{Hangul}")
_WIDE_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_TAKES_NO_ROOM = ("Mn", "Me", "Cf")
_LETTERS_IN_A_WIDE_ONE = 3


@dataclass(frozen=True)
class Legibility:
    """In characters. Where `is_wide`, a narrow one such as a Latin letter or a space counts as half."""

    longest_line: int
    per_second: int
    is_wide: bool = False

    def size(self, line: str) -> float:
        letters = [letter for letter in composed(line) if unicodedata.category(letter) not in _TAKES_NO_ROOM]
        if not self.is_wide:
            return len(letters)
        return sum(1 if unicodedata.east_asian_width(letter) in ("W", "F", "A") else 0.5 for letter in letters)


_USUAL, _ENGLISH = Legibility(42, 17), Legibility(42, 20)
_CHINESE, _JAPANESE, _KOREAN = (Legibility(*limits, is_wide=True) for limits in ((16, 9), (13, 4), (16, 12)))


def legibility_of(lines: Iterable[str], language: str | None) -> Legibility:
    """The script decides, since subtitle files seldom name their language."""
    text, language = " ".join(lines), base_language(language)
    wide = len(_WIDE_LETTER.findall(text))
    if not wide or wide * _LETTERS_IN_A_WIDE_ONE < sum(map(str.isalpha, text)) - wide:
        return _ENGLISH if language == "en" else _USUAL
    if _HANGUL.search(text):
        return _KOREAN
    return _JAPANESE if language == "ja" or _KANA.search(text) else _CHINESE
