"""Python's `%` operator, which takes a tuple or a mapping."""

import re
from collections.abc import Iterator

from joint_qe.text.placeholders.parts import Fault, Grammar, Parsed, Placeholder
from joint_qe.text.placeholders.printf import SIGN, Positions, stray_percent

_DIRECTIVE = re.compile(
    r"""% (?: % | (?: \( (?P<name> (?: [^()] | \([^()]*+\) ){0,200}+ ) \) )? [-+\ \#0]*+
              (?P<size> (?:\*|[0-9]*+) (?:\.(?:\*|[0-9]*+))? ) [hlL]? (?P<conversion>[diouxXeEfFgGcrsa]) )?""",
    re.VERBOSE,
)
_TYPES = {**dict.fromkeys("diouxX", "int"), **dict.fromkeys("eEfFgG", "float"), "c": "char"}
_NAMED = re.compile(r"%\(")


def _type(directive: re.Match[str]) -> str:
    """`%.0s` prints nothing, whatever it is given. It is how a plural form leaves out its number."""
    is_silent = directive["conversion"] in "sra" and directive["size"].endswith(".0")
    return "" if is_silent else _TYPES.get(directive["conversion"], "string")


def _parts(text: str) -> Iterator[Placeholder | Fault]:
    positions, directives = Positions(), list(_DIRECTIVE.finditer(text))
    has_names = any(directive["name"] is not None for directive in directives)
    for directive in directives:
        start, name = directive.start(), directive["name"]
        if directive[0] == "%%":
            yield Placeholder(*directive.span(), literal="%")
        elif directive[0] == "%" and _NAMED.match(text, start):
            end = text.find(")", start, start + 60) + 1 or start + 2
            yield Fault(start, end, "is not whole; write it as %(name)s, with its letter")
        elif directive[0] == "%":
            yield stray_percent(text, start)
        elif has_names and (name is None or "*" in directive["size"]):
            yield Fault(*directive.span(), "has no name, and other placeholders have; name it, or write % as %%")
        else:
            yield from positions.stars(directive)
            argument = positions.take(directive, None) if name is None else f"({name})"
            yield Placeholder(*directive.span(), argument, _type(directive), directive["conversion"] in "diufFgG")


GRAMMAR = Grammar("python-printf", lambda text: Parsed.of(_parts(text)), SIGN, needs_every_position=True)
