"""Qt's `%1` to `%99`, and the `%n` of its plurals. An `L`, as in `%L1`, asks for the locale's digits."""

import re

from joint_qe.text.placeholders.parts import Grammar, Parsed, Placeholder

_MARKER = re.compile(r"%L?(?:(?P<position>0?[1-9][0-9]?)|n)")
_ONE_PERCENT = re.compile(r"1\s?[%％٪]")
# Turkish writes 5% as %5, so only a first argument is a sign.
_SIGN = re.compile(r"%(?<![\d%]%)L?(?:1(?![\d$]|[.,]\d|[sdf]\b)|n(?![\w%]))")


def is_percentage(source: str, translation: str) -> bool:
    """Whether the source's `%1` is one per cent, as in Turkish."""
    return "%1" in source and "%1" not in translation and _ONE_PERCENT.search(translation) is not None


def _parse(text: str) -> Parsed:
    return Parsed(
        [
            Placeholder(*marker.span(), (marker["position"] or "n").lstrip("0"), is_number=not marker[0][1].isdigit())
            for marker in _MARKER.finditer(text)
        ]
    )


GRAMMAR = Grammar("qt", _parse, _SIGN)
