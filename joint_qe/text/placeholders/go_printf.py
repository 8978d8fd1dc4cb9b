"""Go's `fmt`: `%v` takes any value, and `%[2]d` moves to the second argument, from which the next ones go on."""

import re
from collections.abc import Iterator

from joint_qe.text.placeholders.parts import Fault, Grammar, Parsed, Placeholder
from joint_qe.text.placeholders.printf import SIGN, stray_percent

_DIRECTIVE = re.compile(
    r"""% (?: % | [-+\#0\ ]*+ (?P<size>[0-9*]*+(?:\.[0-9*]*+)?) (?:\[(?P<position>[0-9]{1,4})\])?
              (?P<verb>[vTtbcdoOqxXUeEfFgGspw]) )?""",
    re.VERBOSE,
)
_TYPES = {**dict.fromkeys("bcdoOU", "int"), **dict.fromkeys("eEfFgG", "float"), **dict.fromkeys("sq", "string")}


def _parts(text: str) -> Iterator[Placeholder | Fault]:
    position = 0
    for directive in _DIRECTIVE.finditer(text):
        if directive[0] == "%":
            yield stray_percent(text, directive.start())
        elif directive[0] == "%%":
            yield Placeholder(*directive.span(), literal="%")
        else:
            position = int(directive["position"] or position + 1 + directive["size"].count("*"))
            kind = _TYPES.get(directive["verb"], "")
            yield Placeholder(*directive.span(), str(position), kind, kind in ("int", "float"))


GRAMMAR = Grammar("go-printf", lambda text: Parsed.of(_parts(text)), SIGN)
