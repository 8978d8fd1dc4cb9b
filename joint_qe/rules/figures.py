"""Numbers, web addresses and e-mail addresses that the translation changes."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from joint_qe.records import Finding, Span
from joint_qe.rules.amounts import is_near_any, metric_values, scale_word, unit_symbol
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.markup import Plain
from joint_qe.text.searching import Searchable

_ADDRESS = regex.compile(
    r"(?:(?:https?://|ftp://|(?<![A-Za-z])www\.)[!#-&(-;=?-~]+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+)(?<![.,;:!?)\]])",
    regex.ASCII,
)
# India groups digits in pairs. Their number is bounded, or each item of a list such as 12,12,12 would scan the rest.
_GROUPED = r"(?!0\D)\d{1,3}(?P<mark>[.,'’٬ \u00a0\u202f\u2009])(?:\d\d(?P=mark)){0,8}\d{3}(?:(?P=mark)\d{3})*(?!\d)"
_NUMBER = regex.compile(rf"(?P<whole>{_GROUPED}|\d+)(?:[.,٫:](?P<fraction>\d+)(?![.,]?\d))?")
_DIGITS = regex.compile(r"\d+")
_MINUS = regex.compile(r"(?<![^\s(])[-−]$")
_BELOW_ZERO = regex.compile(
    r"[\p{Pd}−]|m[ií][i]?nus|moins|meno|negati|below|bajo|минус|мінус|eksi|[零영]\s?[下하]|[负負]|マイナス|سالب",
    regex.IGNORECASE,
)
_HALF_DAY = regex.compile(r"\d\s?[ap]\.?\s?m\b|o['’]clock|上午|下午|晚上|午前|午後|오전|오후", regex.IGNORECASE)
_WORDS = regex.compile(r"°?\p{L}+")
_SPELLED_UP_TO, _LONGEST_QUOTED, _MOST_COMPARED = 20, 60, 20


@dataclass(frozen=True)
class _Number:
    """`parts` are its runs of digits, by which 29.12 in a date matches 12/29."""

    span: Span
    value: str
    parts: tuple[str, ...]
    after: str
    is_negative: bool

    @property
    def digits(self) -> str:
        return self.value.replace(".", "").strip("0")

    @property
    def on_a_clock(self) -> str:
        hour, point, minutes = self.value.partition(".")
        return f"{int(hour) % 12}{point}{minutes}" if len(hour) < 3 and int(hour) <= 24 else self.value


def address_findings(src: str, mt: str) -> Iterator[Finding]:
    """Addresses inside tags count too."""
    if not (_may_have_address(src) or _may_have_address(mt)):
        return
    theirs, ours = list(_ADDRESS.finditer(src)), list(_ADDRESS.finditer(mt))
    known = {match[0] for match in theirs}
    if added := [match for match in ours if match[0] not in known]:
        yield from (Finding.at("address", "mt", mt, match.span(), "is not in the source") for match in added)
    else:
        kept, translation = {match[0] for match in ours}, Searchable(mt)
        lost = (match for match in theirs if match[0] not in kept and match[0] not in translation)
        yield from (Finding.at("address", "src", src, m.span(), "is missing from the translation") for m in lost)


def _may_have_address(text: str) -> bool:
    return "@" in text or "://" in text or "www." in text


def number_findings(src: str, mt: str, plain_src: Plain, plain_mt: Plain) -> Iterator[Finding]:
    """A number that only the translation has is let be: it may be spelled out in the source."""
    if not (theirs := _numbers(plain_src)):
        return
    ours = _numbers(plain_mt)
    lost, added = _unmatched(theirs, ours)
    if not lost:
        yield from _sign_findings("src", src, plain_src, theirs, plain_mt)
        yield from _sign_findings("mt", mt, plain_mt, ours, plain_src) if not added else ()
        return
    if _HALF_DAY.search(src) or _HALF_DAY.search(mt):
        times = [{number.on_a_clock for number in side} for side in (ours, theirs)]
        lost, added = (
            [n for n in side if n.on_a_clock not in own] for side, own in zip((lost, added), times, strict=True)
        )
    if _may_be_rescaled(lost, added):  # 1.5 million is 150万
        runs = [Searchable("".join(number.value.replace(".", "") for number in side)) for side in (ours, theirs)]
        lost, added = ([n for n in side if n.digits not in run] for side, run in zip((lost, added), runs, strict=True))
    lost = [number for number in lost if number.value != "0" or added]
    lost = [number for number in lost if not _may_be_converted(number, added)]
    added = [number for number in added if not number.after.lstrip().startswith(("月", "월"))]
    if lost and added:
        quoted = (src[slice(*plain_src.origin(number.span))][:_LONGEST_QUOTED] for number in lost[:3])
        fault = f"differs from the source's {', '.join(quoted)}"
        yield from (Finding.at("number", "mt", mt, plain_mt.origin(number.span), fault) for number in added)
    else:
        words = set(_WORDS.findall(plain_mt.text))
        for number in lost:
            if float(number.value) > _SPELLED_UP_TO or "." in number.value or unit_symbol(number.after) in words:
                yield Finding.at("number", "src", src, plain_src.origin(number.span), "is missing from the translation")


def _may_be_rescaled(lost: list[_Number], added: list[_Number]) -> bool:
    """Not if both sides count in the same one of thousands, millions and billions."""
    theirs, ours = ({scale_word(number.after) for number in side} for side in (lost, added))
    return bool((theirs | ours) - {None}) and not (theirs == ours and len(ours) == 1 and ours != {"other"})


def _may_be_converted(number: _Number, added: list[_Number]) -> bool:
    metric = metric_values(float(number.value), number.after)
    others = [float(other.value) for other in added[:_MOST_COMPARED]]
    return bool(metric) and (not added or any(is_near_any(value, others) for value in metric))


def _sign_findings(side: str, text: str, plain: Plain, numbers: list[_Number], other: Plain) -> Iterator[Finding]:
    """A minus sign may be written as a dash or a word, so the other side must have none of those."""
    negative = [number for number in numbers if number.is_negative]
    for number in negative if negative and not _BELOW_ZERO.search(other.text) else ():
        fault = "has lost its minus sign" if side == "src" else "has a minus sign that the source lacks"
        yield Finding.at("number", side, text, plain.origin(number.span), fault)


def _numbers(plain: Plain) -> list[_Number]:
    def in_ascii(digits: str) -> str:
        if digits.isascii() and digits.isdecimal():
            return digits
        return "".join(str(unicodedata.decimal(digit)) for digit in digits if digit.isdecimal())

    text, found = plain.without_stand_ins, []
    if not (first := _DIGITS.search(text)):
        return []
    if _may_have_address(text):
        text = _ADDRESS.sub(lambda match: " " * len(match[0]), text)
    for match in _NUMBER.finditer(text, first.start()):
        whole, fraction = in_ascii(match["whole"]).lstrip("0") or "0", in_ascii(match["fraction"] or "").rstrip("0")
        parts = tuple(in_ascii(run).lstrip("0") or "0" for run in _DIGITS.findall(match[0]))
        after = text[match.end() : match.end() + 12]
        is_negative = bool(_MINUS.search(text[max(match.start() - 2, 0) : match.start()]))
        found.append(_Number(match.span(), f"{whole}.{fraction}".rstrip("."), parts, after, is_negative))
    return found


def _unmatched(theirs: list[_Number], ours: list[_Number]) -> tuple[list[_Number], list[_Number]]:
    def beyond(own: list[_Number], other: list[_Number]) -> list[_Number]:
        left = Counter(number.value for number in other)
        return [n for n in own if left.subtract([n.value]) or left[n.value] < 0]

    if [number.value for number in theirs] == [number.value for number in ours]:
        return [], []
    lost, added = beyond(theirs, ours), beyond(ours, theirs)
    # Dates and results are punctuated in many ways: 3:1 is 3-1.
    parts = [Counter(part for number in side for part in number.parts if part != "0") for side in (lost, added)]
    return ([], []) if len(lost) != len(added) and parts[0] == parts[1] else (lost, added)


def _check(subject: Subject) -> Iterator[Finding]:
    return number_findings(subject.src, subject.mt, subject.plain_src, subject.plain_mt)


RULE = Rule("number", "A number differs from the source's.", "error", _check)
