"""java.text.MessageFormat. Every apostrophe in it opens or closes a quotation, unless it is doubled."""

import re
from collections.abc import Iterator

from joint_qe.text.placeholders.parts import MAX_DEPTH, RANGES, Branch, Fault, Grammar, Parsed, Placeholder

_SPECIAL = re.compile(r"''|['{]")
_HEAD = re.compile(r"\{(?P<index>[0-9]++)(?:,\s*+(?P<type>(?i:number|date|time|choice))\s*+(?:,|(?=\}))|(?=\}))")
_STYLE_PART = re.compile(r"'[^']*+'|[{}|]")
_LIMIT = re.compile(r"\s*+(?P<limit>-?(?:∞|[0-9.]++(?:[eE]-?[0-9]++)?))\s*+(?P<relation>[#<≤])")
_TYPES = {"": "object", "number": "number", "date": "date", "time": "date"}
# A source with '{0}' means it to be filled in, so it is written for another formatter.
_SIGN = re.compile(r"\A(?!.*(?<!')'\{[0-9]).*?\{[0-9]++[,}]", re.DOTALL)


def _parts(text: str, start: int, end: int, depth: int) -> Iterator[Placeholder | Fault]:
    quote = None
    while special := _SPECIAL.search(text, start, end):
        start = special.end()
        if special[0] == "''":
            yield Placeholder(*special.span(), literal="'")
        elif special[0] == "'":
            quote = None if quote else special
            yield Placeholder(*special.span(), literal="")
        elif not quote:
            yield (element := _element(text, special.start(), end, depth))
            if isinstance(element, Fault):
                return
            start = element.end
    if quote:
        yield Fault(*quote.span(), "is not shown, and turns the placeholders after it into text; write it as ''")


def _element(text: str, start: int, end: int, depth: int) -> Placeholder | Fault:
    head = _HEAD.match(text, start, end)
    edges = _edges(text, head.end(), end) if head and depth < MAX_DEPTH else None
    if not (head and edges):
        closed = text.find("}", start, min(end, start + 30)) + 1
        return Fault(start, closed or start + 1, "is not a placeholder such as {0} or {0,number}")
    argument, kind = head["index"].lstrip("0") or "0", (head["type"] or "").lower()
    if kind != "choice":
        return Placeholder(start, edges[-1] + 1, argument, _TYPES[kind], kind == "number")
    branches = []
    for first, last in zip([head.end(), *(edge + 1 for edge in edges)], edges, strict=False):
        if not (limit := _LIMIT.match(text, first, last)):
            return Fault(start, edges[-1] + 1, "has a branch that does not begin with a limit such as 1#")
        inside = Parsed.of(_parts(text, limit.end(), last, depth + 1))
        if inside.faults:
            return inside.faults[0]
        branches.append(Branch(limit["limit"] + limit["relation"], limit.end(), last, inside.placeholders))
    return Placeholder(start, edges[-1] + 1, argument, choice=RANGES, branches=branches)


def _edges(text: str, start: int, end: int) -> list[int] | None:
    """The bars between an element's branches, and then its closing brace."""
    depth, edges = 0, []
    for part in _STYLE_PART.finditer(text, start, end):
        if depth == 0 and part[0] in "|}":
            edges.append(part.start())
        if (depth := depth + (part[0] == "{") - (part[0] == "}")) < 0:
            return edges
    return None


def _parse(text: str) -> Parsed:
    return Parsed.of(_parts(text, 0, len(text), 0))


GRAMMAR = Grammar("java-message", _parse, _SIGN)
# {0} alone may be .NET's or Python's, where an apostrophe is text.
EVIDENT = Grammar(
    "evident-java-message", _parse, re.compile(r"\{[0-9]++,\s*+choice\s*+,|\w''\w(?=[^{]{0,200}+\{[0-9])")
)
