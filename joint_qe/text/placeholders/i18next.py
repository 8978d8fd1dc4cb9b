"""i18next's `$t(key)`, which nests another string. Its `{{name}}` is in `double_braces.py`."""

import re

from joint_qe.text.placeholders.parts import Grammar, Parsed, Placeholder

_NESTING = re.compile(r"\$t\((?P<key>[^(),]{1,200}+)(?:,[^()]{0,400}+)?\)")


def _parse(text: str) -> Parsed:
    return Parsed([Placeholder(*found.span(), f"$t({found['key'].strip()})") for found in _NESTING.finditer(text)])


GRAMMAR = Grammar("i18next-nesting", _parse, _NESTING, is_unmistakable=True)
