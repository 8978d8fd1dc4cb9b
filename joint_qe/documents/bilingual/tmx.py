"""TMX translation memories. Each translation of a unit's source is a row."""

from collections.abc import Iterable, Iterator
from itertools import count, groupby
from pathlib import Path
from typing import NamedTuple

from joint_qe.documents.bilingual.inline import inline_text
from joint_qe.documents.bilingual.locales import OTHER_LANGUAGES, chosen_locales
from joint_qe.documents.bilingual.units import (
    AUTHOR,
    Unit,
    is_doubtful,
    pair_of,
    remarks,
    rows_of,
    score_text,
    with_estimates,
)
from joint_qe.documents.bilingual.xml import Edit, Node, XmlFile, element, text_bytes
from joint_qe.documents.own_wording import is_our_value, marked_remarks
from joint_qe.documents.reading import Format, Reading, Rows
from joint_qe.errors import JointQeError
from joint_qe.language_pairs import closest_language, split_pair
from joint_qe.records import Estimate

_OURS = f"x-{AUTHOR}-"


class _Place(NamedTuple):
    """
    Attributes:
        origin: The `tuv` in the file's own source language, which `--lang` may read as the target.
    """

    element: Node
    source: Node | None = None
    target: Node | None = None
    origin: Node | None = None


def _elements(file: XmlFile) -> Iterator[tuple[Node, str | None]]:
    """Each `tu`, and its source language unless any may be."""
    stated = None
    for node in file.elements("header", "tu"):
        if file.root != "tmx":
            break
        if node.name == "header":
            stated = node.attributes.get("srclang")
        else:
            own = node.attributes.get("srclang", stated)
            yield node, None if own == "*all*" else own
    if file.root != "tmx":
        raise file.error(1, f"its root is <{file.root}>, so it is not TMX; check the file, or give --input-format")


def _language(variant: Node) -> str:
    return variant.attributes.get("xml:lang") or variant.attributes.get("lang", "")


def _nearest(wanted: str, variants: list[Node]) -> list[Node]:
    nearest = closest_language(wanted, map(_language, variants))
    return [variant for variant in variants if _language(variant) == nearest]


def _chosen(file: XmlFile, lang: str) -> list[set[str]]:
    """Each side's tags. The whole file decides, or a unit that lacks pt-PT would offer its pt-BR."""
    stated = {_language(variant) for node, _ in _elements(file) for variant in node.children("tuv")}
    chosen = [chosen_locales(side, stated) for side in split_pair(lang)]
    if stated and not all(chosen):
        raise JointQeError(
            f"{file.name}: its languages are {', '.join(sorted(stated))}, and --lang says {lang}; "
            "name two of them, or drop --lang"
        )
    return chosen


def _units(file: XmlFile, lang: str | None) -> Iterator[Unit[_Place]]:
    """`lang` chooses a direction."""
    chosen, numbers = _chosen(file, lang) if lang else [], count(1)
    for node, stated in _elements(file):
        name, variants = node.attributes.get("tuid", str(next(numbers))), node.children("tuv")
        origin = next(iter(_nearest(stated, variants) if stated else variants), None)
        if lang:
            sources, targets = ([each for each in variants if _language(each) in tags] for tags in chosen)
            source = next(iter(_nearest(split_pair(lang)[0], sources)), None)
            targets = _nearest(split_pair(lang)[1], [each for each in targets if each is not source])
        else:
            source, targets = origin, [each for each in variants if each is not origin]
        src = inline_text(source.child("seg"), "x") if source else ""
        if source and targets:
            for target in targets:
                mt, pair = inline_text(target.child("seg"), "x"), pair_of(_language(source), _language(target))
                yield Unit(_Place(node, source, target, origin), target.line, name, src, mt, pair)
        elif source and len(variants) == 1:
            yield Unit(_Place(node, source), node.line, name, src, "", lang)
        else:
            yield Unit(_Place(node), node.line, name, "", "", skipped=OTHER_LANGUAGES if variants else None)


def _earlier_properties_removed(file: XmlFile, node: Node) -> Iterator[Edit]:
    for own in node.children("prop"):
        kind = own.attributes.get("type", "")
        if kind.startswith(_OURS) and is_our_value(kind.removeprefix(_OURS), " ".join(own.text.split())):
            yield file.removal(own)


def _properties(file: XmlFile, node: Node, estimate: Estimate) -> Edit:
    findings = marked_remarks(remarks(estimate))
    values = {"score": score_text(estimate), "decision": estimate.decision, "findings": findings}
    added = [element(node, "prop", f'type="{_OURS}{name}"', text_bytes(text)) for name, text in values.items() if text]
    following = node.children("seg", "tuv")
    return file.before(following[0], *added) if following else file.appended(node, *added)


def _read(path: str | Path, reading: Reading) -> Rows:
    return rows_of(path, _units(XmlFile.read(path, reading.encoding), reading.lang), reading)


def _by_element(
    file: XmlFile, reading: Reading, estimates: Iterable[Estimate]
) -> Iterator[tuple[Node, list[tuple[_Place, Estimate | None]]]]:
    pairs = with_estimates(_units(file, reading.lang), estimates)
    for node, group in groupby(pairs, key=lambda pair: pair[0].place.element):
        if own := [(unit.place, estimate) for unit, estimate in group if not unit.skipped]:
            yield node, own


def _annotate(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    """A translation's `tuv` gets the properties, or the `tu` if it has no translation."""
    file = XmlFile.read(path, reading.encoding)
    edits: list[Edit] = []
    for node, pairs in _by_element(file, reading, estimates):
        edits += _earlier_properties_removed(file, node)
        for place, estimate in pairs:
            edits += _earlier_properties_removed(file, place.target) if place.target else ()
            edits += [_properties(file, place.target or node, estimate)] if estimate else ()
    return file.edited(edits)


def _thin_out(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    """A unit keeps its origin, which TMX requires, and goes whole once it would have no translation left."""
    file = XmlFile.read(path, reading.encoding)
    edits: list[Edit] = []
    for node, pairs in _by_element(file, reading, estimates):
        places = [place for place, estimate in pairs if is_doubtful(estimate)]
        rejected = {(place.source if place.target is place.origin else place.target) or node for place in places}
        if rejected:
            edits += map(file.removal, rejected if len(node.children("tuv")) > len(rejected) + 1 else [node])
    return file.edited(edits)


FORMAT = Format(suffixes=(".tmx",), read=_read, annotate=_annotate, thin_out=_thin_out, is_job=True)
