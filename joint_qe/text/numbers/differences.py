"""How two numbers with the same digits may still differ."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from joint_qe.text.numbers.locales import locale_of
from joint_qe.text.numbers.measures import currency, english_unit, metric_amount, share, unit_symbol
from joint_qe.text.numbers.passage import Passage
from joint_qe.text.numbers.written import Number

_MINUS = regex.compile(r"(?r)(?<![^\s(\[:=])(?<![\d%]\s|\b\p{Hebrew}{1,2}\s)[-−]\p{Sc}?")
_DASH_BEFORE = regex.compile(r"(?r)[\p{Pd}−(▲△]\s?\p{Sc}?\s?")
_DASH_AFTER = regex.compile(r"[-−](?!\w)")
_BELOW_ZERO = regex.compile(
    r"mii?nus|moins|men[oy]s?\b|\bmin\b|negat|below|bajo|sotto|unter null|минус|мінус|ниже|мороз|μειον|eksi|\bam \d"
    r"|[零영]\s?[下하]|[负負]|マイナス|氷点下|마이너스|سالب|ناقص|تحت الصفر|منفی|מינוס|माइनस|ลบ"
)
_PERCENT = regex.compile(
    r"[%٪]|p[eo]u?r ?[cs]|pro[csz]|ποσοστ|الما[یئ]|المی|فیصد|सदी|પ્રતિશત|සියයට|சதவ|퍼센|프로|割|成|折|ร้อยละ"
)
_STEADY_SPELLING = regex.compile(r"[\P{L}\p{Latin}\p{Cyrillic}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]*+")
"""Other scripts spell a borrowed word such as million in more ways than CLDR lists."""
_LONG_WORD = regex.compile(r"\s[\p{Latin}\p{Cyrillic}]{7}")
_VERSION = regex.compile(r"(?r)\b(?:version |v)")
_SHORT_SCALE = regex.compile(r"\s?[a-z]{1,2}\b")


class Difference(NamedTuple):
    fault: str
    severity: str = "error"


def differences(theirs: Number, ours: Number, source: Passage, target: Passage) -> Iterator[Difference]:
    """What is wrong with the translation's number, `ours`."""
    if _is_negative(theirs) and not _may_be_negative(ours):
        yield Difference("has lost its minus sign")
    if _is_negative(ours) and not _may_be_negative(theirs):
        yield Difference("has a minus sign that the source lacks")
    if _has_scale_word(theirs) and _has_scale_word(ours) and set(theirs.scaled).isdisjoint(ours.scaled):
        yield Difference(f"comes to {ours.scaled[0]:,f}, and the source has {theirs.scaled[0]:,f}")
    elif _has_scale_word(theirs) and _lacks_scale(ours, theirs, target):
        is_steady = _STEADY_SPELLING.fullmatch(theirs.after + ours.after)
        severity = "error" if target.has_known_words and is_steady else "warning"
        yield Difference(f"has lost its scale; the source has {theirs.scaled[0]:,f}", severity)
    elif _has_scale_word(ours) and _LONG_WORD.match(ours.after) and _lacks_scale(theirs, ours, source):
        yield Difference(f"comes to {ours.scaled[0]:,f}, and the source has {theirs.value:,f}", "warning")
    if _VERSION.match(theirs.before) and theirs.digits != ours.digits and not (theirs.is_whole or ours.is_whole):
        yield Difference(f"differs from the source's {theirs.written}")  # 1.10 comes long after 1.1
    if _is_other_unit(theirs, ours):
        yield Difference(f"is in {unit_symbol(ours)}, and the source's is in {unit_symbol(theirs)}")
    if (expected := currency(theirs)) and (own := currency(ours)) and own != expected:
        yield Difference(f"is in another currency than the source's, which is the {expected}")
    if (expected := share(theirs)) and (own := share(ours)) and own != expected:
        yield Difference(f"is {own}, and the source's is {expected}")
    elif theirs.after.startswith("%") and not _has_percentage(ours, target):
        yield Difference("is a percentage in the source", "warning")
    if source.language and theirs.value != ours.value and not (theirs.scaled or ours.scaled):
        yield from _separator_differences(theirs, ours, source, target)


def _separator_differences(theirs: Number, ours: Number, source: Passage, target: Passage) -> Iterator[Difference]:
    """In German, 1,250 is one and a quarter. But many translators keep the source's separators, and are understood."""
    if theirs.is_ambiguous and theirs.is_whole and theirs.value < 1000:
        return  # a source's 77.000 is no fraction, whatever its language
    if ours.is_ambiguous and target.language and (theirs.value in ours.values or theirs.digits == ours.digits):
        # English is firm about its separators. Other sources often borrow them, so their fraction may be none.
        is_fraction = str(source.language).startswith("en") and not theirs.is_whole
        fault = f"reads as {ours.value.normalize():f} in this language; write {_as_in(theirs, target)}"
        yield Difference(fault, "error" if is_fraction and theirs.written != ours.written else "warning")
    elif theirs.is_ambiguous and not ours.is_ambiguous and ours.value in theirs.values:
        yield Difference(f"differs from the source's {theirs.written}, which is {theirs.value.normalize():f}")


def _is_negative(number: Number) -> bool:
    return bool(_MINUS.match(number.before)) and number.written.count(".") < 2


def _may_be_negative(number: Number) -> bool:
    """Accountants write brackets, and some locales put the sign last."""
    has_sign = _DASH_BEFORE.match(number.before) or _DASH_AFTER.match(number.after)
    return bool(has_sign or _BELOW_ZERO.search(f"{number.before}0{number.after}"))


def _has_scale_word(number: Number) -> bool:
    """A letter or two may be a unit, and the first number of a range only borrows its scale."""
    return bool(number.scaled) and not number.range_end and not _SHORT_SCALE.match(number.after)


def _lacks_scale(number: Number, scaled: Number, passage: Passage) -> bool:
    if share(number) or english_unit(number) == "length-mile":  # Bengali শতাংশ and Czech mil only look like scales
        return False
    is_bare = not number.scaled and set(scaled.scaled).isdisjoint(number.values)
    return is_bare and not passage.has_scale_word


def _is_other_unit(theirs: Number, ours: Number) -> bool:
    if {unit_symbol(theirs), unit_symbol(ours)} == {"°C", "°F"}:
        return True
    expected, own = metric_amount(theirs), metric_amount(ours)
    if not (expected and own) or unit_symbol(theirs) == unit_symbol(ours):
        return False
    return expected[0] == own[0] and expected[1] != own[1]


def _has_percentage(number: Number, passage: Passage) -> bool:
    around = number.before + number.after
    return bool(_PERCENT.search(around)) or passage.names_unit("concentr-percent", within=around)


def _as_in(number: Number, passage: Passage) -> str:
    from babel.numbers import format_decimal

    return format_decimal(number.value, locale=locale_of(passage.language))
