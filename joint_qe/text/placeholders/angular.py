"""Angular's messages: ICU's choices around `{{name}}` or `{$NAME}`. An apostrophe and `#` are text."""

import re

from joint_qe.text.placeholders import icu
from joint_qe.text.placeholders.double_braces import interpolation_at
from joint_qe.text.placeholders.parts import SELECT, Grammar, Placeholder

_EXTRACTED = re.compile(r"\{\$\w++\}")


class Parser(icu.Parser):
    special = re.compile("[{}]")

    def simple(self, start: int) -> Placeholder | None:
        if extracted := _EXTRACTED.match(self.text, start):
            return Placeholder(*extracted.span(), extracted[0][1:-1])
        return interpolation_at(self.text, start) or super().simple(start)

    def needs_other(self, kind: str) -> bool:
        """A select that matches nothing shows nothing."""
        return kind != SELECT


GRAMMAR = Grammar("angular", Parser.parse, icu.SIGN)
