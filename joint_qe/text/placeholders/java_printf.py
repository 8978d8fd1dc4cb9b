"""java.util.Formatter, which Android's resources use too. Numbered and bare arguments may be mixed."""

import re
from collections.abc import Iterator

from joint_qe.text.placeholders.parts import Fault, Grammar, Parsed, Placeholder
from joint_qe.text.placeholders.printf import SIGN, Positions, stray_percent

DATE = r"[tT][HIklMSLNpzZsQBbhAaCYyjmdeRTrDFc]"
_DIRECTIVE = re.compile(
    rf"""% (?: (?:(?P<position>[0-9]++)\$)? (?P<flags>[-\#+\ 0,(<]*+) (?P<width>[0-9]*+) (?P<precision>\.[0-9]++)?
               (?P<conversion> {DATE} | [bBhHsScCdoxXeEfgGaA%n] ) )?""",
    re.VERBOSE,
)
_TYPES = {
    **dict.fromkeys("bBhHsS", "object"),
    **dict.fromkeys("cC", "char"),
    **dict.fromkeys("doxX", "int"),
    **dict.fromkeys("eEfgGaA", "float"),
    **dict.fromkeys("tT", "date"),
}
_FLAGS = {
    **dict.fromkeys("bBhHsScCtT%", "-<"),
    **dict.fromkeys("dgG", "-+ 0,(<"),
    **dict.fromkeys("oxXeE", "-#+ 0(<"),
    **{"f": "-#+ 0,(<", "a": "-#+ 0<", "A": "-#+ 0<", "n": ""},
}
"""Formatter throws on any other flag."""


def _is_legal(directive: re.Match[str]) -> bool:
    letter, flags = directive["conversion"][0], set(directive["flags"])
    return (
        flags <= set(_FLAGS[letter])
        and len(flags) == len(directive["flags"])
        and not ({"-", "0"} <= flags or {"+", " "} <= flags)
        and not (flags & {"-", "0"} and not directive["width"])
        and not (directive["precision"] and _TYPES.get(letter) not in ("object", "float"))
        and not (directive["width"] and letter == "n")
    )


def _parts(text: str) -> Iterator[Placeholder | Fault]:
    positions, argument = Positions(), ""
    for directive in _DIRECTIVE.finditer(text):
        if directive[0] == "%" or not _is_legal(directive) or ("<" in directive["flags"] and not argument):
            yield stray_percent(text, directive.start())
        elif (letter := directive["conversion"][0]) in "%n":
            yield Placeholder(*directive.span(), literal="%" if letter == "%" else "\n")
        else:
            argument = argument if "<" in directive["flags"] else positions.take(directive, directive["position"])
            yield Placeholder(*directive.span(), argument, _TYPES[letter], letter in "dfgG")


GRAMMAR = Grammar("java-printf", lambda text: Parsed.of(_parts(text)), SIGN)
