"""JSON Lines: an object a row. It is the one output that holds everything."""

import json
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO

from joint_qe.errors import JointQeError, located
from joint_qe.formats.files import read_lines, shown
from joint_qe.formats.format import Format, Reading, Rows, Writing
from joint_qe.records import Estimate


def json_object(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict):
        raise JointQeError("this is not a JSON object; write one on each line, or check the file's format")
    return row


def json_line(row: dict) -> str:
    line = json.dumps(row, ensure_ascii=False)
    # Many readers would break a line at these.
    return re.sub("[\x85\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def _read(path: str | Path, reading: Reading) -> Rows:
    match = lru_cache(maxsize=64)(reading.match)  # most rows have the same keys
    for number, line in enumerate(read_lines(path, reading.encoding), 1):
        if line.strip():
            with located(f"{shown(path)}, line {number}"):
                row = json_object(line)
            yield number, {name: row[key] for name, key in match(tuple(row)).items()} | {"raw": line}


def _write(stream: TextIO, estimates: Iterable[Estimate], writing: Writing) -> None:
    stream.writelines(json_line(estimate.to_dict()) for estimate in estimates)


FORMAT = Format(suffixes=(".jsonl",), read=_read, write=_write, keeps_lines=True)
