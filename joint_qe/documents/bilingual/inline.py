"""The text of a segment of XLIFF or TMX."""

from collections.abc import Container

from joint_qe.documents.bilingual.xml import Node

_NATIVE_CODES = frozenset({"ph", "bpt", "ept", "it", "ut"})
"""These hold the original document's own markup, which is no text."""
_UNSEEN = frozenset({"sm", "em"})


def inline_text(node: Node | None, id_attribute: str = "id", without: Container[Node] = ()) -> str:
    """Each inline code becomes a short tag. Annotations give only their text."""
    parts = []
    for item in node.content if node else ():
        if isinstance(item, str):
            parts.append(item)
        elif item.name in _UNSEEN or item in without or _is_tracked_deletion(item):
            continue
        elif item.name == "mrk":
            parts.append(inline_text(item, id_attribute, without))
        elif item.name == "cp":
            parts.append("\ufffd")  # a character that XML cannot hold
        else:
            identifier = item.attributes.get(id_attribute) or item.attributes.get("startRef")
            opening = f'{item.name} id="{identifier.replace(chr(34), "")}"' if identifier else item.name
            if item.name in _NATIVE_CODES or not (item.content or item.name in ("g", "pc", "hi")):
                parts.append(f"<{opening}/>")
            else:
                parts.append(f"<{opening}>{inline_text(item, id_attribute, without)}</{item.name}>")
    return "".join(parts)


def _is_tracked_deletion(node: Node) -> bool:
    kind = node.attributes.get("mtype")
    if kind == "x-mq-tc":
        return any(name.endswith(":tctype") and value == "del" for name, value in node.attributes.items())
    return kind in ("x-sdl-deleted", "x-sdl-feedback-deleted")
