"""The segments of XLIFF 1.2 and 2.x, and which of them the file says to leave alone."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from joint_qe.documents.bilingual.inline import inline_text
from joint_qe.documents.bilingual.locales import OTHER_LANGUAGES, chosen_locales
from joint_qe.documents.bilingual.passages import Passage, pair_of
from joint_qe.documents.bilingual.xliff_constraints import UnitReader
from joint_qe.documents.bilingual.xliff_context import context_of
from joint_qe.documents.bilingual.xliff_limits import Limits
from joint_qe.documents.bilingual.xml import Node, XmlFile
from joint_qe.documents.held import Held
from joint_qe.language_pairs import split_pair
from joint_qe.records import MAX_CHARACTERS, Estimate
from joint_qe.text.markup import Plain

UNIT_NAMES = ("trans-unit", "unit")
_NO_LANGUAGE = ("", "und", "mul", "zxx")
Languages = tuple[str | None, str | None]


@dataclass(frozen=True)
class Place:
    """
    Attributes:
        element: The `trans-unit` or `unit`.
        name: The segment's own, if the element is cut into segments.
        source, target: What holds each side's text.
        statuses: What holds its state: a `segment` in 2.x, and in 1.2 the unlocked `seg` elements of Trados.
    """

    element: Node
    name: str
    source: Node | None
    target: Node | None
    statuses: Collection[Node]


Scored = list[tuple[Passage[Place], Estimate]]
"""The segments of one element that were scored."""


def segments(file: XmlFile, asked: str | None) -> Iterator[Passage[Place]]:
    """`asked` chooses among a file's language pairs. If it fits none, all are given, to be refused."""
    elements = Held(lambda: _unit_elements(file))
    chosen = _chosen_pairs(elements, asked) if asked else None
    limits = Limits(file)
    for node in elements:
        languages, context = _languages(node, asked), context_of(node)
        read = _segments_1 if node.name == "trans-unit" else _segments_2
        for unit in read(node, pair_of(*languages), context, limits):
            yield replace(unit, skipped=OTHER_LANGUAGES) if chosen and languages not in chosen else unit


def _unit_elements(file: XmlFile) -> Iterator[Node]:
    for node in file.elements(*UNIT_NAMES):
        if file.root != "xliff":
            break
        yield node
    if file.root != "xliff":
        raise file.error(1, f"its root is <{file.root}>, so it is not XLIFF; check the file, or give --input-format")


def _languages(node: Node, asked: str | None) -> Languages:
    """A side that the file does not name is the one asked for, so that the other side is still checked."""
    if node.name == "trans-unit":
        own = target.attributes.get("xml:lang") if (target := node.child("target")) else None
        stated = node.inherited("source-language"), node.inherited("target-language") or own
    else:
        stated = node.inherited("srcLang"), node.inherited("trgLang")
    source, translation = (None if tag in _NO_LANGUAGE else tag for tag in stated)
    defaults = split_pair(asked) if asked else (None, None)
    return source or defaults[0], translation or defaults[1]


def _chosen_pairs(elements: Iterable[Node], asked: str) -> set[Languages]:
    pairs = {_languages(node, asked) for node in elements}
    for side, wanted in reversed(list(enumerate(split_pair(asked)))):
        chosen = chosen_locales(wanted, (pair[side] or wanted for pair in pairs))
        pairs = {pair for pair in pairs if pair[side] in chosen}
    return pairs


def _segments_1(node: Node, lang: str | None, context: str | None, limits: Limits) -> Iterator[Passage[Place]]:
    definitions = node.extension("seg-defs")
    statuses = {seg.attributes.get("id", ""): seg for seg in definitions.children("seg")} if definitions else {}
    is_unit_locked = _is_locked(node)
    pairs = _pairs_1(node)
    reader = UnitReader(node, list(pairs.values()), limits.of(node))
    for mid, (source, target) in pairs.items():
        names = [mid] if mid else list(marked_segments(node.child("seg-source"))) or list(statuses)
        covered = [status for name in names if (status := statuses.get(status_id(name)))]
        unlocked = [status for status in covered if not _is_locked(status)]
        is_locked = is_unit_locked or 0 < len(names) == len(covered) - len(unlocked)
        reason = "locked" if is_locked else _why_skipped(node, source)
        name = "/".join(filter(None, [node.attributes.get("id"), mid]))
        place = Place(node, mid, source, target, unlocked)
        src, mt, constraints = reader.read((source, target))
        yield Passage(place, (target or node).line, name, src, mt, lang, context, reason, constraints=constraints)


def _pairs_1(node: Node) -> dict[str, tuple[Node | None, Node | None]]:
    """Unless the two sides are cut alike, the unit is read whole, or some of the translation would go unread."""
    target = node.child("target")
    sources, targets = marked_segments(node.child("seg-source")), marked_segments(target)
    if sources and targets.keys() <= sources.keys() and not _has_words(target, without=set(targets.values())):
        return {mid: (source, targets.get(mid)) for mid, source in sources.items()}
    return {"": (node.child("source"), target)}


def status_id(mid: str) -> str:
    """Trados calls the halves of a split segment `1 a` and `1 b`, and escapes the space in their marks."""
    return mid.replace("_x0020_", " ")


def marked_segments(node: Node | None) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for mark in node.descendants("mrk") if node else ():
        is_segment = mark.attributes.get("mtype") == "seg"
        found |= {mark.attributes.get("mid", ""): mark} if is_segment else marked_segments(mark)
    return found


def _has_words(node: Node | None, without: set[Node]) -> bool:
    text = inline_text(node, without=without)
    return len(text) > MAX_CHARACTERS or any(letter.isalpha() for letter in Plain.of(text).without_stand_ins)


def _segments_2(node: Node, lang: str | None, context: str | None, limits: Limits) -> Iterator[Passage[Place]]:
    children, is_unit_locked = node.children("segment"), _is_locked(node)
    reader = UnitReader(node, [_pair_2(part) for part in node.children("segment", "ignorable")], limits.of(node))
    for number, segment in enumerate(children, 1):
        source, target = _pair_2(segment)
        own = segment.attributes.get("id", str(number)) if len(children) > 1 else ""
        name = node.attributes.get("id", "") + f"/{own}" * (len(children) > 1)
        is_locked = is_unit_locked or _is_locked(segment) or segment.attributes.get("subState", "").endswith(":locked")
        reason = "locked" if is_locked else _why_skipped(node, source)
        place = Place(node, own, source, target, [segment])
        src, mt, constraints = reader.read((source, target))
        yield Passage(place, segment.line, name, src, mt, lang, context, reason, constraints=constraints)


def _pair_2(part: Node) -> tuple[Node | None, Node | None]:
    """What may be ignored needs no target, and its source then serves."""
    source, target = part.child("source"), part.child("target")
    return source, target or (source if part.name == "ignorable" else None)


def _is_locked(node: Node) -> bool:
    """Trados writes `locked="true"`, memoQ `mq:locked="locked"`, and Phrase `m:locked="true"`."""
    values = (value for name, value in node.attributes.items() if name.rpartition(":")[2] == "locked")
    return any(value.lower() in ("locked", "true", "yes", "1") for value in values)


def _why_skipped(node: Node, source: Node | None) -> str | None:
    """In XLIFF 2, a mark can ask for a part of such a unit to be translated after all."""
    is_skipped = node.inherited("translate") == "no" and not (source and _has_part_to_translate(source))
    return "not to be translated" if is_skipped else None


def _has_part_to_translate(holder: Node) -> bool:
    marks = holder.descendants("mrk", "sm")
    return any(mark.attributes.get("translate") == "yes" or _has_part_to_translate(mark) for mark in marks)
