"""What the text after a number says of its size: a word such as million, or a unit that a translator may convert."""

from collections.abc import Iterable

import regex

_SCALES = {
    "thousand": r"(?:k|tys|tis|тыс|mil|mille)\b|thousand|tausend|тысяч|tysi|हज़ार|ألف|آلاف",
    "billion": r"(?:bn|mrd|mld|млрд)\b|mill?[ijy]ar|bill?i?[oó]n|bil[hjy]|миллиард",
    "million": r"(?:mio|mln|mil\.|млн)(?!\w)|mill?[ijy]?[oóō]|milh[õã]|миллион",
    "other": r"[百千万萬億亿兆천만억조]|trill|lakh|crore|लाख|करोड़|ملي|ملايين",
}
# With a space before it, an m is metres.
_SCALE = regex.compile(
    rf"(?P<short>m\b)|[\s-]?(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _SCALES.items())})",
    regex.IGNORECASE,
)
_METRIC_FACTORS = {
    "miles?|mph": (1.609, 1609),
    "feet|foot|ft": (0.3048, 30.48),
    "inch(?:es)?": (2.54, 25.4),
    "pounds?|lbs?": (0.4536, 453.6),
    "yards?": (0.9144,),
    "acres?": (0.4047, 4047, 0.004047),
}
_FACTORS = {regex.compile(rf"[\s-]?(?:{unit})\b", regex.IGNORECASE): own for unit, own in _METRIC_FACTORS.items()}
_FAHRENHEIT = regex.compile(r"\s?°\s?F", regex.IGNORECASE)
_SYMBOL = regex.compile(r"\s?([mµμk]?g|m[lL]|[mck]m|[kMGT]B|k?[VW]|°C)(?!\w)")
_ROUNDING = 0.2


def scale_word(after: str) -> str | None:
    """`thousand`, `million`, `billion` or `other`."""
    match = _SCALE.match(after)
    return ("million" if match.lastgroup == "short" else match.lastgroup) if match else None


def metric_values(value: float, after: str) -> list[float]:
    """What an imperial amount is in the usual metric units. It is empty for any other amount."""
    if _FAHRENHEIT.match(after):
        return [abs(value - 32) / 1.8, (value + 32) / 1.8]  # the value has lost any minus sign
    return [value * factor for unit, factors in _FACTORS.items() if unit.match(after) for factor in factors]


def is_near_any(value: float, others: Iterable[float]) -> bool:
    return any(abs(value - other) <= max(_ROUNDING * value, 0.5) for other in others)


def unit_symbol(after: str) -> str | None:
    """Such as mg, before which nobody spells a number out."""
    match = _SYMBOL.match(after)
    return match[1] if match else None
