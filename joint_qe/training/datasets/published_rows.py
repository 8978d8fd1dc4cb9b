"""The rows of a published JSONL file, plain or xz-compressed."""

import json
import lzma
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from joint_qe.errors import JointQeError, first_line


def find_file(folder: Path, name: str) -> Path:
    for path in (folder / f"{name}.jsonl.xz", folder / f"{name}.jsonl"):
        if path.is_file():
            return path
    raise JointQeError(f"{folder} has no {name}.jsonl or {name}.jsonl.xz; check --from")


def read_rows(path: Path, required: Mapping[str, type | tuple[type, ...]]) -> Iterator[dict[str, Any]]:
    """`required` holds the keys that every row must have, with their types."""
    try:
        with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8-sig") as stream:
            for number, line in enumerate(stream, 1):
                if line.strip():
                    yield _parsed(line, required, path, number)
    except (lzma.LZMAError, EOFError, UnicodeError) as error:
        raise JointQeError(f"{path}: cannot read it ({first_line(error):.80}); get it again") from None


def _parsed(line: str, required: Mapping[str, type | tuple[type, ...]], path: Path, number: int) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except ValueError:
        row = None
    if not isinstance(row, dict):
        raise JointQeError(f"{path}, line {number}: this is no JSON object; write one on each line")
    for key, kind in required.items():
        if not isinstance(row.get(key), kind):
            raise JointQeError(
                f"{path}, line {number}: {key} is {row.get(key)!r:.40}; give every row {', '.join(required)}"
            )
    return row
