"""Tags and placeholders, and the text that is left without them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

import regex

from joint_qe.records import Span

_MARKUP = regex.compile(
    r"""
    (?P<tag> <(?P<closing>/?)(?P<name>[A-Za-z][\w:.-]*+|\d+)
        (?P<attributes>(?:\s++[\w:.-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++))?)*+)\s*+(?P<empty>/?)> )
    | (?P<style> \{\\[^{}]*+\} )
    | (?P<choice> \{\s*+(?P<argument>\w++)\s*+,\s*+(?P<type>plural|selectordinal|select)\s*+,(?:\s*+offset:\s*+\d++)?
        (?=\s*+=?\w++\s*+\{) )
    | \{\{[^{}]{1,80}+\}\}
    | [$%]?\{\s*+(?P<field>[\w.\[\]]{0,80}+)\s*+(?:[,:!][^{}]{1,80}+)?\}
    | %%
    | (?<!\d)%(?:\(\w++\)|\d++\$)?[-+#0]*+(?:\d++|\*)?(?:\.(?:\d++|\*))?(?:hh?|ll?|z)?
        (?P<conversion>[sd@](?![a-z]{2})|[iufFeEgGxXcop](?![A-Za-z]))
    | (?<!\d)%[1-9](?![\dA-Za-z$.,])
    """,
    regex.VERBOSE,
)
_MAY_BE_MARKUP = re.compile("[<{%]")
_BRACE = re.compile("[{}]")
_BRANCH = regex.compile(r"\s*+(?P<selector>=?\w++)\s*+\{")
_CHOICE_END = regex.compile(r"\s*+\}")
_ID = regex.compile(r"""(?<![\w-])id\s*=\s*["']?([^"'\s>]*)""")
_POSITION = regex.compile(r"(?<=^%)\d+\$")
_IN_A_BRANCH, _WHOLE = re.compile("#|[^#]+"), re.compile(".+", re.DOTALL)
_SEPARATING = frozenset({"br", "hr", "img", "p", "li", "td", "th", "div", "x", "ph"})
_NAME, _NUMBER = "X", "5"


@dataclass(frozen=True)
class Markup:
    """
    Attributes:
        kind: `placeholder`, or for a tag `opening`, `closing` or `single`.
        key: What must be the same in a translation.
        stand_in: What the model reads in its place.
        shown: For an ICU plural or select, the branch that the model reads.
    """

    start: int
    end: int
    kind: str
    name: str
    key: str
    stand_in: str = ""
    shown: Span | None = None


def may_have_markup(text: str) -> bool:
    """Most text has none, and this shows it quickly."""
    return _MAY_BE_MARKUP.search(text) is not None


def find_markup(text: str, start: int = 0, end: int | None = None) -> Iterator[Markup]:
    """Markup inside an ICU choice is not among them."""
    end = len(text) if end is None else end
    partners: dict[int, int] | None = None
    while match := _MARKUP.search(text, start, end):
        first, last = match.span()
        start = last
        if match["tag"]:
            name, identifier = match["name"].lower(), _ID.search(match["attributes"])
            kind = "closing" if match["closing"] else "single" if match["empty"] else "opening"
            key = f"{match['closing']}{name} {identifier[1] if identifier else ''}"
            yield Markup(first, last, kind, name, key, " " * (name in _SEPARATING))
        elif match["style"]:
            yield Markup(first, last, "single", "", "")
        elif match["choice"]:
            partners = _partners(text, first, end) if partners is None else partners
            choice = _choice(match, partners, end)
            start = choice.end if choice else first + 1
            if choice:
                yield choice
        elif match[0] == "%%":
            yield Markup(first, last, "single", "", "", "%")
        else:
            key = "".join(_POSITION.sub("", match[0]).split())  # a translator may number the arguments, to move them
            is_number = (match["conversion"] or "s") in "diufF" or ",number" in key
            yield Markup(first, last, "placeholder", "", key, _NUMBER if is_number else _NAME)


def _partners(text: str, start: int, end: int) -> dict[int, int]:
    """Where each brace that is closed is closed. One pass serves every choice, however many are left open."""
    partners, opened = {}, []
    for brace in _BRACE.finditer(text, start, end):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened:
            partners[opened.pop()] = brace.start()
    return partners


def _choice(head: "regex.Match[str]", partners: Mapping[int, int], end: int) -> Markup | None:
    """The ICU plural or select that begins with `head`, if it is whole."""
    text, done, branches = head.string, head.end(), {}
    while (branch := _BRANCH.match(text, done, end)) and (closing := partners.get(branch.end() - 1)):
        branches[branch["selector"]] = last_branch = (branch.end(), closing)
        done = closing + 1
    if not (branches and (tail := _CHOICE_END.match(text, done, end))):
        return None
    key = f"{{{head['argument']}, {head['type']}}}"
    return Markup(head.start(), tail.end(), "placeholder", "", key, shown=branches.get("other", last_branch))


@dataclass(frozen=True)
class Plain:
    """Text without its markup.

    Attributes:
        origins: For each character, what it came from in the marked-up text. None if that had no markup.
        stand_ins: The positions of the characters that stand for a placeholder.
    """

    text: str
    origins: list[Span] | None
    stand_ins: set[int]

    @classmethod
    def of(cls, marked_up: str) -> "Plain":
        if not may_have_markup(marked_up):
            return cls(marked_up, None, set())
        letters: list[str] = []
        origins: list[Span] = []
        stand_ins = set()
        for text, start, end, is_own in _parts(marked_up, 0, len(marked_up), depth=0):
            if is_own:
                origins += pairwise(range(start, end + 1))
            elif text == " " and (not letters or letters[-1].isspace() or not marked_up[end : end + 1].strip()):
                continue
            elif text:
                stand_ins.add(len(letters))
                origins.append((start, end))
            letters += text
        return cls("".join(letters), origins, stand_ins)

    def origin(self, span: Span) -> Span:
        return span if self.origins is None else (self.origins[span[0]][0], self.origins[span[1] - 1][1])

    @property
    def without_stand_ins(self) -> str:
        return self.with_stand_ins_as(" ")

    def with_stand_ins_as(self, filler: str) -> str:
        """A space that a tag such as `<br>` left stays a space."""
        if not self.stand_ins:
            return self.text
        letters = list(self.text)
        for place in self.stand_ins:
            letters[place] = " " if letters[place] == " " else filler
        return "".join(letters)


def _parts(text: str, start: int, end: int, depth: int) -> Iterator[tuple[str, int, int, bool]]:
    """What is read, where it came from, and whether it is the text's own. A stand-in is one character."""

    def own(stop: int) -> Iterator[tuple[str, int, int, bool]]:
        for run in (_IN_A_BRANCH if depth else _WHOLE).finditer(text, start, stop):
            is_count = bool(depth) and run[0] == "#"
            yield _NUMBER if is_count else run[0], run.start(), run.end(), not is_count

    for markup in find_markup(text, start, end):
        yield from own(markup.start)
        if markup.shown and depth < 10:
            yield from _parts(text, *markup.shown, depth + 1)
        else:
            yield markup.stand_in, markup.start, markup.end, False
        start = markup.end
    yield from own(end)
