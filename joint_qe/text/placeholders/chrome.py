"""The messages of a browser extension: `$NAME$`, in any case, and `$1` to `$9`. They are never guessed."""

import re
from collections.abc import Iterator

from joint_qe.text.placeholders.parts import Grammar, Parsed, Placeholder

_PART = re.compile(r"\$(?:(?P<name>(?![1-9]\$[1-9])[\w@]++)\$|(?P<position>[1-9])|\$)", re.ASCII)
_SIGN = re.compile(r"\$(?:[\w@]++\$|[1-9])", re.ASCII)


def names_in(text: str) -> list[str]:
    return list(dict.fromkeys(part["name"].lower() for part in _PART.finditer(text) if part["name"]))


def _parts(text: str) -> Iterator[Placeholder]:
    for part in _PART.finditer(text):
        yield Placeholder(*part.span(), literal="$") if part[0] == "$$" else Placeholder(*part.span(), part[0].lower())


GRAMMAR = Grammar("chrome-dollars", lambda text: Parsed(list(_parts(text))), _SIGN)
