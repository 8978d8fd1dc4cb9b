"""The unit or the currency beside a number, and what the amount is in other units."""

from collections.abc import Iterator
from decimal import Decimal
from math import isclose
from typing import NamedTuple

import regex

from joint_qe.text.numbers.written import Number


class Conversion(NamedTuple):
    """`unit` is CLDR's name for the unit that is left behind."""

    unit: str | None
    value: float
    is_rounded: bool = True


_ROUNDED = {
    "length-mile": ("miles?|mph", 1.609, 1609, 0.447),
    "length-foot": ("feet|foot|ft", 0.3048, 30.48),
    "length-inch": ("inch(?:es)?|in\\.", 2.54, 25.4),
    "length-yard": ("yards?|yds?", 0.9144),
    "mass-pound": ("pounds?|lbs?", 0.4536, 453.6),
    "mass-ounce": ("ounces?|oz|fl\\.? oz", 28.35, 29.57),
    "mass-stone": ("stone", 6.35),
    "volume-gallon": ("gallons?", 3.785, 4.546),
    "area-acre": ("acres?", 0.4047, 4047, 0.004047, 4.047),
    "area-hectare": ("hectares?", 2.471, 10, 0.01),
    "area-square-foot": ("(?:square|sq\\.?)[ -](?:feet|foot|ft)", 0.0929),
    "area-square-mile": ("(?:square|sq\\.?)[ -]miles?", 2.59),
}
_EXACT = {
    "duration-second": ("seconds?|secs?", 1 / 60),
    "duration-minute": ("minutes?|mins?", 1 / 60, 60),
    "duration-hour": ("hours?|hrs?", 1 / 24, 60),
    "duration-day": ("days?", 1 / 7, 24),
    "duration-week": ("weeks?", 7, 7.5),
    "duration-month": ("months?", 1 / 12),
    "duration-year": ("years?", 12),
    "duration-decade": ("decades?", 10),
    "duration-century": ("century|centuries", 100),
}
_ENGLISH_UNIT = regex.compile(
    r"[\s-]?(?:{})(?![a-z])".format(
        "|".join(f"(?P<{unit.replace('-', '_')}>{row[0]})" for unit, row in (_ROUNDED | _EXACT).items())
    )
)
_DEGREES = regex.compile(r"\s?°\s?f|[\s-]degrees?(?! c)")
_TENS_OF_DEGREES = regex.compile(r"s\b")
"""As in a forecast's highs in the 80s."""
_DISCOUNT = regex.compile(r"\s?折")
_INCHES_TOO = regex.compile(r"(?:[\s-]?(?:feet|foot|ft\.?)[\s,-]{0,2}|['’′]\s?)(?P<inches>1[01]|[0-9])(?!\d)")
_FEET_BEFORE = regex.compile(r"(?<!\d)(?P<feet>[0-9])(?:[\s-]?(?:feet|foot|ft\.?)[\s,-]{0,2}|['’′]\s?)$")
_SYMBOL = regex.compile(r"\s?(?P<symbol>(?P<prefix>mc|[µμmckMGT])?(?P<base>g|[lL]|m|B|W|V|Hz)|°[CF])(?![\w'’-])")
_PREFIXES = {None: 0, "mc": -6, "µ": -6, "μ": -6, "m": -3, "c": -2, "k": 3, "M": 6, "G": 9, "T": 12}
_CURRENCIES = {
    "dollar": r"\$|usd|dollars?",
    "euro": r"€|eur|euro\p{L}{0,5}",
    "pound": r"£|gbp",
    "yen": r"¥|jpy|cny|yen",
    "rupee": r"₹|inr",
    "rouble": r"₽|rub",
    "won": r"₩|krw",
    "franc": r"chf",
}
_ANY_CURRENCY = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _CURRENCIES.items())
_CURRENCY_AFTER = regex.compile(rf"\s?(?:{_ANY_CURRENCY})(?![\p{{L}}\d])")
_CURRENCY_BEFORE = regex.compile(rf"(?r)(?<!\d\s?)(?:(?<!\p{{L}})|(?=\p{{Sc}}))(?:{_ANY_CURRENCY})\s?")
_SHARE_AFTER = regex.compile(r"\s?(?:(?P<percent>[%٪]|per ?cent)|(?P<permille>[‰؉]))")
_SHARE_BEFORE = regex.compile(r"(?r)(?<!\d\s?)(?:(?P<percent>[%٪])|(?P<permille>[‰؉]))\s?")
_ROUGHLY, _NEARLY = 0.07, 0.03


def english_unit(number: Number) -> str | None:
    """CLDR's name for an imperial unit or a length of time."""
    match = _ENGLISH_UNIT.match(number.after) or _ENGLISH_UNIT.match(number.after_range)
    return str(match.lastgroup).replace("_", "-") if match else None


def conversions(number: Number) -> Iterator[Conversion]:
    value = float((number.scaled or number.values)[0])
    if (height := _inches_tall(number)) is not None:
        yield from (Conversion("length-foot", height * factor) for factor in (0.0254, 2.54))
    elif _DISCOUNT.match(number.after):  # Chinese names the share that is left to pay: 8折 is 20% off
        yield Conversion(None, 100 - (value * 10 if value < 10 else value), is_rounded=False)
    elif unit := english_unit(number):
        factors = (_ROUNDED | _EXACT)[unit][1:]
        yield from (Conversion(unit, value * float(factor), unit in _ROUNDED) for factor in factors)
    elif _DEGREES.match(number.after) or _DEGREES.match(number.after_range):
        # The value has no sign, and may be a difference.
        yield from (Conversion("temperature-fahrenheit", abs(own) / 1.8) for own in (value - 32, -value - 32, value))
    elif value <= 100 and value % 10 == 0 and _TENS_OF_DEGREES.match(number.after):
        yield from (Conversion("temperature-fahrenheit", abs(own - 32) / 1.8) for own in (value, value + 5))


def is_converted_to(conversion: Conversion, value: Decimal) -> bool:
    """The rounder the value is, the further off it may be."""
    if not conversion.is_rounded:
        return isclose(conversion.value, value)
    step = next((step for step in (10, 5, 1, 0.5) if float(value) % step == 0), 0.1)
    share_off = _ROUGHLY if step >= 5 else _NEARLY
    return abs(conversion.value - float(value)) <= max(share_off * conversion.value, min(step, conversion.value / 5))


def unit_symbol(number: Number) -> str | None:
    """Such as mg, before which nobody spells a number out."""
    match = _SYMBOL.match(number.text, number.span[1])
    return match["symbol"] if match else None


def metric_amount(number: Number) -> tuple[str, Decimal] | None:
    """In the unit without its prefix, so that 1.5 km equals 1500 m."""
    match = _SYMBOL.match(number.text, number.span[1]) if number.is_amount else None
    return (match["base"].lower(), number.value.scaleb(_PREFIXES[match["prefix"]])) if match and match["base"] else None


def currency(number: Number) -> str | None:
    match = _CURRENCY_BEFORE.match(number.before) or _CURRENCY_AFTER.match(number.after)
    return match.lastgroup if match else None


def share(number: Number) -> str | None:
    """`percent` or `permille`."""
    match = _SHARE_AFTER.match(number.after) or _SHARE_BEFORE.match(number.before)
    return match.lastgroup if match else None


def _inches_tall(number: Number) -> float | None:
    """For either number of 6-foot-6."""
    if number.value < 10 and (match := _INCHES_TOO.match(number.after)):
        return float(number.value) * 12 + int(match["inches"])
    if number.value < 12 and (match := _FEET_BEFORE.search(number.before)):
        return int(match["feet"]) * 12 + float(number.value)
    return None
