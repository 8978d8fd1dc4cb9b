"""One side of a pair: its numbers in digits, and those that it has in words."""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

import regex

from joint_qe.records import Span
from joint_qe.text.numbers.locales import (
    decimal_mark,
    folded,
    likely_languages,
    locale_of,
    month_names,
    stem,
    unit_names,
)
from joint_qe.text.numbers.numerals import han_numerals, other_numerals
from joint_qe.text.numbers.scales import scale_words, scale_words_of_any_language
from joint_qe.text.numbers.spelling import WORD, can_spell, implying_words, number_words, other_words, spellings
from joint_qe.text.numbers.written import Number, find_numbers

MOST_COMPARED = 40
"""A comparison of numbers one by one goes no further, so that a long list takes linear time."""
_SYMBOL = regex.compile(r"°?\p{L}+")
_NEXT_WORD = regex.compile(r"[\s-]?[\p{L}\p{M}]{1,12}")
_MOST_WORDS = 4
"""In a number under a hundred, such as quatre-vingt-dix-neuf."""


class Passage:
    """
    Args:
        is_thorough: With no language named, whether to look for the scale words of all. They are slow to load.
    """

    def __init__(self, text: str, language: str | None, is_thorough: bool = True) -> None:
        self.text = text
        self.language = language if locale_of(language) else None
        if self.language:
            scales = scale_words(self.language)
        else:
            scales = scale_words_of_any_language() if is_thorough else scale_words()
        self._scale_words = scales
        self.numbers: list[Number] = find_numbers(text, decimal_mark(self.language), scales)

    @cached_property
    def values(self) -> set[Decimal]:
        return {value for number in self.numbers for value in number.readings}

    @cached_property
    def folded(self) -> str:
        return folded(self.text)

    @cached_property
    def has_scale_word(self) -> bool:
        return self._scale_words.occur_in(self.folded)

    @cached_property
    def symbols(self) -> set[str]:
        """Its words as they are written, among which may be a unit such as mg or °C."""
        return set(_SYMBOL.findall(self.text))

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """The one that was named, or else some guesses. Any text may quote English."""
        return tuple(dict.fromkeys([*([self.language] if self.language else likely_languages(self.text)), "en"]))

    @property
    def has_known_words(self) -> bool:
        """Whether a number that it spells out would be recognised."""
        return can_spell(self.languages[0])

    def says(self, value: Decimal) -> bool:
        """Whether it has the number in whole words, or as a month or a numeral."""
        if value in self._numerals or value in self._listed_values:
            return True
        for tag in self.languages:
            forms = [] if value <= 100 and tag == self.languages[0] else list(spellings(value, tag))
            if any(map(self._words.issuperset, forms)) or self._words.intersection(other_words(value, tag)):
                return True
        return False

    def may_say(self, value: Decimal) -> bool:
        """The same with any endings, and in compounds. Short words are then often found by chance."""
        return self.says(value) or any(self._has_stems(value, tag) for tag in self.languages)

    def times_in_words(self, value: Decimal) -> int:
        return self._listed_values[value]

    def has_unit(self, number: Number, unit: str | None) -> bool:
        """Whether the word after the number is its language's name for one of CLDR's units."""
        word = _NEXT_WORD.match(number.after)
        return bool(unit and word and self.names_unit(unit, within=word[0]))

    def names_unit(self, unit: str, within: str) -> bool:
        names = (name for tag in self.languages for name in unit_names(tag, unit))
        return any(all(stem(word) in within for word in name.split()) for name in names)

    @cached_property
    def in_words(self) -> list[Number]:
        """The months and the numbers up to a hundred that it names, and its Chinese numerals."""
        return [Number(self.text, span, (value,)) for span, value in (*self._spelt_out(), *han_numerals(self.text))]

    def _spelt_out(self) -> Iterator[tuple[Span, Decimal]]:
        listed = number_words(self.languages[0])
        months = {name: month for tag in self.languages for name, month in month_names(tag).items() if len(name) > 4}
        months |= month_names(self.languages[0])
        implying = implying_words(self.languages[0])
        matches = list(WORD.finditer(self.text))
        words, place = [folded(match[0]) for match in matches], 0
        while place < len(words):
            sizes = range(min(_MOST_WORDS, len(words) - place), 0, -1)
            size = next((size for size in sizes if tuple(words[place : place + size]) in listed), 0)
            if size:
                span = matches[place].start(), matches[place + size - 1].end()
                yield span, Decimal(listed[tuple(words[place : place + size])])
            elif words[place] in implying:
                yield matches[place].span(), Decimal(implying[words[place]])
            elif words[place] in months and matches[place][0] not in ("may", "march"):
                yield matches[place].span(), Decimal(months[words[place]])
            place += size or 1

    def _has_stems(self, value: Decimal, tag: str) -> bool:
        if (locale := locale_of(tag)) and locale.language in ("zh", "ja", "yue"):
            return False  # their numerals are read exactly
        ones = {word for words in spellings(Decimal(1), tag) for word in words}
        for words in spellings(value, tag):
            needed = [word for word in words if len(word) > 1 and (word not in ones or value < 100)] or words
            longest = max(needed, key=len)  # the others change more, as Polish dwa does in czterdziestodwuletni
            if stem(longest) in self.folded and all(word[: 2 + (len(word) > 3)] in self.folded for word in needed):
                return True
        return any(
            month == value and len(name) > 3 and stem(name) in self.folded for name, month in month_names(tag).items()
        )

    @cached_property
    def _words(self) -> set[str]:
        return set(WORD.findall(self.folded))

    @cached_property
    def _listed_values(self) -> Counter[Decimal]:
        return Counter(number.value for number in self.in_words)

    @cached_property
    def _numerals(self) -> set[Decimal]:
        return set(other_numerals(self.text))
