"""PHP's `sprintf`. Numbered and bare arguments may be mixed, and `'` names the padding."""

import re

from joint_qe.text.placeholders.parts import Grammar, Parsed
from joint_qe.text.placeholders.printf import SIGN, parts_of

_DIRECTIVE = re.compile(
    r"""% (?: (?:(?P<position>[0-9]++)\$)? (?:[-+\ 0]|'.)*+ [0-9]*+ (?:\.[0-9]++)? l?
              (?P<conversion> [bcdeEfFgGhHosuxX] | (?<=%)% ) )?""",
    re.VERBOSE,
)
_TYPES = {**dict.fromkeys("bdouxX", "int"), **dict.fromkeys("eEfFgGhH", "float"), "c": "char", "s": "string"}

GRAMMAR = Grammar("php-printf", lambda text: Parsed.of(parts_of(text, _DIRECTIVE, _TYPES, may_mix=True)), SIGN)
