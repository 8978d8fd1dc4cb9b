"""What tells two XLIFF units with one source apart, so that they may rightly have two translations."""

from collections.abc import Iterator

from joint_qe.documents.bilingual.xml import Node

_PLACES = ("sourcefile", "linenumber")
"""Every unit has another place in the code, so a place says nothing of its meaning."""


def context_of(unit: Node) -> str | None:
    key = "resname" if unit.name == "trans-unit" else "name"
    group_name = unit.parent.inherited(key) if unit.parent else None  # Qt's context is a group
    return " | ".join(filter(None, [group_name, unit.attributes.get(key), *_stated(unit)])) or None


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
