"""`%name%`, as in Symfony and in Windows' variables, and Boost's `%1%`."""

import re

from joint_qe.text.placeholders.parts import Grammar, Parsed, Placeholder

# A percent sign before a name, as in Turkish, belongs to the text.
_NAME = re.compile(r"%(?P<name>\w++(?:[.-]\w++)*+)%")
# printf's %dx%d and %ld%% go on after their second percent sign, and a URL's %C3% has two hexadecimal digits.
_SIGN = re.compile(
    r"%(?![sdifu]%|l+[du]%|[0-9A-F]{2}%)(?:[A-Za-z_]\w*+(?:[.-]\w++)*+%(?![A-Za-z0-9(@]|[-.*]\d)|1%(?![\w%]))", re.ASCII
)


def _parse(text: str) -> Parsed:
    return Parsed([Placeholder(*found.span(), found["name"]) for found in _NAME.finditer(text)])


GRAMMAR = Grammar("percent-name", _parse, _SIGN)
