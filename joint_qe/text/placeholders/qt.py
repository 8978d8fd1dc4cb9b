"""Qt's `%1` to `%99`, and the `%n` of its plurals. An `L`, as in `%L1`, asks for the locale's digits."""

import re

from joint_qe.text.placeholders.parts import Grammar, Parsed, Placeholder

_MARKER = re.compile(r"%L?(?:(?P<position>0?[1-9][0-9]?)|n)")
# Turkish writes 5% as %5, so only a first argument is a sign.
_SIGN = re.compile(r"%(?<![\d%]%)L?(?:1(?![\d$]|[.,]\d|[sdf]\b)|n(?![\w%]))")


def _parse(text: str) -> Parsed:
    return Parsed(
        [
            Placeholder(*marker.span(), (marker["position"] or "n").lstrip("0"), is_number=not marker[0][1].isdigit())
            for marker in _MARKER.finditer(text)
        ]
    )


GRAMMAR = Grammar("qt", _parse, _SIGN)
