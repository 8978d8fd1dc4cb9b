"""The size of a text, as a limit in a file counts it."""

from joint_qe.text.tags import find_tags


def size_of(text: str, encoding: str | None = None, is_spacing_layout: bool = False) -> int:
    """In code points, or in bytes of an `encoding`. XLIFF's inline codes take no room."""
    parts, done = [], 0
    for tag in find_tags(text):
        if tag.code is not None:
            parts.append(text[done : tag.start])
            done = tag.end
    text = "".join([*parts, text[done:]])
    text = " ".join(text.split()) if is_spacing_layout else text
    return len(text.encode(encoding, "replace") if encoding else text)
