"""Names that a build fills in: Xcode's and make's `$(PRODUCT_NAME)`, and LibreOffice's `%PRODUCTNAME`."""

import re

from joint_qe.text.placeholders.parts import Grammar, Parsed, Placeholder

_MACRO = re.compile(r"\$\([A-Za-z_]\w++\)|%(?<![\d%]%)[A-Z]{5}[A-Z_]*+", re.ASCII)


def _parse(text: str) -> Parsed:
    return Parsed([Placeholder(*found.span(), found[0]) for found in _MACRO.finditer(text)])


GRAMMAR = Grammar("macros", _parse, _MACRO)
