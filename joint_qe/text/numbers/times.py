"""Hours and years that a locale may write as another number."""

from collections.abc import Iterator
from decimal import Decimal

import regex

from joint_qe.text.numbers.written import Number

_MINUTES = r"(?:[:.h]\d\d)?"
_AM = regex.compile(rf"{_MINUTES}\s?(?:a\.?\s?m\b|midnight)")
_PM = regex.compile(
    rf"{_MINUTES}\s?(?:p\.?\s?m\b|o['’]clock|(?:in the |this |at )?(?:afternoon|evening|night|tonight))"
)
_PM_BEFORE = regex.compile(r"(?:下午|晚上|傍晚|午後|夜|오후|저녁|밤)\s?$")
_ON_THE_CLOCK = regex.compile(r"[:：]\d\d(?!\d)|(?:\.\d\d)?[\s-]?(?:uhr|h|uur|heures)(?!\p{L})|\s?[時时点點시]")
_LISTED_HOURS = regex.compile(r"(?:(?:,|\s?\p{Pd}|\s\p{L}{1,4})\s?\d\d?(?!\d))*+")
_HALF_PAST = regex.compile(r"\s?[時时点點시]\s?[半반]")
_SWAHILI_HOUR = regex.compile(r"\bsaa $")
_HOUR_BEFORE = regex.compile(r"(?<!\d)\d\d?\s?[:：.h]\s?$")
_DECADE = regex.compile(r"['’-]?(?:s\b|er|tal|luv|\p{L}{1,3}\b)|年代|년대")
_SHORT_YEAR = regex.compile(r"(?:(?<!\d)(?P<century>19|20)\d\d\s?[\p{Pd}/]\s?|\d[./-]\d\d?[./-]|(?<!\w)['’‘])$")
_SAME_DECADE = regex.compile(r"(?<!\d)([12]\d\d)\d[\p{Pd}/]$")
_CENTURY = regex.compile(r"(?:st|nd|rd|th)[\s-]century|\.\s?jahrhundert|e siecle|\s?(?:世纪|世紀|세기)")
_BUDDHIST_ERA = 543
_BUDDHIST_SCRIPT = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}]")


def same_times(number: Number) -> Iterator[Decimal]:
    """8 p.m. is 20, the 1980s are the 80s, and the 19th century is the 1800s."""
    value = number.value
    if value < 25:
        yield from _same_hours(number)
    if value < 24 and _HALF_PAST.match(number.after):
        yield from (hour + Decimal("0.3") for hour in (value, value + 12))
    if value < 100 and len(number.written) == 2 and (year := _SHORT_YEAR.search(number.before)):
        yield from (value + 100 * int(century) for century in ([year["century"]] if year["century"] else (19, 20)))
    if len(number.written) == 2 and number.name:  # as in FY19
        yield value + 2000
    if value < 10 and (decade := _SAME_DECADE.search(number.before)):
        yield value + 10 * int(decade[1])
    if value < 25 and _CENTURY.match(number.after_range):
        yield (value - 1) * 100
    if is_decade(number):
        yield value % 100
    if 2300 < value < 2700 and _BUDDHIST_SCRIPT.search(number.before + number.after):
        yield value - _BUDDHIST_ERA


def is_decade(number: Number) -> bool:
    return 1800 <= number.value <= 2090 and number.value % 10 == 0 and bool(_DECADE.match(number.after))


def implied_values(number: Number) -> Iterator[Decimal]:
    """What another locale may add to it. Chinese names a decade's century."""
    if is_decade(number):
        yield number.value // 100 + 1
    if _HALF_PAST.match(number.after):
        yield Decimal(30)


def goes_without_saying(number: Number) -> bool:
    """The minutes of a full hour."""
    return number.digits == "00" and bool(_HOUR_BEFORE.search(number.before))


def is_minutes(number: Number) -> bool:
    return bool(_HOUR_BEFORE.search(number.before)) and number.before[-1] in ":h"


def is_hour(number: Number) -> bool:
    return number.value < 25 and any(pattern.match(number.after) for pattern in (_AM, _PM, _ON_THE_CLOCK))


def _same_hours(number: Number) -> Iterator[Decimal]:
    value, afters = number.value, (number.after, _LISTED_HOURS.sub("", number.after, count=1))
    if value < 12 and (any(map(_PM.match, afters)) or _PM_BEFORE.search(number.before)):
        yield value + 12
    if 12 <= value < 13 and any(map(_AM.match, afters)):
        yield from (value - 12, value + 12)
    if value >= 13 and any(map(_ON_THE_CLOCK.match, afters)):
        yield value - 12
    if value < 13 and _SWAHILI_HOUR.search(number.before):  # its day begins at six
        yield from ((value + 6) % 12, (value + 6) % 12 + 12)


def is_morning(number: Number) -> bool:
    return number.value < 12 and bool(_AM.match(number.after))
