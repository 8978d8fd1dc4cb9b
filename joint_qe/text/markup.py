"""Tags and placeholders, and the text that is left without them."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from joint_qe.records import Span

_MARKUP = regex.compile(
    r"""
    (?P<tag> <(?P<closing>/?)(?P<name>[A-Za-z][\w:.-]*+|\d+)
        (?P<attributes>(?:\s++[\w:.-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++))?)*+)\s*+(?P<empty>/?)> )
    | (?P<style> \{\\[^{}]*+\} )
    | (?P<choice> \{\s*+(?P<argument>\w++)\s*+,\s*+(?P<type>plural|selectordinal|select)\s*+,(?:\s*+offset:\s*\d+)?
        (?:\s*+(?P<selector>=?\w++)\s*+\{(?P<branch>(?&balanced))\})++\s*+\} )
    | \{\{[^{}]{1,80}+\}\}
    | [$%]?\{\s*+(?P<field>[\w.\[\]]{0,80}+)\s*+(?:[,:!][^{}]{1,80}+)?\}
    | %%
    | (?<!\d)%(?:\(\w++\)|\d++\$)?[-+#0]*+(?:\d++|\*)?(?:\.(?:\d++|\*))?(?:hh?|ll?|z)?
        (?P<conversion>[sd@](?![a-z]{2})|[iufFeEgGxXcop](?![A-Za-z]))
    | (?<!\d)%[1-9](?![\dA-Za-z$.,])
    (?(DEFINE)(?P<balanced>(?:[^{}]++|\{(?&balanced)\})*+))
    """,
    regex.VERBOSE,
)
_ID = regex.compile(r"""(?<![\w-])id\s*=\s*["']?([^"'\s>]*)""")
_POSITION = regex.compile(r"(?<=^%)\d+\$")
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


def find_markup(text: str, start: int = 0, end: int | None = None) -> Iterator[Markup]:
    """Markup inside an ICU choice is not among them."""
    for match in _MARKUP.finditer(text, start, len(text) if end is None else end):
        first, last = match.span()
        if match["tag"]:
            name, identifier = match["name"].lower(), _ID.search(match["attributes"])
            kind = "closing" if match["closing"] else "single" if match["empty"] else "opening"
            key = f"{match['closing']}{name} {identifier[1] if identifier else ''}"
            yield Markup(first, last, kind, name, key, " " * (name in _SEPARATING))
        elif match["style"]:
            yield Markup(first, last, "single", "", "")
        elif match["choice"]:
            branches = dict(zip(match.captures("selector"), match.spans("branch"), strict=True))
            shown = branches.get("other", match.span("branch"))
            yield Markup(first, last, "placeholder", "", f"{{{match['argument']}, {match['type']}}}", shown=shown)
        elif match[0] == "%%":
            yield Markup(first, last, "single", "", "", "%")
        else:
            key = "".join(_POSITION.sub("", match[0]).split())  # a translator may number the arguments, to move them
            is_number = (match["conversion"] or "s") in "diufF" or ",number" in key
            yield Markup(first, last, "placeholder", "", key, _NUMBER if is_number else _NAME)


@dataclass(frozen=True)
class Plain:
    """Text without its markup.

    Attributes:
        origins: For each character, what it came from in the marked-up text.
        stand_ins: The positions of the characters that stand for a placeholder.
    """

    text: str
    origins: list[Span]
    stand_ins: set[int]

    @classmethod
    def of(cls, marked_up: str) -> "Plain":
        letters: list[str] = []
        origins: list[Span] = []
        stand_ins = set()
        for text, start, end, is_own in _parts(marked_up, 0, len(marked_up), depth=0):
            if is_own:
                origins += [(place, place + 1) for place in range(start, end)]
            elif text == " " and (not letters or letters[-1].isspace() or not marked_up[end : end + 1].strip()):
                continue
            elif text:
                stand_ins.add(len(letters))
                origins.append((start, end))
            letters += text
        return cls("".join(letters), origins, stand_ins)

    def origin(self, span: Span) -> Span:
        return self.origins[span[0]][0], self.origins[span[1] - 1][1]

    @property
    def without_stand_ins(self) -> str:
        return "".join(" " if place in self.stand_ins else letter for place, letter in enumerate(self.text))


def _parts(text: str, start: int, end: int, depth: int) -> Iterator[tuple[str, int, int, bool]]:
    """What is read, where it came from, and whether it is the text's own. A stand-in is one character."""

    def own(stop: int) -> Iterator[tuple[str, int, int, bool]]:
        for run in regex.finditer(r"#|[^#]+" if depth else r"(?s).+", text, pos=start, endpos=stop):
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
