"""Two numbers that have changed places. A translation may rightly reorder them, with the words that they count."""

from collections.abc import Sequence
from itertools import combinations

import regex

from joint_qe.text.numbers.locales import locale_of
from joint_qe.text.numbers.measures import currency, english_unit, share, unit_symbol
from joint_qe.text.numbers.passage import Passage
from joint_qe.text.numbers.times import is_hour
from joint_qe.text.numbers.written import Number

Pair = tuple[Number, Number]
_MOST_NUMBERS = 12
_SAME_ORDER = (
    "af ar be bg bs ca cs cy da de el en es et fi fr ga gl he hr id is it lt lv mk ms nb nl nn no pl pt ro ru sk sl sq"
    " sr sv sw th uk vi"
)
"""Languages that mostly keep the order of an English sentence, unlike those that put the verb or the whole first."""
_DATE_BEFORE, _DATE_AFTER = regex.compile(r"(?r)\d[./-]"), regex.compile(r"[./-]\d|\s?[年月日년월일]")
_DATE = regex.compile(r"\d+([./-])\d+\1\d+|\d\d?/\d")
_SCORE = regex.compile(r"\d:#|#:\d")
_DASH = regex.compile(r"\s?[\p{Pd}~〜]\s?")
_RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}]")


def swapped(pairs: Sequence[Pair], source: Passage, target: Passage) -> tuple[Pair, Pair] | None:
    """The first two pairs whose numbers seem to stand in each other's place."""
    values = [theirs.value for theirs, _ in pairs]
    if len(pairs) > _MOST_NUMBERS:
        return None
    single = [pair for pair in pairs if values.count(pair[0].value) == 1]
    single.sort(key=lambda pair: pair[0].span)
    crossed = [(first, second) for first, second in combinations(single, 2) if first[1].span > second[1].span]
    for first, second in combinations(single, 2):
        if _have_traded_units(first, second, target):
            return first, second
    for first, second in crossed:
        if any(_is_in_date(number) or _is_score(number) for number in (*first, *second)):
            continue
        if _is_range(first[0], second[0]) and _is_range(second[1], first[1]):
            if not _RIGHT_TO_LEFT.search(target.text):
                return first, second
        elif _is_a_plain_swap(first, second, single, target) and _keeps_order(source) and _keeps_order(target):
            return first, second
    return None


def _mark(number: Number) -> str | None:
    return share(number) or currency(number) or unit_symbol(number)


def _carries(ours: Number, theirs: Number, target: Passage) -> bool:
    """Whether the translation's number has the unit that the source's has."""
    if mark := _mark(theirs):
        return mark == _mark(ours)
    return not theirs.range_end and target.has_unit(ours, english_unit(theirs))


def _have_traded_units(first: Pair, second: Pair, target: Passage) -> bool:
    if first[1].span < second[1].span or _carries(first[1], first[0], target) or _carries(second[1], second[0], target):
        return False
    return _carries(first[1], second[0], target) or _carries(second[1], first[0], target)


def _is_range(first: Number, last: Number) -> bool:
    return bool(_DASH.fullmatch(first.text, first.span[1], last.span[0]))


def _is_in_date(number: Number) -> bool:
    around = number.before[-8:] + "0" + number.after[:8]
    has_neighbour = _DATE_BEFORE.match(number.before) or _DATE_AFTER.match(number.after)
    return bool(has_neighbour and (_DATE.search(around) or not around.isascii()))


def _is_score(number: Number) -> bool:
    """German gives a defeat as 0:1."""
    return bool(_SCORE.search(f"{number.before[-2:]}#{number.after[:2]}"))


def _is_a_plain_swap(first: Pair, second: Pair, pairs: Sequence[Pair], target: Passage) -> bool:
    """Each has exactly the other's rank, and nothing about them says that they count different things."""
    theirs, ours = (sorted((pair[side] for pair in pairs), key=lambda number: number.span) for side in (0, 1))
    has_traded = theirs.index(first[0]) == ours.index(second[1]) and theirs.index(second[0]) == ours.index(first[1])
    keeps_unit = any(_carries(own, other, target) and not _mark(other) for other, own in (first, second))
    return has_traded and _kind(first[0]) == _kind(second[0]) and not keeps_unit


def _kind(number: Number) -> tuple[object, ...]:
    is_year = len(number.written) == 4 and 1500 < number.value < 2100
    return is_year, _mark(number), bool(number.scaled), is_hour(number), bool(number.name)


def _keeps_order(passage: Passage) -> bool:
    locale = locale_of(passage.languages[0])
    return locale is not None and locale.language in _SAME_ORDER.split()
