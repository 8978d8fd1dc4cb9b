"""Numbers, web addresses and e-mail addresses that the translation changes."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from joint_qe.records import Finding, Span
from joint_qe.text.markup import Plain

_ADDRESS = regex.compile(
    r"(?:(?:https?://|ftp://|(?<![A-Za-z])www\.)[!#-&(-;=?-~]+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+)(?<![.,;:!?)\]])",
    regex.ASCII,
)
_GROUPED = r"\d{1,3}(?P<mark>[.,'’٬ \u00a0\u202f\u2009])(?:\d\d(?P=mark))*\d{3}(?:(?P=mark)\d{3})*(?!\d)"
_NUMBER = regex.compile(rf"(?P<whole>{_GROUPED}|\d+)(?:[.,٫:](?P<fraction>\d+)(?![.,]?\d))?")
_SCALE = regex.compile(
    r"[\s-]?(?:[百千万萬億亿兆천만억조]|(?:k|m|bn|mio|mrd|mln|mld|tys|tis|тыс|млн|млрд)\b|[mb]i[lj]|trill|mil\b|thousand|lakh|crore|"
    r"миллион|миллиард|тысяч|tysi|tausend|mille\b|लाख|करोड़|हज़ार|ألف|آلاف|ملي|ملايين)",
    regex.IGNORECASE,
)
_HALF_DAY = regex.compile(r"\d\s?[ap]\.?\s?m\b|o['’]clock|上午|下午|晚上|午前|午後|오전|오후", regex.IGNORECASE)
_CONVERTED = regex.compile(r"[\s-]?(?:miles?|mph|feet|foot|ft|inch|pounds?|lbs?|yards?|acres?|°\s?F)", regex.IGNORECASE)
_SPELLED_UP_TO = 20


@dataclass(frozen=True)
class _Number:
    """`parts` are its runs of digits, by which 29.12 in a date matches 12/29."""

    span: Span
    value: str
    parts: tuple[str, ...]
    after: str

    @property
    def digits(self) -> str:
        return self.value.replace(".", "").strip("0")

    @property
    def on_a_clock(self) -> str:
        hour, point, minutes = self.value.partition(".")
        return f"{int(hour) % 12}{point}{minutes}" if len(hour) < 3 and int(hour) <= 24 else self.value


def address_findings(src: str, mt: str) -> Iterator[Finding]:
    """Addresses inside tags count too."""
    found = {"src": list(_ADDRESS.finditer(src)), "mt": list(_ADDRESS.finditer(mt))}
    if added := [match for match in found["mt"] if match[0] not in {other[0] for other in found["src"]}]:
        yield from (Finding.at("address", "mt", mt, match.span(), "is not in the source") for match in added)
    else:
        lost = (match for match in found["src"] if match[0] not in mt)
        yield from (Finding.at("address", "src", src, m.span(), "is missing from the translation") for m in lost)


def number_findings(src: str, mt: str, plain_src: Plain, plain_mt: Plain) -> Iterator[Finding]:
    """A number that only the translation has is let be: it may be spelled out in the source."""
    theirs, ours = _numbers(plain_src), _numbers(plain_mt)
    lost, added = _unmatched(theirs, ours)
    if _HALF_DAY.search(src) or _HALF_DAY.search(mt):
        times = [{number.on_a_clock for number in side} for side in (ours, theirs)]
        lost, added = (
            [n for n in side if n.on_a_clock not in own] for side, own in zip((lost, added), times, strict=True)
        )
    if any(_SCALE.match(number.after) for number in (*lost, *added)):  # 1.5 million is 150万
        runs = ["".join(number.value.replace(".", "") for number in side) for side in (ours, theirs)]
        lost, added = ([n for n in side if n.digits not in run] for side, run in zip((lost, added), runs, strict=True))
    lost = [number for number in lost if number.value != "0" or added]
    lost = [number for number in lost if not _CONVERTED.match(number.after)]
    added = [number for number in added if not number.after.lstrip().startswith(("月", "월"))]
    if lost and added:
        fault = f"differs from the source's {', '.join(src[slice(*plain_src.origin(n.span))] for n in lost[:3])}"
        yield from (Finding.at("number", "mt", mt, plain_mt.origin(number.span), fault) for number in added)
    else:
        for number in (n for n in lost if float(n.value) > _SPELLED_UP_TO or "." in n.value):
            yield Finding.at("number", "src", src, plain_src.origin(number.span), "is missing from the translation")


def _numbers(plain: Plain) -> list[_Number]:
    def in_ascii(digits: str) -> str:
        return "".join(str(unicodedata.decimal(digit)) for digit in digits if digit.isdecimal())

    text, found = _ADDRESS.sub(lambda match: " " * len(match[0]), plain.without_stand_ins), []
    for match in _NUMBER.finditer(text):
        whole, fraction = in_ascii(match["whole"]).lstrip("0") or "0", in_ascii(match["fraction"] or "").rstrip("0")
        parts = tuple(in_ascii(run).lstrip("0") or "0" for run in regex.findall(r"\d+", match[0]))
        found.append(_Number(match.span(), f"{whole}.{fraction}".rstrip("."), parts, text[match.end() :][:12]))
    return found


def _unmatched(theirs: list[_Number], ours: list[_Number]) -> tuple[list[_Number], list[_Number]]:
    def beyond(own: list[_Number], other: list[_Number]) -> list[_Number]:
        left = Counter(number.value for number in other)
        return [n for n in own if left.subtract([n.value]) or left[n.value] < 0]

    lost, added = beyond(theirs, ours), beyond(ours, theirs)
    # Dates and results are punctuated in many ways: 3:1 is 3-1.
    parts = [Counter(part for number in side for part in number.parts if part != "0") for side in (lost, added)]
    return ([], []) if len(lost) != len(added) and parts[0] == parts[1] else (lost, added)
