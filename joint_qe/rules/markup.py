"""Placeholders and tags that are lost, added or broken."""

from collections import Counter
from collections.abc import Iterator, Sequence

from joint_qe.records import Finding
from joint_qe.text.markup import Markup, find_markup, may_have_markup

_VOID = frozenset({"br", "hr", "img", "input", "wbr"})


def markup_findings(src: str, mt: str, may_lose: bool = False) -> Iterator[Finding]:
    """A plural form `may_lose` its number, as in "one file"."""
    if not (may_have_markup(src) or may_have_markup(mt)):
        return
    ours, theirs = _markup(mt), _markup(src)
    for side, text, own, other, fault in (
        ("src", src, theirs, ours, "is missing from the translation"),
        ("mt", mt, ours, theirs, "is not in the source"),
    ):
        left = Counter(markup.key for markup in other)
        for markup in own:
            left[markup.key] -= 1
            rule = "placeholder" if markup.kind == "placeholder" else "tag"
            if left[markup.key] < 0 and not (may_lose and side == "src" and rule == "placeholder"):
                yield Finding.at(rule, side, text, (markup.start, markup.end), fault)
    is_whole = Counter(markup.key for markup in ours) == Counter(markup.key for markup in theirs)
    if is_whole and (stray := _misplaced(ours)) and not _misplaced(theirs):
        yield Finding.at("tag", "mt", mt, (stray.start, stray.end), "is out of order")
    if is_whole and (moved := _swapped(src, theirs, mt, ours)):
        yield Finding.at(
            "placeholder", "mt", mt, (moved.start, moved.end), "has moved, and needs a number such as %1$s"
        )


def _markup(text: str) -> list[Markup]:
    """Languages differ in their number of plural branches, so a choice's markup counts once."""
    found = []
    for markup in find_markup(text):
        found += [markup, *(find_markup(text, *markup.shown) if markup.shown else ())]
    return [markup for markup in found if markup.key]


def _misplaced(markups: Sequence[Markup]) -> Markup | None:
    """The first tag that closes something other than the one that was last opened."""
    opened: list[str] = []
    for markup in markups:
        if markup.kind == "opening" and markup.name not in _VOID:
            opened.append(markup.name)
        elif markup.kind == "closing" and (not opened or opened.pop() != markup.name):
            return markup
    for opening, closing in (("bpt", "ept"), ("bx", "ex"), ("sc", "ec")):  # XLIFF's pairs of empty tags may overlap
        depth = 0
        for markup in markups:
            if (depth := depth + (markup.name == opening) - (markup.name == closing)) < 0:
                return markup
    return None


def _swapped(src: str, theirs: Sequence[Markup], mt: str, ours: Sequence[Markup]) -> Markup | None:
    """printf fills in arguments that have no number or name from left to right."""

    def in_turn(text: str, markups: Sequence[Markup]) -> list[Markup]:
        return [m for m in markups if m.key[0] == "%" and not set("$({") & set(text[m.start : m.end])]

    pairs = zip(in_turn(mt, ours), in_turn(src, theirs), strict=False)
    return next((own for own, other in pairs if own.key != other.key), None)
