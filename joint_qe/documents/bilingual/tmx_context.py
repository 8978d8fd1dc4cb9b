"""What tells two units of a translation memory with one source apart, so that each may have its own translation."""

import re

from joint_qe.documents.bilingual.xml import Node
from joint_qe.documents.notes import AUTHOR

_PLACE_OF_USE = re.compile(
    r"context|file|path|document|resource|resname|key|location|reference|domain|subject|project|product|client"
    r"|(?<![a-z])(?:id|prev|previous|next|name)(?![a-z])|(?:string|unit|seg|segment|msg|text)id|msgctxt|meaning",
    re.IGNORECASE,
)
"""TMX has no field for a context, so each tool has its own properties, such as `id` or `x-context-pre`."""
_RESOURCE_KEY = re.compile(r"[A-Za-z]{2}[._/:][A-Za-z]{2}")


def context_of(unit: Node, *variants: Node) -> str | None:
    """A `tuid` counts if it is a name such as `menu.open`. Most only number the units."""
    name = unit.attributes.get("tuid", "")
    parts = [name] if _RESOURCE_KEY.search(name) else []
    for own in (own for node in (unit, *variants) for own in node.children("prop")):
        kind, text = own.attributes.get("type", ""), " ".join(own.text.split())
        if text and _PLACE_OF_USE.search(kind) and AUTHOR not in kind:
            parts.append(f"{kind}={text}")
    return "; ".join(dict.fromkeys(parts)) or None
