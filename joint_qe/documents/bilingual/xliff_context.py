"""What an XLIFF unit says about its text: its notes, and what tells it from another unit with the same source."""

from collections.abc import Iterator

from joint_qe.documents.bilingual.xml import Node
from joint_qe.documents.notes import AUTHOR
from joint_qe.documents.own_wording import is_our_note

_PLACES = ("sourcefile", "linenumber")
"""Every unit has another place in the code, so a place says nothing of its meaning."""


def context_of(unit: Node) -> str | None:
    key = "resname" if unit.name == "trans-unit" else "name"
    group_name = unit.parent.inherited(key) if unit.parent else None  # Qt's context is a group
    return " | ".join(filter(None, [group_name, unit.attributes.get(key), *_stated(unit)])) or None


def comment_of(unit: Node) -> str:
    """Its notes and memoQ's comments. One of ours counts once a person has added to it."""
    notes = [note for holder in (unit, *unit.children("notes")) for note in holder.children("note")]
    if holder := unit.extension("comments"):
        notes += (own for own in holder.descendants("comment") if own.attributes.get("deleted") != "true")
    return "\n".join(note.text for note in notes if not (AUTHOR in note.attributes.values() and is_our_note(note.text)))


def _stated(unit: Node) -> Iterator[str]:
    """gettext's `msgctxt` and memoQ's key are `context` elements, and Angular's meaning is a note."""
    for group in unit.children("context-group"):
        if group.attributes.get("purpose") != "location":
            yield from (
                own.text for own in group.children("context") if own.attributes.get("context-type") not in _PLACES
            )
    for holder in (unit, *unit.children("notes")):
        for note in holder.children("note"):
            if "meaning" in (note.attributes.get("from"), note.attributes.get("category")):
                yield note.text
