"""Python's `%` operator, which takes a tuple or a mapping."""

import re
from collections.abc import Iterator

from joint_qe.text.placeholders.parts import Fault, Grammar, Parsed, Placeholder
from joint_qe.text.placeholders.printf import SIGN, Positions, stray_percent

_DIRECTIVE = re.compile(
    r"""% (?: % | (?: \( (?P<name> (?: [^()] | \([^()]*+\) ){0,200}+ ) \) )? (?P<flags>[-+\ \#0]*+)
              (?P<size> (?:\*|[0-9]*+) (?:\.(?:\*|[0-9]*+))? ) [hlL]? (?P<conversion>[diouxXeEfFgGcrsa]) )?""",
    re.VERBOSE,
)
_TYPES = {**dict.fromkeys("diouxX", "int"), **dict.fromkeys("eEfFgG", "float"), "c": "char", "a": "ascii"}
_LETTER = re.compile("[a-zà-ž]")
_NAMED = re.compile(r"%\(\w{0,60}+\)?")


def _value(directive: re.Match[str], argument: str) -> Placeholder:
    """`%.0s` prints nothing, whatever it is given. It is how a plural form leaves out its number."""
    conversion = directive["conversion"]
    if conversion == "s" and directive["size"] in (".", ".0"):
        return Placeholder(*directive.span(), argument, literal="")
    return Placeholder(*directive.span(), argument, _TYPES.get(conversion, "string"), conversion in "diufFgG")


def _eats_a_word(directive: re.Match[str]) -> bool:
    """`%(name) sent` runs, and shows the name with `ent` after it. `%(name) s` is only an odd `%(name)s`."""
    is_apart = directive["conversion"] in "sra" and (" " in directive["flags"] or directive["size"] == ".")
    return is_apart and _LETTER.match(directive.string, directive.end()) is not None


def _parts(text: str) -> Iterator[Placeholder | Fault]:
    positions, directives = Positions(), list(_DIRECTIVE.finditer(text))
    has_names = any(directive["name"] is not None for directive in directives)
    for directive in directives:
        start, name = directive.start(), directive["name"]
        if directive[0] == "%%":
            yield Placeholder(*directive.span(), literal="%")
        elif directive[0] == "%" or _eats_a_word(directive):
            if named := _NAMED.match(text, start):
                yield Fault(*named.span(), "is not whole; write it as %(name)s, with its letter")
            else:
                yield stray_percent(text, start)
        elif has_names and (name is None or "*" in directive["size"]):
            yield Fault(*directive.span(), "has no name, and other placeholders have; name it, or write % as %%")
        else:
            yield from positions.stars(directive)
            argument = positions.take(directive, None) if name is None else f"({name})"
            yield _value(directive, argument)


GRAMMAR = Grammar("python-printf", lambda text: Parsed.of(_parts(text)), SIGN, needs_every_position=True)
