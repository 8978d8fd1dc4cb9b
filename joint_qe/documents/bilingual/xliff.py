"""XLIFF 1.2 and 2.x, with the dialects of Trados, memoQ and Phrase."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from joint_qe.documents.bilingual import memoq, trados
from joint_qe.documents.bilingual.locales import OTHER_LANGUAGES
from joint_qe.documents.bilingual.units import is_doubtful, rows_of, with_estimates
from joint_qe.documents.bilingual.xliff_notes import note_texts, notes_1, notes_2, state_1, states_2
from joint_qe.documents.bilingual.xliff_segments import Scored, segments
from joint_qe.documents.bilingual.xliff_thinning import without_units
from joint_qe.documents.bilingual.xml import Edit, Node, XmlFile
from joint_qe.documents.reading import Format, Reading, Rows
from joint_qe.records import Estimate

_PHRASE = "http://www.memsource.com/mxlf/2.0"


def _read(path: str | Path, reading: Reading) -> Rows:
    return rows_of(path, segments(XmlFile.read(path, reading.encoding), reading.lang), reading)


def _by_element(file: XmlFile, reading: Reading, estimates: Iterable[Estimate]) -> Iterator[tuple[Node, Scored, bool]]:
    """Each unit's element, its scored segments, and whether it is in the languages of this run."""
    pairs = with_estimates(segments(file, reading.lang), estimates)
    for node, group in groupby(pairs, key=lambda pair: pair[0].place.element):
        own = list(group)
        yield node, [(unit, estimate) for unit, estimate in own if estimate], own[0][0].skipped != OTHER_LANGUAGES


def _annotate(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    file = XmlFile.read(path, reading.encoding)
    edits: list[Edit] = []
    trados_comments = trados.Comments(file)
    for node, scored, is_chosen in _by_element(file, reading, estimates):
        edits += trados_comments.marks(node, scored)
        if is_chosen:  # the others keep the notes of a run with another --lang
            edits += (_edits_1 if node.name == "trans-unit" else _edits_2)(file, node, scored, reading.reopens)
    return file.edited([*edits, *trados_comments.definitions()])


def _edits_1(file: XmlFile, node: Node, scored: Scored, reopens: bool) -> Iterator[Edit]:
    """A tool's own confirmation is a person's word, so only `reopens` takes it back."""
    is_trados = bool(trados.definitions_of(node))
    memoq_prefix, phrase_prefix = memoq.prefix_of(node), node.prefix_of("confirmed", _PHRASE)
    texts = [] if is_trados else note_texts(scored)
    yield from notes_1(file, node, [] if memoq_prefix else texts)
    if memoq_prefix:
        yield from memoq.comments(file, node, memoq_prefix, texts)
    if not any(is_doubtful(estimate) for _, estimate in scored):
        return
    yield from state_1(file, node, scored, reopens, has_own_status=bool(is_trados or memoq_prefix or phrase_prefix))
    if reopens and is_trados:
        yield from trados.reopened(file, scored)
    if reopens and memoq_prefix:
        yield from memoq.reopened(file, node, memoq_prefix)
    if reopens and phrase_prefix:
        yield file.with_value(node, f"{phrase_prefix}confirmed", "0")


def _edits_2(file: XmlFile, node: Node, scored: Scored, reopens: bool) -> Iterator[Edit]:
    yield from notes_2(file, node, note_texts(scored))
    yield from states_2(file, scored, reopens)


def _thin_out(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    """A unit goes whole, since its codes and its source may run across segments."""
    file, starts, accepted = XmlFile.read(path, reading.encoding), set(), 0
    for node, scored, _ in _by_element(file, reading, estimates):
        if rejected := sum(is_doubtful(estimate) for _, estimate in scored):
            starts.add(node.start)
            accepted += len(scored) - rejected
    if accepted:
        message = f"left out with the rejected segments of their units: {accepted:,} more"
        replace(reading, is_silent=False).warn(path, message)
    return file.edited(without_units(file, starts))


FORMAT = Format(
    suffixes=(".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff"),
    read=_read,
    annotate=_annotate,
    thin_out=_thin_out,
    is_job=True,
)
