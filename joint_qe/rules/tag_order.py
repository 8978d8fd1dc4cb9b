"""Tags that are all there, and in the wrong places. What is already wrong in the source is let be."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from joint_qe.records import Finding
from joint_qe.rules.tag_matching import Codes, allowed
from joint_qe.text.html_elements import BLOCKS
from joint_qe.text.tags import CLOSING, OPENING, SINGLE, Tag

Fault = tuple[Tag, str]


def order_findings(src: str, theirs: Sequence[Tag], mt: str, ours: Sequence[Tag], codes: Codes) -> Iterator[Finding]:
    if moved := {code.removeprefix("/") for code, allows in codes.items() if allows.is_moved}:
        theirs, ours = ([tag for tag in tags if _pair_id(tag) not in moved] for tags in (theirs, ours))
    nested = {tag.code for tag in theirs if not tag.may_overlap}
    faults = [
        None if _misnested(theirs, codes, nested) else _misnested(ours, codes, nested),
        None if _ended_early(theirs) else _ended_early(ours),
        _out_of_its_block(theirs, ours),
        _out_of_sequence(ours, codes),
    ]
    if fault := next(filter(None, faults), None):
        yield Finding.at("tag", "mt", mt, fault[0].span, fault[1])
    elif (emptied := _empty_pairs(mt, ours)) and not _empty_pairs(src, theirs):
        yield Finding.at("tag", "mt", mt, emptied[0], "encloses nothing, and in the source it encloses text", "warning")


def _pair_id(tag: Tag) -> str | None:
    return tag.code and tag.code.removeprefix("/")


def _misnested(tags: Sequence[Tag], codes: Codes, nested: set[str | None]) -> Fault | None:
    """The first tag that closes something other than what was last opened. `<li>` need not be closed at all."""

    def must_nest(tag: Tag) -> bool:
        may_overlap = allowed(tag, codes).may_overlap
        return not tag.may_overlap or (tag.code in nested if may_overlap is None else not may_overlap)

    def element(tag: Tag) -> str:
        return f"#{_pair_id(tag)}" if tag.may_overlap else tag.name

    tags = [tag for tag in tags if must_nest(tag)]
    closed = {element(tag) for tag in tags if tag.kind == CLOSING}
    opened: list[str] = []
    for tag in tags:
        if tag.kind == OPENING and element(tag) in closed:
            opened.append(element(tag))
        elif tag.kind == CLOSING and not opened:
            return tag, "is out of order: it should come after the tag that it closes"
        elif tag.kind == CLOSING and opened.pop() != element(tag):
            return tag, "is out of order: the tag that was opened last should be closed first"
    return None


def _ended_early(tags: Sequence[Tag]) -> Fault | None:
    """Pairs of empty elements may overlap, but none may end before it begins. The ends of TMX have no id."""
    ends = [tag for tag in tags if tag.may_overlap and tag.kind != SINGLE]
    starts = {tag.code for tag in ends if tag.kind == OPENING}
    begun, depth = set(), 0
    for tag in ends:
        start = _pair_id(tag)
        if tag.kind == OPENING:
            begun.add(start)
        elif start not in begun if start in starts else depth < 1:
            return tag, "is out of order: it should come after the code that it ends"
        depth += 1 if tag.kind == OPENING else -1
    return None


def _out_of_its_block(theirs: Sequence[Tag], ours: Sequence[Tag]) -> Fault | None:
    """Bold may go inside a link or around it, but a list's item stays in its list."""
    parents: dict[str, set[str]] = {}
    for tag, parent in _blocks(theirs):
        parents.setdefault(tag.name, set()).add(parent)
    for tag, parent in _blocks(ours):
        if parent not in (expected := parents.get(tag.name, {parent})):
            return tag, f"should be inside <{max(expected)}>" if any(expected) else f"should be outside <{parent}>"
    return None


def _blocks(tags: Sequence[Tag]) -> Iterator[tuple[Tag, str]]:
    closed = {tag.name for tag in tags if tag.kind == CLOSING} & BLOCKS
    opened = [""]
    for tag in tags:
        if tag.name in closed and tag.kind == OPENING:
            yield tag, opened[-1]
            opened.append(tag.name)
        elif tag.kind == CLOSING and tag.name == opened[-1]:
            opened.pop()


def _out_of_sequence(ours: Sequence[Tag], codes: Codes) -> Fault | None:
    """XLIFF 2's `canReorder="no"` ties a code to the one before it."""
    fixed = [tag for tag in ours if allowed(tag, codes).follows is not None]
    present = {tag.code for tag in fixed}
    for before, tag in zip([None, *(tag.code for tag in fixed)], fixed, strict=False):
        follows = allowed(tag, codes).follows
        if follows in present and before != follows:
            return tag, f"may not be reordered: it should follow the code {follows}"
    return None


def _empty_pairs(text: str, tags: Sequence[Tag]) -> list[tuple[int, int]]:
    pairs = ((first, second) for first, second in pairwise(tags) if (first.kind, second.kind) == (OPENING, CLOSING))
    whole = ((first, second) for first, second in pairs if _pair_id(second) in (_pair_id(first), ""))
    return [(first.start, second.end) for first, second in whole if not text[first.end : second.start].strip()]
