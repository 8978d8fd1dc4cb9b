"""What tells two units of a translation memory with one source apart, so that each may have its own translation."""

import re

from joint_qe.documents.bilingual.xml import Node

_TELLS_APART = re.compile(r"(?:x-)?(?:.*context.*|id|key|resname|file|path|prev|next|meaning|domain)", re.IGNORECASE)
"""TMX defines no types of property. OmegaT writes `file`, `id`, `prev` and `next`, and most others `x-context`."""


def context_of(unit: Node, source: Node) -> str | None:
    properties = [*unit.children("prop"), *source.children("prop")]
    stated = (own.text for own in properties if _TELLS_APART.fullmatch(own.attributes.get("type", "")[:100]))
    return " | ".join(filter(None, stated)) or None
