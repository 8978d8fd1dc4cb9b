"""Ruby's I18n: `%{name}`, and `%<name>d` with a printf conversion."""

import re
from collections.abc import Iterator

from joint_qe.text.placeholders.parts import Fault, Grammar, Parsed, Placeholder

_PART = re.compile(
    r"""%(?: % | \{(?P<name>[\w|]++)\} | (?P<broken>\{[^{}%]{0,60}+\}?)
           | <(?P<formatted>\w++)> [-+\#0\ ]*+ \d*+ \.?\d*+ (?P<conversion>[bBdiouxXeEfgGcps]) )""",
    re.VERBOSE,
)
_SIGN = re.compile(r"%(?:\{[A-Za-z_]\w*+\}|<(?!PRI)\w++>[-+#0\d.]*+[dfs])")


def _parts(text: str) -> Iterator[Placeholder | Fault]:
    for part in _PART.finditer(text):
        if part[0] == "%%":
            yield Placeholder(*part.span(), literal="%")
        elif part["broken"]:
            yield Fault(*part.span(), "is not a placeholder; write it as %{name}, with no spaces", is_stray=True)
        else:
            name, is_number = part["name"] or part["formatted"], (part["conversion"] or "s") not in "cps"
            yield Placeholder(*part.span(), name, "number" * is_number, is_number or name == "count")


GRAMMAR = Grammar("rails", lambda text: Parsed.of(_parts(text)), _SIGN, is_unmistakable=True)
