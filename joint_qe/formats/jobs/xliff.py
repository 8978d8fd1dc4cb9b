"""XLIFF 1.2 and 2.x, with the dialects of Trados and memoQ."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from joint_qe.formats.format import Format, Reading, Rows
from joint_qe.formats.jobs.units import (
    AUTHOR,
    Unit,
    gets_note,
    inline_text,
    is_doubtful,
    note,
    pair_of,
    rows_of,
    with_estimates,
)
from joint_qe.formats.jobs.xml import Edit, Node, XmlFile, element, text_bytes
from joint_qe.records import Estimate
from joint_qe.text.markup import Plain

Place = tuple[Node, Node | None]
"""The unit's element, and the one that holds its state: a `target` in 1.2, and a `segment` in 2.x."""
Scored = Sequence[tuple[Unit[Place], Estimate]]

_NOT_BEGUN = ("new", "needs-translation", "initial")
_OUR_STATE = f"{AUTHOR}:review"


def _units(file: XmlFile) -> Iterator[Unit[Place]]:
    for node in file.elements("trans-unit", "unit"):
        if file.root != "xliff":
            break
        yield from _segments_1(node) if node.name == "trans-unit" else _segments_2(node)
    if file.root != "xliff":
        raise file.error(1, f"its root is <{file.root}>, so it is not XLIFF; check the file, or give --input-format")


def _segments_1(node: Node) -> Iterator[Unit[Place]]:
    source, target = node.child("source"), node.child("target")
    own_language = target.attributes.get("xml:lang") if target else None
    lang = pair_of(node.inherited("source-language"), node.inherited("target-language") or own_language)
    locked = {seg.attributes.get("id") for seg in node.descendants("seg") if seg.attributes.get("locked") == "true"}
    is_locked = any(name.endswith(":locked") and v in ("locked", "true") for name, v in node.attributes.items())

    sources, targets = _marked_segments(node.child("seg-source")), _marked_segments(target)
    pairs: dict[str, tuple[Node | None, Node | None]] = {"": (source, target)}
    # Unless the two sides are cut alike, some of the translation would go unread.
    if sources and target and targets.keys() <= sources.keys() and _letters([target]) == _letters(targets.values()):
        pairs = {mid: (own, targets.get(mid)) for mid, own in sources.items()}
    for mid, (own, translated) in pairs.items():
        src, mt = inline_text(own), inline_text(translated)
        reason = "locked" if is_locked or mid.replace("_x0020_", " ") in locked else _why_skipped(node, target, src, mt)
        name = "/".join(filter(None, [node.attributes.get("id"), mid]))
        yield Unit((node, target), (translated or node).line, name, src, mt, lang, skipped=reason)


def _marked_segments(node: Node | None) -> dict[str, Node]:
    found: dict[str, Node] = {}
    for mark in node.descendants("mrk") if node else ():
        is_segment = mark.attributes.get("mtype") == "seg"
        found |= {mark.attributes.get("mid", ""): mark} if is_segment else _marked_segments(mark)
    return found


def _letters(nodes: Iterable[Node]) -> int:
    return sum(letter.isalpha() for node in nodes for letter in Plain.of(inline_text(node)).without_stand_ins)


def _segments_2(node: Node) -> Iterator[Unit[Place]]:
    lang, segments = pair_of(node.inherited("srcLang"), node.inherited("trgLang")), node.children("segment")
    for number, segment in enumerate(segments, 1):
        src, mt = inline_text(segment.child("source")), inline_text(segment.child("target"))
        name = node.attributes.get("id", "") + f"/{segment.attributes.get('id', number)}" * (len(segments) > 1)
        is_locked = segment.attributes.get("subState", "").endswith(":locked")
        reason = "locked" if is_locked else _why_skipped(node, segment, src, mt)
        yield Unit((node, segment), segment.line, name, src, mt, lang, skipped=reason)


def _why_skipped(node: Node, stateful: Node | None, src: str, mt: str) -> str | None:
    """Tools fill a new target with a copy of its source."""
    if node.inherited("translate") == "no":
        return "not to be translated"
    return "untranslated" if src == mt and stateful and stateful.attributes.get("state") in _NOT_BEGUN else None


def _by_element(file: XmlFile, estimates: Iterable[Estimate]) -> Iterator[tuple[Node, Scored]]:
    for node, pairs in groupby(with_estimates(_units(file), estimates), key=lambda pair: pair[0].place[0]):
        yield node, [(unit, estimate) for unit, estimate in pairs if estimate]


def _notes(node: Node, scored: Scored, attribute: str) -> list[bytes]:
    def text(unit: Unit[Place], estimate: Estimate) -> str:
        segment = unit.id.removeprefix(node.attributes.get("id", "")).lstrip("/")
        return f"segment {segment}: " * bool(segment) + note(estimate)

    noted = [text(unit, estimate) for unit, estimate in scored if gets_note(estimate)]
    return [element(node, "note", f'{attribute}="{AUTHOR}"', text_bytes(own)) for own in noted]


def _edits_1(file: XmlFile, node: Node, scored: Scored) -> Iterator[Edit]:
    yield from (file.removal(own) for own in node.children("note") if own.attributes.get("from") == AUTHOR)
    if target := node.child("target"):
        yield from (file.after(target, own) for own in _notes(node, scored, "from"))
        if any(is_doubtful(estimate) for _, estimate in scored):
            yield file.with_attributes(target, {"state": "needs-review-translation"})


def _edits_2(file: XmlFile, node: Node, scored: Scored) -> Iterator[Edit]:
    notes, holder = _notes(node, scored, "category"), node.child("notes")
    earlier = holder.children("note") if holder else []
    theirs = [own for own in earlier if own.attributes.get("category") != AUTHOR]
    if theirs:
        yield from (file.removal(own) for own in earlier if own not in theirs)
        yield from (file.after(theirs[-1], own) for own in notes)
    else:
        yield from [file.removal(holder)] if holder and earlier else ()
        if notes:
            first = node.children("originalData", "segment", "ignorable")[0]
            yield file.before(first, element(node, "notes", "", b"".join(notes)))
    for unit, estimate in scored:
        segment = unit.place[1] or node
        state, own_state = segment.attributes.get("state", "initial"), segment.attributes.get("subState")
        if is_doubtful(estimate) and (state in ("reviewed", "final") or not own_state):
            lowered = "initial" if state == "initial" and unit.src != unit.mt else "translated"
            yield file.with_attributes(segment, {"state": lowered, "subState": _OUR_STATE})
        elif own_state == _OUR_STATE and not is_doubtful(estimate):
            yield file.with_attributes(segment, {"subState": None})


def _read(path: str | Path, reading: Reading) -> Rows:
    return rows_of(path, _units(XmlFile.read(path, reading.encoding)), reading)


def _annotate(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    file = XmlFile.read(path, reading.encoding)
    return file.edited(
        edit
        for node, scored in _by_element(file, estimates)
        for edit in (_edits_1 if node.name == "trans-unit" else _edits_2)(file, node, scored)
    )


def _thin_out(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    file = XmlFile.read(path, reading.encoding)
    units = _by_element(file, estimates)
    return file.edited(file.removal(node) for node, scored in units if any(is_doubtful(e) for _, e in scored))


FORMAT = Format(
    suffixes=(".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"),
    read=_read,
    annotate=_annotate,
    thin_out=_thin_out,
    is_job=True,
)
