"""Real translations, from rows of JSONL and from the compiled catalogues of programs."""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path

from babel.messages.mofile import read_mo

from joint_qe.records import Segment


def read_strings(path: Path) -> list[Segment]:
    """From a `.jsonl.xz` file with lang, src and mt, or a folder of `.mo` files. Copies and credits are left out."""
    if path.is_dir():
        rows = {row for catalogue in path.rglob("*.mo") for row in _catalogue(catalogue)}
    else:
        lines = lzma.decompress(path.read_bytes()).splitlines()
        rows = {(row["lang"], row["src"], row["mt"]) for row in map(json.loads, lines)}
    return [Segment(src, mt, lang=lang) for lang, src, mt in sorted(rows) if mt.strip() and mt != src]


def _catalogue(path: Path) -> Iterator[tuple[str, str, str]]:
    language = path.parent.parent.name.partition("@")[0]
    with path.open("rb") as file:
        try:
            messages = list(read_mo(file))
        except ValueError:  # a header that Babel cannot read
            return
    for message in messages:
        is_text = isinstance(message.id, str) and isinstance(message.string, str)
        if (
            is_text
            and message.id
            and not any(word in str(message.id).lower() for word in ("translator", "your names", "your emails"))
        ):
            yield f"en-{language}", str(message.id), str(message.string)
