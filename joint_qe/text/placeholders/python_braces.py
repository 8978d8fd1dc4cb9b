"""Python's `str.format`, read by Python's own parser."""

import re
from collections.abc import Iterator
from itertools import count
from string import Formatter

from joint_qe.text.placeholders.parts import Fault, Grammar, Parsed, Placeholder

_SIGN = re.compile(r"\{(?:\w[\w.\[\]]*+)?(?:![rsa])?[:}]", re.ASCII)
_BRACE = re.compile(r"[{}][^{}\s]{0,30}+\}?")
_FIRST_NAME = re.compile(r"[^.\[]*+")
_STANDARD = re.compile(r"(?:.?[<>=^])?[-+ ]?z?#?\d*+[,_]?(?:\.\d++)?(?P<letter>[A-Za-z%])?", re.DOTALL)
_TYPES = {**dict.fromkeys("bcdoxX", "int"), **dict.fromkeys("eEfFgGn%", "float"), "s": "value"}


def _fields(text: str) -> Iterator[tuple[int, int, str | None, str, str | None]]:
    """The parser gives no places, so they are counted from the lengths of its parts. An escape has no name."""
    done = 0
    for literal, name, spec, conversion in Formatter().parse(text):
        done += len(literal)
        if literal.endswith(("{", "}")):
            yield done - 1, (done := done + 1), None, "", None
        if name is not None:
            start, done = done, done + 1 + len(name) + 2 * (conversion is not None)
            done += (text[done] == ":") + len(spec or "") + 1
            yield start, done, name, spec or "", conversion


def _type(spec: str) -> str:
    """A date has a format of its own, which is the locale's to change."""
    if standard := _STANDARD.fullmatch(spec):
        return _TYPES.get(standard["letter"] or "s", spec)
    return "value" if "%" in spec or "{" in spec else spec


def _parts(text: str) -> Iterator[Placeholder | Fault]:
    done, automatic, numberings = 0, count(), set()
    try:
        for start, end, name, spec, conversion in _fields(text):
            if name is None:
                yield Placeholder(start, end, literal=text[start])
            else:
                inner = [(field[2], "value") for field in _fields(spec) if field[2] is not None]
                for own, kind in [(name, _type(spec)), *inner]:
                    first = _FIRST_NAME.findall(own)[0]
                    numberings |= {bool(first)} if not first or first.isdecimal() else set()
                    argument = own if first else f"{next(automatic)}{own}"
                    yield Placeholder(start, end, argument, kind, kind in ("int", "float"))
            if conversion not in (None, "r", "s", "a"):
                yield Fault(start, end, "has a conversion that Python lacks; it has !r, !s and !a")
            if len(numberings) == 2:
                yield Fault(start, end, "mixes {} with {0}; number all of the placeholders, or none")
                return
            done = end
    except ValueError:
        brace = _BRACE.search(text, done)
        yield Fault(*(brace.span() if brace else (0, len(text))), "is not a placeholder; write a brace as {{ or }}")


GRAMMAR = Grammar("python-braces", lambda text: Parsed.of(_parts(text)), _SIGN)
