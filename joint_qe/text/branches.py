"""The ways to read a text that has plural or select branches. A reader sees one branch of each choice."""

from collections.abc import Collection, Iterator, Sequence

from joint_qe.records import Span
from joint_qe.text.placeholders.parts import Placeholder, outermost

Selectors = tuple[str, ...]


def readings(placeholders: Sequence[Placeholder], above: Selectors = ()) -> Iterator[Selectors]:
    """For each branch at any depth, the selectors that lead to it."""
    for placeholder in placeholders:
        for branch in placeholder.branches:
            yield (path := (*above, branch.selector))
            yield from readings(branch.placeholders, path)


def replacements(placeholders: Sequence[Placeholder], chosen: Collection[str] = ()) -> Iterator[tuple[Span, str]]:
    """In order, each stretch that a reader does not see as it is written, and what stands in for it.

    Each choice shows its branch whose selector is `chosen`, or else its default one.
    """
    for own in outermost(placeholders):
        if not own.branches:
            yield (own.start, own.end), _stand_in(own)
            continue
        branch = next((branch for branch in own.branches if branch.selector in chosen), own.default)
        yield (own.start, branch.start), ""
        yield from replacements(branch.placeholders, chosen)
        yield (branch.end, own.end), ""


def _stand_in(own: Placeholder) -> str:
    """The models read a figure for `%d` and `#`, and a name for `{{count}}`, whose syntax allows any value."""
    is_named_count = own.is_number and not own.type and own.end - own.start > len("%n")
    return own._replace(is_number=False).stand_in if is_named_count else own.stand_in
