"""Date formats such as `%d %B %Y`. A locale picks its own fields, so none of them is an argument."""

import re

from joint_qe.text.placeholders.parts import Grammar, Parsed, Placeholder

_FIELD = re.compile(r"%[-_0^#]?[EO]?[A-Za-z%]")
_SIGN = re.compile(r"\A(?!.*%[0-9$]*+s).*?(?<![\d%])%[-_]?[YyHMBbAaI](?![A-Za-z])", re.DOTALL)


def _parse(text: str) -> Parsed:
    return Parsed([Placeholder(*field.span()) for field in _FIELD.finditer(text)])


GRAMMAR = Grammar("strftime", _parse, _SIGN)
