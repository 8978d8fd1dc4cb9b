"""Laravel's `:name`. `:Name` and `:NAME` give the same value in another case."""

import re

from joint_qe.text.placeholders.parts import Grammar, Parsed, Placeholder

_NAME = re.compile(r":(?<![A-Za-z0-9:]:)(?P<name>[A-Za-z]\w*+)", re.ASCII)
# reStructuredText's :role: and an emoji's :name: end in a colon too.
_SIGN = re.compile(
    r""":(?<![^\s("'«“„>]:) (?: [a-z][a-z_] | [A-Z][a-z]{2} | [A-Z]{4} ) [A-Za-z0-9_]*+
        (?! [\w`] | :\S | :\Z | -[a-z-]++: | :\s(?!:) )""",
    re.VERBOSE,
)


def _argument(name: str) -> str:
    return name.lower() if name.isupper() else name[0].lower() + name[1:]


def _parse(text: str) -> Parsed:
    return Parsed([Placeholder(*found.span(), _argument(found["name"])) for found in _NAME.finditer(text)])


GRAMMAR = Grammar("colon", _parse, _SIGN, replaces_prefixes=True)
STATED = Grammar("laravel-colon", _parse, _NAME, replaces_prefixes=True)
