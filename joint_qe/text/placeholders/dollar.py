"""`$name` and `${name}`, as Python's `string.Template` and the shell read them."""

import re
from collections.abc import Iterator
from string import Template

from joint_qe.text.placeholders.parts import Grammar, Parsed, Placeholder

# Neither US$5 nor $US5 is a name.
_SIGN = re.compile(r"\$(?<![\w$]\$)(?:[a-z_]\w|[A-Z][A-Za-z_]{3})|\$\{[A-Za-z_]\w*+\}", re.ASCII)


def _parts(text: str) -> Iterator[Placeholder]:
    for part in Template.pattern.finditer(text):
        if name := part["named"] or part["braced"]:
            yield Placeholder(*part.span(), name)
        elif part["escaped"]:
            yield Placeholder(*part.span(), literal="$")


GRAMMAR = Grammar("dollar", lambda text: Parsed(list(_parts(text))), _SIGN)
