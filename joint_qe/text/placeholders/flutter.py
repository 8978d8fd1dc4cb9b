"""Flutter's ARB messages: ICU in which an apostrophe and `#` are text, and `=1` is another name for `one`."""

import re

from joint_qe.text.placeholders import icu
from joint_qe.text.placeholders.parts import PLURAL, Grammar, Parsed, Placeholder

_CATEGORIES = {"=1": "one", "=2": "two"}


class _Parser(icu.Parser):
    special = re.compile("[{}]")


def _with_categories(placeholder: Placeholder) -> Placeholder:
    names = _CATEGORIES if placeholder.choice == PLURAL else {}
    branches = [
        branch._replace(
            selector=names.get(branch.selector, branch.selector),
            placeholders=[*map(_with_categories, branch.placeholders)],
        )
        for branch in placeholder.branches
    ]
    return placeholder._replace(branches=branches)


def _parse(text: str) -> Parsed:
    placeholders, faults = _Parser.parse(text)
    return Parsed([*map(_with_categories, placeholders)], faults)


GRAMMAR = Grammar("flutter", _parse, icu.SIGN)
