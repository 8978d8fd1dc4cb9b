"""`^1` to `^9`, which Android's `TextUtils.expandTemplate` fills in."""

import re

from joint_qe.text.placeholders.parts import Grammar, Parsed, Placeholder

_MARKER = re.compile(r"\^[1-9]")
_SIGN = re.compile(r"\^(?<![A-Za-z0-9)^]\^)1(?!\d)")  # x^1 is a power


def _parse(text: str) -> Parsed:
    return Parsed([Placeholder(*marker.span(), marker[0][1]) for marker in _MARKER.finditer(text)])


GRAMMAR = Grammar("caret", _parse, _SIGN)
