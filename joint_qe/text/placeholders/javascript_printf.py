"""The printf of JavaScript's gettext libraries, which gettext's `javascript-format` flag names."""

import re

from joint_qe.text.placeholders.parts import Grammar, Parsed
from joint_qe.text.placeholders.printf import SIGN, parts_of

_DIRECTIVE = re.compile(r"%(?:(?:(?P<position>[0-9]++)\$)?[-+ 0I]*+[0-9]*+(?:\.[0-9]*+)?(?P<conversion>[bcdfjosxX%]))?")
_TYPES = {**dict.fromkeys("bdoxX", "int"), "f": "float", "c": "char", "s": "string", "j": "json"}

GRAMMAR = Grammar("javascript-printf", lambda text: Parsed.of(parts_of(text, _DIRECTIVE, _TYPES, may_mix=False)), SIGN)
