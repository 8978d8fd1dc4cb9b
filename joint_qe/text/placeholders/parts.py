"""What a parser of placeholders gives, and what the table knows of its grammar."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from joint_qe.records import Span

PLURAL, ORDINAL, SELECT, RANGES = "plural", "selectordinal", "select", "ranges"
"""A choice picks its branch by a plural category, an ordinal one, a keyword, or limits that the translator sets."""

MAX_DEPTH = 20
"""Of choices inside choices."""


class Branch(NamedTuple):
    """`start` and `end` are those of its text. Its selector is a keyword, or an exact number such as `=0`."""

    selector: str
    start: int
    end: int
    placeholders: Sequence["Placeholder"]
    is_default: bool = False


class Placeholder(NamedTuple):
    """
    Attributes:
        argument: The name or position of what fills it. It is empty if the program passes nothing, as for `%%`.
        type: What the runtime takes the argument for. It is empty if anything will do.
        literal: What an escape stands for: one character, or none.
        choice: How a choice picks among its `branches`.
        is_optional: It names another of the locale's strings, which a translator may add or spell out.
        offset: What a plural takes from its number before it picks a category and shows `#`.
    """

    start: int
    end: int
    argument: str = ""
    type: str = ""
    is_number: bool = False
    literal: str | None = None
    choice: str = ""
    branches: Sequence[Branch] = ()
    is_optional: bool = False
    offset: str = "0"

    @property
    def stand_in(self) -> str:
        """What a reader of plain text should see in its place: one character, or none."""
        return self.literal if self.literal is not None else "5" if self.is_number else "X"

    @property
    def default(self) -> Branch:
        return next((branch for branch in self.branches if branch.is_default), self.branches[-1])

    @property
    def shown(self) -> Span | None:
        """For a choice, the text of the branch that a reader should see."""
        return (self.default.start, self.default.end) if self.branches else None

    @property
    def shown_placeholders(self) -> Sequence["Placeholder"]:
        """Those inside `shown`, with ICU's `#` among them. Their places count from the start of the whole text."""
        return outermost(self.default.placeholders) if self.branches else ()


class Fault(NamedTuple):
    """What the runtime would refuse or garble. A stray sign leaves the rest of the text readable."""

    start: int
    end: int
    reason: str
    is_stray: bool = False


class Parsed(NamedTuple):
    placeholders: Sequence[Placeholder]
    faults: Sequence[Fault] = ()

    @classmethod
    def of(cls, parts: Iterable[Placeholder | Fault]) -> "Parsed":
        found = list(parts)
        faults = [part for part in found if isinstance(part, Fault)]
        return cls([part for part in found if isinstance(part, Placeholder)], faults)


@dataclass(frozen=True, eq=False)
class Grammar:
    """
    Attributes:
        sign: Found in a source, it shows that the source is written in this grammar.
        is_unmistakable: Prose never has its sign, so the sign counts even in a translation whose source lacks it.
        needs_every_position: The runtime fails if a numbered argument is left over, even a plural's count.
        replaces_prefixes: The runtime replaces known names wherever they begin, and leaves all else as text.
    """

    name: str
    parse: Callable[[str], Parsed]
    sign: re.Pattern[str]
    is_unmistakable: bool = False
    needs_every_position: bool = False
    replaces_prefixes: bool = False


def outermost(placeholders: Iterable[Placeholder]) -> list[Placeholder]:
    """In order and apart. `%*d` takes two arguments, and is given once."""
    kept: list[Placeholder] = []
    for placeholder in sorted(placeholders, key=lambda own: (own.start, -own.end, not own.is_number)):
        if not kept or placeholder.start >= kept[-1].end:
            kept.append(placeholder)
    return kept


def at_any_depth(placeholders: Iterable[Placeholder]) -> Iterator[Placeholder]:
    for placeholder in placeholders:
        yield placeholder
        for branch in placeholder.branches:
            yield from at_any_depth(branch.placeholders)
