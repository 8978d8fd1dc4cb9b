"""JSON Lines: an object a row. It is the one output that holds everything."""

import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any, TextIO

from joint_qe.documents.reading import Format, Reading, Rows, Writing
from joint_qe.errors import JointQeError, located
from joint_qe.files.inputs import read_lines, shown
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
    match = field_matcher(path, reading)
    for number, line in enumerate(read_lines(path, reading.encoding, lenient=reading.skips_errors), 1):
        if line.strip():
            try:
                with located(f"{shown(path)}, line {number}"):
                    row = match(json_object(line)) | {"raw": line}
            except JointQeError as error:
                row = reading.bad_row(error)
            yield number, row


def field_matcher(path: str | Path, reading: Reading) -> Callable[[dict[str, Any]], dict[str, Any]]:
    """A function from an object to its values by field."""

    @lru_cache(maxsize=64)  # most rows have the same keys
    def match(keys: tuple[str, ...]) -> dict[str, str]:
        try:
            reading.refuse_rivals(path, keys)
        except JointQeError as error:  # the caller names the file, with the row
            raise JointQeError(str(error).removeprefix(f"{shown(path)}: ")) from None
        return reading.match(keys)

    def fields_of(row: dict[str, Any]) -> dict[str, Any]:
        found = match(tuple(row))
        if missing := [name for name in ("src", "mt") if name not in found]:
            raise JointQeError(
                f"it has no {reading.columns.get(missing[0], missing[0])}, only {', '.join(row) or 'braces':.200}; "
                f"every row needs src and mt, or give --column {missing[0]}=KEY"
            )
        return {name: row[key] for name, key in found.items()}

    return fields_of


def _write(stream: TextIO, estimates: Iterable[Estimate], writing: Writing) -> None:
    stream.writelines(json_line(estimate.to_dict()) for estimate in estimates)


FORMAT = Format(suffixes=(".jsonl",), read=_read, write=_write, keeps_lines=True)
