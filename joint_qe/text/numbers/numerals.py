"""Numerals that are not digits: Chinese and Roman ones, and signs such as ½ and ②."""

import unicodedata
from collections.abc import Iterator
from decimal import Decimal

import regex

from joint_qe.records import Span
from joint_qe.text.numbers.scales import HAN_POWERS, add_up

_HAN_DIGITS = {digit: value for value, digit in enumerate("〇一二三四五六七八九")} | {"零": 0, "两": 2, "兩": 2}
_HAN_DIGIT, _HAN_POWER = f"[{''.join(_HAN_DIGITS)}]", f"[{''.join(HAN_POWERS)}]"
_HAN = regex.compile(
    rf"(?<!\d\s?{_HAN_POWER}?)(?P<whole>(?:{_HAN_DIGIT}|{_HAN_POWER}){{1,24}})(?:[点點](?P<fraction>{_HAN_DIGIT}{{1,8}})(?![十分刻]))?"
)
_HAN_TERM = regex.compile(rf"(?=.)({_HAN_DIGIT}*)({_HAN_POWER}*)")
_ROMAN = regex.compile(r"(?<![\p{Latin}\d])(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3})(?=(?:e|er|ème)?(?!\p{Latin}))(?<=[IVX])")
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10}
_SIGN = regex.compile(r"[\p{No}\p{Nl}]")


def han_numerals(text: str) -> Iterator[tuple[Span, Decimal]]:
    for match in _HAN.finditer(text):
        terms = [
            (Decimal(_han_digits(digits) or 1), [HAN_POWERS[power] for power in powers])
            for digits, powers in _HAN_TERM.findall(match["whole"])
        ]
        if len(terms) > 1 and not terms[-1][1] and match["whole"][-2] in HAN_POWERS:
            terms[-1] = terms[-1][0], [terms[-2][1][-1] - 1]  # 两千五 is 2,500
        yield match.span(), add_up(terms) + Decimal(f"0.{_han_digits(match['fraction'] or '')}")


def other_numerals(text: str) -> Iterator[Decimal]:
    """A fraction such as ½ gives its value and both its parts."""
    for match in _ROMAN.finditer(text):
        values = [_ROMAN_VALUES[letter] for letter in match[0]]
        yield Decimal(sum(-own if own < after else own for own, after in zip(values, [*values[1:], 0], strict=True)))
    for sign in set(_SIGN.findall(text)):
        yield Decimal(str(unicodedata.numeric(sign, 0)))
        yield from map(Decimal, regex.findall("[0-9]+", unicodedata.normalize("NFKC", sign)))


def _han_digits(digits: str) -> str:
    return "".join(str(_HAN_DIGITS[digit]) for digit in digits)
