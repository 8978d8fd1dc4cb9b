"""printf where no dialect is named: what C, Python, Java or Apple accept, but for what is more likely prose."""

import re
from collections.abc import Iterator

from joint_qe.text.placeholders.apple import VARIABLE, variable_of
from joint_qe.text.placeholders.c_printf import LENGTH, MACRO, SIZE, value_of
from joint_qe.text.placeholders.java_printf import DATE
from joint_qe.text.placeholders.parts import Fault, Grammar, Parsed, Placeholder
from joint_qe.text.placeholders.printf import SIGN, Positions, stray_percent

_DIRECTIVE = re.compile(
    rf"""% (?: % | (?P<prose> (?<=\d%) (?=[^\W\d_]{{3}}) (?![sdl]) )
             | (?: \((?P<name>[^()%]{{1,200}}+)\) | (?P<position>[0-9]++)\$ )?
               (?: {VARIABLE} | (?!\#@) (?P<flags>[-+\#0,'I]*+) {SIZE}
                   (?: {MACRO} | (?P<date>{DATE})(?<!%td) | {LENGTH} (?P<conversion>[@diouxXeEfFgGcsSprm]) ) ) )?""",
    re.VERBOSE,
)


def _parts(text: str) -> Iterator[Placeholder | Fault]:
    """A space is no flag here, or `5% of` would hold `% o`."""
    positions = Positions()
    for directive in _DIRECTIVE.finditer(text):
        if directive[0] == "%":
            yield stray_percent(text, directive.start(), is_stray=True)
        elif directive[0] == "%%" or directive["conversion"] == "m":
            yield Placeholder(*directive.span(), literal="%" if directive[0] == "%%" else None)
        elif directive["variable"]:
            yield variable_of(directive, positions.take(directive, directive["position"]))
        else:
            yield from positions.stars(directive)
            name = directive["name"]
            argument = f"({name})" if name else positions.take(directive, directive["position"])
            is_date = directive["date"]
            yield Placeholder(*directive.span(), argument, "date") if is_date else value_of(directive, argument)
    yield from positions.mixture(is_stray=True)


GRAMMAR = Grammar("printf", lambda text: Parsed.of(_parts(text)), SIGN, is_unmistakable=True)
