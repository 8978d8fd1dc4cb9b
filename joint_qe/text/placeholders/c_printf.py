"""C's printf, with POSIX's numbered arguments and glibc's extensions. Its types are those that msgfmt tells apart."""

import re
from collections.abc import Iterator

from joint_qe.text.placeholders.parts import Fault, Grammar, Parsed, Placeholder
from joint_qe.text.placeholders.printf import SIGN, Positions, stray_percent

SIZE = r"(?P<size> (?: \*(?:[0-9]++\$)? | [0-9]*+ ) (?: \. (?: \*(?:[0-9]++\$)? | [0-9]*+ ) )? )"
LENGTH = r"(?P<length> hh | ll | [hlLqjzZt] )?"
MACRO = r"<PRI (?P<macro>[diouxX]) (?P<bits> (?:LEAST|FAST)? (?:8|16|32|64) | MAX | PTR ) >"
_DIRECTIVE = re.compile(
    rf"""% (?: (?:(?P<position>[0-9]++)\$)? [-+\ \#0'I]*+ {SIZE}
               (?: {MACRO} | {LENGTH} (?P<conversion>[diouxXeEfFgGaAcCsSpnm%]) ) )?""",
    re.VERBOSE,
)
_TYPES = {
    **dict.fromkeys("di", "int"),
    **dict.fromkeys("ouxX", "unsigned"),
    **dict.fromkeys("eEfFgGaA", "double"),
    **{"c": "char", "C": "l char", "s": "string", "S": "l string", "p": "pointer", "n": "count", "@": "object"},
}
_SAME_LENGTH = {"q": "ll", "L": "ll", "Z": "z", "MAX": "j"}


def value_of(directive: re.Match[str], argument: str) -> Placeholder:
    conversion, length = directive["macro"] or directive["conversion"], directive["bits"] or directive["length"] or ""
    kind, length = _TYPES.get(conversion, "string"), _SAME_LENGTH.get(length, length)
    if kind in ("char", "string"):
        length = "l" * length.startswith("l")
    elif kind not in ("int", "unsigned", "count"):
        length = "ll" * (kind == "double" and length == "ll")
    return Placeholder(*directive.span(), argument, f"{length} {kind}".strip(), conversion in "diufFgG")


def _parts(text: str) -> Iterator[Placeholder | Fault]:
    positions = Positions()
    for directive in _DIRECTIVE.finditer(text):
        if directive[0] == "%":
            yield stray_percent(text, directive.start())
            continue
        yield from positions.stars(directive)
        if directive["conversion"] in ("%", "m"):  # %m is errno's message
            yield Placeholder(*directive.span(), literal="%" if directive["conversion"] == "%" else None)
        else:
            yield value_of(directive, positions.take(directive, directive["position"]))
    yield from positions.mixture()


def without_gaps(parsed: Parsed) -> Parsed:
    """printf cannot find an argument without the types of all those before it."""
    used = {own.argument: own for own in parsed.placeholders if own.argument}
    skipped = next((number for number in range(1, len(used) + 1) if str(number) not in used), None)
    if skipped is None:
        return parsed
    last = used[max(used, key=lambda position: (len(position), position))]
    fault = Fault(last.start, last.end, f"is used without argument {skipped}, and printf cannot skip one")
    return Parsed(parsed.placeholders, [*parsed.faults, fault])


GRAMMAR = Grammar("c", lambda text: without_gaps(Parsed.of(_parts(text))), SIGN)
