"""XLIFF 1.2 and 2.x, with the dialects of Trados, memoQ and Phrase. Suggested matches are never scored."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from joint_qe.documents.bilingual import memoq, phrase, trados
from joint_qe.documents.bilingual.inline_writing import NOT_IN_XML
from joint_qe.documents.bilingual.locales import OTHER_LANGUAGES
from joint_qe.documents.bilingual.passages import BilingualDocument, Estimated, Passage
from joint_qe.documents.bilingual.xliff_corrections import corrections, holds_approval
from joint_qe.documents.bilingual.xliff_notes import SIGNED_OFF, note_texts, notes_1, notes_2, state_1, states_2
from joint_qe.documents.bilingual.xliff_placeholders import with_placeholder_constraints
from joint_qe.documents.bilingual.xliff_segments import Place, Scored, segments
from joint_qe.documents.bilingual.xliff_targets import writer_of
from joint_qe.documents.bilingual.xliff_thinning import without_units
from joint_qe.documents.bilingual.xml import Edit, Node, XmlFile
from joint_qe.documents.notes import is_doubtful
from joint_qe.documents.slots import Slot
from joint_qe.language_pairs import split_pair
from joint_qe.units import Unit

_UNBEGUN = ("new", "needs-translation", "initial")
_NO_LANGUAGE = "the file names no target language, and needs one for a translation; give the languages, such as en-de"


class Xliff(BilingualDocument[Place]):
    format, suffixes = "xliff", (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")
    takes_corrections = True

    @cached_property
    def _file(self) -> XmlFile:
        return XmlFile.read(self.path, self.reading.encoding)

    def parse(self) -> Iterator[Passage[Place]]:
        for passage in with_placeholder_constraints(segments(self._file, self.reading.lang)):
            key = "/".join(filter(None, [passage.place.element.inherited("original"), passage.id]))
            if _awaits_translation(passage):
                passage = replace(passage, constraints=replace(passage.constraints, falls_back=True, is_draft=True))
            yield replace(passage, key=key, is_approved=_is_signed_off(passage.place))

    def annotated(self, estimated: Estimated[Place], reopens: bool) -> bytes:
        file, trados_comments = self._file, trados.Comments(self._file)
        edits: list[Edit] = []
        for node, group in groupby(estimated, key=lambda pair: pair[0].place.element):
            own = list(group)
            scored = [(passage, estimate) for passage, estimate in own if estimate]
            edits += trados_comments.marks(node, scored)
            if own[0][0].skipped != OTHER_LANGUAGES:  # those keep the notes of a run with another --lang
                edits += (_edits_1 if node.name == "trans-unit" else _edits_2)(file, node, scored, reopens)
        return file.edited([*edits, *trados_comments.definitions()])

    @cached_property
    def _by_element(self) -> dict[Node, list[Passage[Place]]]:
        return {node: list(own) for node, own in groupby(self._by_key.values(), key=lambda each: each.place.element)}

    @cached_property
    def holds_approvals(self) -> bool:  # type: ignore[override]
        return all(holds_approval(passage, own) for own in self._by_element.values() for passage in own)

    def slot_of(self, unit: Unit) -> Slot:
        passage = self._by_key[unit.key]
        return Slot(
            holds_approval=holds_approval(passage, self._by_element[passage.place.element]),
            refusal=_NO_LANGUAGE if _needs_language(passage.place) and not passage.lang else "",
            forbidden=NOT_IN_XML,
            tags=writer_of(self._file, passage.place).tags,
        )

    def _corrected(self, texts: Mapping[str, str]) -> bytes:
        file, comments = self._file, trados.Comments(self._file)
        judged = [self._by_key[key] for key in texts]
        nodes = dict.fromkeys(passage.place.element for passage in judged)
        edits = [edit for node in nodes for edit in corrections(file, self._by_element[node], texts, comments)]
        first = next((each for each in judged if _needs_language(each.place) and texts[each.key]), None)
        if first and first.lang:
            language = split_pair(first.lang)[1].replace("_", "-")
            edits.append(file.with_attributes(_root(first.place.element), {"trgLang": language}))
        return file.edited([*edits, *comments.definitions_withdrawn()])

    def without(self, keys: Collection[str]) -> bytes:
        """A unit goes whole, since its codes and its source may run across segments."""
        starts, accepted = set(), 0
        for node, group in groupby(self.passages, key=lambda passage: passage.place.element):
            are_rejected = [passage.key in keys for passage in group if not passage.why_left_alone]
            if any(are_rejected):
                starts.add(node.start)
                accepted += are_rejected.count(False)
        if accepted:
            self.reading.warn(self.path, f"left out with the rejected segments of their units: {accepted:,} more")
        return self._file.edited(without_units(self._file, starts))


def _awaits_translation(passage: Passage[Place]) -> bool:
    """Until then, tools leave the target out, or leave it empty or a copy and say so in its state."""
    place = passage.place
    states = (holder.attributes.get("state") for holder in (place.target, *place.statuses) if holder)
    return place.target is None or (passage.mt in ("", passage.src) and any(state in _UNBEGUN for state in states))


def _needs_language(place: Place) -> bool:
    """XLIFF 2 may leave out `trgLang` only while it has no targets."""
    return place.element.name == "unit" and not (place.target or place.element.inherited("trgLang"))


def _root(node: Node) -> Node:
    while node.parent:
        node = node.parent
    return node


def _is_signed_off(place: Place) -> bool:
    """A translator's own confirmation is no sign-off."""
    node = place.element
    states = [holder.attributes.get("state") for holder in (place.target, *place.statuses) if holder]
    is_standard = node.attributes.get("approved") == "yes" or any(state in SIGNED_OFF for state in states)
    return is_standard or trados.is_approved(place) or memoq.is_approved(node)


def _edits_1(file: XmlFile, node: Node, scored: Scored, reopens: bool) -> Iterator[Edit]:
    """A tool's own confirmation is a person's word, so only `reopens` takes it back."""
    is_trados = bool(trados.definitions_of(node))
    memoq_prefix, phrase_prefix = memoq.prefix_of(node), phrase.prefix_of(node)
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
