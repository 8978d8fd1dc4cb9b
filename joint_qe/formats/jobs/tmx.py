"""TMX translation memories. Each translation of a unit's source is a row."""

from collections.abc import Iterable, Iterator
from itertools import count, groupby
from pathlib import Path

from joint_qe.formats.format import Format, Reading, Rows
from joint_qe.formats.jobs.units import (
    AUTHOR,
    Unit,
    inline_text,
    is_doubtful,
    pair_of,
    remarks,
    rows_of,
    score_text,
    with_estimates,
)
from joint_qe.formats.jobs.xml import Edit, Node, XmlFile, element, text_bytes
from joint_qe.language_pairs import closest_language, split_pair
from joint_qe.records import Estimate

_OURS = f"x-{AUTHOR}-"


def _units(file: XmlFile, lang: str | None) -> Iterator[Unit[Node]]:
    """`lang` chooses a direction. A unit's place is its translation's `tuv`."""
    stated, numbers = None, count(1)
    for node in file.elements("header", "tu"):
        if node.name == "header":
            stated = node.attributes.get("srclang")
            continue
        variants = [(v.attributes.get("xml:lang") or v.attributes.get("lang", ""), v) for v in node.children("tuv")]
        name, languages = node.attributes.get("tuid", str(next(numbers))), [language for language, _ in variants]
        wanted = split_pair(lang)[0] if lang else node.attributes.get("srclang", stated)
        source = next(iter(languages), None) if wanted in (None, "*all*") else closest_language(str(wanted), languages)
        original = next((variant for language, variant in variants if language == source), None)
        targets = [(language, variant) for language, variant in variants if variant is not original]
        if lang:
            chosen = closest_language(split_pair(lang)[1], [language for language, _ in targets])
            targets = [(language, variant) for language, variant in targets if language == chosen]
        if not (original and targets):
            yield Unit(node, node.line, name, "", "", skipped="in other languages" if len(variants) > 1 else None)
            continue
        for language, variant in targets:
            src, mt = (inline_text(own.child("seg"), "x") for own in (original, variant))
            yield Unit(variant, variant.line, name, src, mt, pair_of(source, language))
    if file.root != "tmx":
        raise file.error(1, f"its root is <{file.root}>, so it is not TMX; check the file, or give --input-format")


def _edits(file: XmlFile, variant: Node, estimate: Estimate) -> Iterator[Edit]:
    yield from (file.removal(p) for p in variant.children("prop") if p.attributes.get("type", "").startswith(_OURS))
    values = {"score": score_text(estimate), "decision": estimate.decision, "findings": remarks(estimate)}
    for name, value in values.items():
        if value:
            own = element(variant, "prop", f'type="{_OURS}{name}"', text_bytes(value))
            yield file.before(variant.children("seg")[0], own)


def _read(path: str | Path, reading: Reading) -> Rows:
    return rows_of(path, _units(XmlFile.read(path, reading.encoding), reading.lang), reading)


def _annotate(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    file = XmlFile.read(path, reading.encoding)
    pairs = with_estimates(_units(file, reading.lang), estimates)
    return file.edited(edit for unit, estimate in pairs if estimate for edit in _edits(file, unit.place, estimate))


def _thin_out(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    """A unit goes whole once it would have no translation left."""
    file, edits = XmlFile.read(path, reading.encoding), []
    rejected = (unit.place for unit, e in with_estimates(_units(file, reading.lang), estimates) if is_doubtful(e))
    for unit, group in groupby(rejected, key=lambda variant: variant.parent or variant):
        variants = list(group)
        edits += [
            file.removal(node) for node in (variants if len(unit.children("tuv")) > len(variants) + 1 else [unit])
        ]
    return file.edited(edits)


FORMAT = Format(suffixes=(".tmx",), read=_read, annotate=_annotate, thin_out=_thin_out, is_job=True)
