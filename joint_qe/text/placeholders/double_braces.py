"""`{{name}}`, as in i18next, Angular's templates, Mustache and Symfony's validators."""

import re
from collections.abc import Iterator

from joint_qe.text.placeholders.parts import Fault, Grammar, Parsed, Placeholder

_WHOLE = re.compile(r"\{\{(?P<raw>\{)?(?P<inside>[^{}]{1,200}+)\}\}(?(raw)\})")
_EDGE = re.compile(r"\{\{|\}\}")
_FORMAT = re.compile(r"[,|]")


def interpolation_at(text: str, start: int) -> Placeholder | None:
    """A format or a pipe after the name is the locale's own, and i18next's `-` only turns escaping off."""
    if not (whole := _WHOLE.match(text, start)):
        return None
    name = "".join(_FORMAT.split(whole["inside"])[0].split()).removeprefix("-")
    return Placeholder(*whole.span(), "{{" + name + "}}", is_number=name == "count")


def _parts(text: str) -> Iterator[Placeholder | Fault]:
    done = 0
    while edge := _EDGE.search(text, done):
        stray = Fault(*edge.span(), "has no partner; write a placeholder as {{name}}", is_stray=True)
        yield (part := interpolation_at(text, edge.start()) or stray)
        done = part.end


GRAMMAR = Grammar("double-braces", lambda text: Parsed.of(_parts(text)), _WHOLE)
