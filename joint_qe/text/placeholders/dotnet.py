""".NET's composite formats: `{index,alignment:format}`. The format is the locale's to change."""

import re
from collections.abc import Iterator

from joint_qe.text.placeholders.parts import Fault, Grammar, Parsed, Placeholder

_ITEM = r"\{(?P<index>[0-9]++) *+(?:, *+-?[0-9]++ *+)?(?::(?P<format>[^{}]*+))?\}"
_PART = re.compile(r"(?P<escape>\{\{|\}\})|" + _ITEM + r"|\{[^{}]{0,30}+\}|[{}]")
_NUMERIC = re.compile(r"[CFNPcnp]\d*|[#0,.]+")


def _parts(text: str) -> Iterator[Placeholder | Fault]:
    for part in _PART.finditer(text):
        if part["escape"]:
            yield Placeholder(*part.span(), literal=part[0][0])
        elif part["index"]:
            is_number = bool(_NUMERIC.fullmatch(part["format"] or ""))
            yield Placeholder(*part.span(), part["index"].lstrip("0") or "0", is_number=is_number)
        else:
            yield Fault(*part.span(), "is not a placeholder such as {0}; write a brace as {{ or }}")


GRAMMAR = Grammar("dotnet-braces", lambda text: Parsed.of(_parts(text)), re.compile(_ITEM))
