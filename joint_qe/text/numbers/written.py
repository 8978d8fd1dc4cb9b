"""Finds the numbers that a text writes in digits, and the values that each may have."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

import regex

from joint_qe.records import Span
from joint_qe.text.numbers.locales import folded
from joint_qe.text.numbers.scales import Powers, ScaleWords, add_up

# India groups digits in pairs. Their number is bounded, or each item of a list such as 12,12,12 would scan the rest.
_GROUPED = r"""(?!0\D)(?<!\d\.)\d{1,3}(?P<mark>[.,'’٬،，]|[ \u00a0\u202f\u2009]\u2060{0,8})
    (?:\d\d(?P=mark)){0,8}\d{3}(?:(?P=mark)\d{3})*+(?!\d|(?<=\.\d{3})\.\d)"""
_FRACTION = r"(?P<point>[.,٫·．،])(?P<fraction>\d++)(?!(?P=point)\d)"
_NUMBER = regex.compile(
    rf"""(?<![^\s(])\.(?P<fraction>\d++)(?![.,]\d)  # .08
    | (?P<whole>{_GROUPED})(?:(?!(?P=mark)){_FRACTION})?
    | (?<!\d[.,])(?P<whole>\d++){_FRACTION}
    | (?P<whole>\d{{1,8}}+)\s?(?P<part>[¼½¾])
    | (?P<whole>\d++)  # or one part of 29.9.2018
    """,
    regex.VERBOSE,
)
_DIGITS = regex.compile(r"\d+")
_RANGE = regex.compile(r"\s?%?\s?(?:[\p{Pd}~〜～]|\p{L}[\p{L}\p{M}]{0,4})\s?\p{Sc}?")
_AMBIGUOUS = regex.compile(r"(?!0)\d{1,3}[.,]\d{3}")
_NAME = regex.compile(r"(?r)(?P<letters>[a-z]+)-?")
_CONTEXT, _MOST_TERMS = 32, 5
_LONGEST_AMOUNT = 24
"""In characters. Anything longer is a code, and is only compared."""


@dataclass(frozen=True, eq=False)
class Number:
    """
    Attributes:
        text: All the text in which it stands.
        values: What its digits may mean, the likeliest first. `1,250` has two meanings.
        scaled: The same with the scale words around it, if there are any.
        terms: The numbers that it was added up from, as 1億5000万 is from two.
        range_end: The number after it, if they may be a range, whose unit and scale they then share.
    """

    text: str = field(repr=False)
    span: Span
    values: tuple[Decimal, ...]
    scaled: tuple[Decimal, ...] = ()
    terms: tuple["Number", ...] = ()
    range_end: Span | None = None

    @property
    def value(self) -> Decimal:
        return self.values[0]

    @property
    def readings(self) -> tuple[Decimal, ...]:
        return self.scaled + self.values

    @property
    def written(self) -> str:
        return self.text[slice(*self.span)]

    @property
    def digits(self) -> str:
        return _in_ascii(self.written)

    @property
    def is_amount(self) -> bool:
        return self.span[1] - self.span[0] <= _LONGEST_AMOUNT

    @property
    def is_ambiguous(self) -> bool:
        """Whether its one separator may set off either thousands or a fraction."""
        return bool(_AMBIGUOUS.fullmatch(self.written))

    @property
    def is_whole(self) -> bool:
        return self.value == self.value.to_integral_value()

    @property
    def name(self) -> str:
        """The letters that it is joined to, as in COVID-19."""
        match = _NAME.match(self.before)
        return match["letters"] if match else ""

    @cached_property
    def before(self) -> str:
        return folded(self.text[max(self.span[0] - _CONTEXT, 0) : self.span[0]])

    @cached_property
    def after(self) -> str:
        return folded(self.text[self.span[1] : self.span[1] + _CONTEXT])

    @property
    def after_range(self) -> str:
        """Where its unit stands, as in `1 to 4 inches`."""
        return folded(self.text[self.range_end[1] : self.range_end[1] + _CONTEXT]) if self.range_end else self.after

    @property
    def parts(self) -> Sequence["Number"]:
        """Its runs of digits, since 29.12 may be a date, and 8.30 a time."""
        runs = _DIGITS.finditer(self.text, *self.span)
        return self.terms or [Number(self.text, run.span(), (Decimal(_in_ascii(run[0])),)) for run in runs]


def has_digits(text: str) -> bool:
    return _DIGITS.search(text) is not None


def find_numbers(text: str, decimal_mark: str | None, scale_words: ScaleWords) -> list[Number]:
    """The `decimal_mark` is None if the language is not known."""
    plain = [Number(text, match.span(), _values(match, decimal_mark)) for match in _NUMBER.finditer(text)]
    numbers = list(_with_scales(plain, scale_words))
    for place in range(len(numbers) - 1):
        first, last = numbers[place : place + 2]
        if _RANGE.fullmatch(text, first.span[1], last.span[0]) and first.is_amount:
            factors = [each / last.value for each in last.scaled] if last.value and not last.terms else []
            shared = tuple(value * factor for value in first.values for factor in factors)
            numbers[place] = replace(first, range_end=last.span, scaled=first.scaled or shared)
    return numbers


def _in_ascii(written: str) -> str:
    if written.isascii() and written.isdecimal():
        return written
    return "".join(str(unicodedata.decimal(digit)) for digit in written if digit.isdecimal())


def _values(match: "regex.Match[str]", decimal_mark: str | None) -> tuple[Decimal, ...]:
    whole, fraction, mark = _in_ascii(match["whole"] or "0"), _in_ascii(match["fraction"] or ""), match["mark"]
    value = Decimal(f"{whole}.{fraction}")
    if match["part"]:
        return (value + Decimal(unicodedata.numeric(match["part"])), value)
    if fraction or mark not in (".", ",") or match[0].count(mark) > 1:
        return (value,)
    as_decimal = value.scaleb(-3)
    if mark == decimal_mark:
        return as_decimal, value  # people often keep the separators of another language
    # Few end a fraction with a zero, so 1,500 is hardly 1.5.
    return (value,) if whole.endswith("0") else (value, as_decimal)


def _with_scales(numbers: Sequence[Number], scale_words: ScaleWords) -> Iterator[Number]:
    terms: list[tuple[Number, list[Powers]]] = []
    for place, number in enumerate(numbers):
        powers, rest = scale_words.following(number.after) if number.is_amount else ([], "")
        terms.append((number, powers or (scale_words.preceding(number.before) if number.is_amount else [])))
        may_go_on = powers and place + 1 < len(numbers) and len(terms) < _MOST_TERMS
        if not (may_go_on and _is_next_term(number, numbers[place + 1], rest, powers)):
            yield _sum_of(terms)
            terms = []


def _is_next_term(number: Number, following: Number, rest: str, powers: list[Powers]) -> bool:
    """As 5000 is in 1億5000万."""
    is_adjacent = following.span[0] - number.span[1] < _CONTEXT and rest.lstrip()[:1].isdecimal()
    is_height = number.after.startswith("m") and rest == number.after[1:]  # 1m61
    return is_adjacent and not is_height and following.is_amount and following.value < 10 ** sum(map(max, powers))


def _sum_of(terms: Sequence[tuple[Number, list[Powers]]]) -> Number:
    def scaled(some: Sequence[tuple[Number, list[Powers]]]) -> tuple[Decimal, ...]:
        sums = (
            add_up((number.values[reading], [pick(each) for each in powers]) for number, powers in some)
            for reading in (0, -1)
            for pick in (min, max)
        )
        return tuple(dict.fromkeys(sums)) if some[0][1] else ()

    first, last = terms[0][0], terms[-1][0]
    if len(terms) == 1:
        return replace(first, scaled=scaled(terms)) if terms[0][1] else first
    each = tuple(replace(term[0], scaled=scaled([term])) for term in terms)
    return Number(first.text, (first.span[0], last.span[1]), scaled(terms), scaled(terms), each)
