"""Why a number may stand on one side only, and rightly."""

from decimal import Decimal
from enum import IntEnum

import regex

from joint_qe.text.numbers.matching import is_same_amount
from joint_qe.text.numbers.measures import conversions, is_converted_to, share
from joint_qe.text.numbers.passage import MOST_COMPARED, Passage
from joint_qe.text.numbers.times import goes_without_saying, implied_values, is_decade, is_hour, is_minutes, same_times
from joint_qe.text.numbers.written import Number

_ASIDE = regex.compile(r"(?r)\d[^\d(]{0,24}\([^\d()]{0,14}")
_ORDINAL = regex.compile(r"(?:st|nd|rd|th)\b")
_SECONDS = regex.compile(r"\W?sec", regex.IGNORECASE)
_SHORT = 40
_WITH_WORDS_OF_THEIR_OWN = (Decimal("0.5"), Decimal("1.5"), 100)


class Excuse(IntEnum):
    NONE = 0
    WEAK = 1
    """It is a repetition or an aside, or the other side has letters that may spell it."""
    STRONG = 2
    """The other side says the same in words or in other units."""


def excuse_for(number: Number, own: Passage, other: Passage) -> Excuse:
    if not number.is_amount:
        return Excuse.NONE if other.values.isdisjoint(number.readings) else Excuse.WEAK
    if goes_without_saying(number) or _follows_from(number, other):
        return Excuse.STRONG
    if said := [value for value in number.scaled or number.values if other.says(value)]:
        is_taken = own.times_in_words(said[0]) >= max(other.times_in_words(said[0]), 1)
        return Excuse.WEAK if is_taken else Excuse.STRONG
    if _is_repeated(number, own, other) or any(map(other.may_say, (*number.readings, *same_times(number)))):
        return Excuse.WEAK
    return Excuse.NONE


def may_be_reworded(number: Number) -> bool:
    """As are 24 hours, 100%, the 1980s, 1.5 and the 2 of 2FA, in ways that no table lists."""
    if not number.is_amount:
        return False
    if number.value in _WITH_WORDS_OF_THEIR_OWN or (number.value == 50 and share(number)):
        return True
    if _ORDINAL.match(number.after):  # CLDR spells out fewer languages' ordinals than cardinals
        return True
    if "24/7" in f"{number.before[-3:]}{number.written}{number.after[:2]}":
        return True
    part = 0.5 if _SECONDS.match(number.after) else 0.25  # people say a quarter of an hour, and not of a minute
    is_round = (each.is_rounded or (each.value <= 3 and each.value % part == 0) for each in conversions(number))
    return any(is_round) or is_decade(number) or is_hour(number) or is_minutes(number) or bool(number.name)


def only_in_words(own: Passage, other: Passage) -> list[Number]:
    """The numbers that it spells out, and that the other side lacks."""
    least = 1 if len(own.text) <= _SHORT else 2  # in a sentence, the word for one is mostly something else
    in_words = [number for number in own.in_words[:MOST_COMPARED] if number.value >= least]
    return [number for number in in_words if number.value not in other.values and not other.says(number.value)]


def _is_repeated(number: Number, own: Passage, other: Passage) -> bool:
    """As it is, or in another unit or currency."""
    if not other.values.isdisjoint(number.readings) or _ASIDE.match(number.before):
        return True
    others = (each for each in other.numbers[:MOST_COMPARED] if each.is_amount)
    return any(is_same_amount(number, each, other) or is_same_amount(each, number, own) for each in others)


def _follows_from(number: Number, other: Passage) -> bool:
    """As 60 cm does from two feet, and 20:00 from eight o'clock."""
    in_digits = [each for each in other.numbers[:MOST_COMPARED] if each.is_amount]
    for each in other.in_words[:MOST_COMPARED]:
        if number.value in same_times(each) or any(is_converted_to(own, number.value) for own in conversions(each)):
            return True
    return any(number.value in implied_values(each) for each in in_digits)
