"""One JSON array of rows, which are those of JSONL. It is read whole."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from joint_qe.documents.reading import Format, Reading, Rows, Writing
from joint_qe.documents.tables.json_text import parts_of
from joint_qe.documents.tables.jsonl import field_matcher, json_line
from joint_qe.errors import JointQeError, located
from joint_qe.files.inputs import read_lines, shown
from joint_qe.records import Estimate


def _read(path: str | Path, reading: Reading) -> Rows:
    text, hint = (
        "\n".join(read_lines(path, reading.encoding)),
        "or for an object on each line, give --input-format jsonl",
    )
    try:
        rows = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise JointQeError(f"{shown(path)}, line {getattr(error, 'lineno', 1)}: broken JSON; mend it, {hint}") from None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise JointQeError(f"{shown(path)}, line 1: write one array of objects, {hint}")
    match = field_matcher(path, reading)
    for number, (row, raw) in enumerate(zip(rows, parts_of(text), strict=True), 1):
        try:
            with located(f"{shown(path)}, item {number}"):
                values = match(row)
        except JointQeError as error:
            values = reading.bad_row(error)
        yield number, values | {"raw": raw}


def _write(stream: TextIO, estimates: Iterable[Estimate], writing: Writing) -> None:
    stream.write("[")
    for count, estimate in enumerate(estimates):
        stream.write("," * bool(count) + "\n" + json_line(estimate.to_dict()).rstrip("\n"))
    stream.write("\n]\n")


FORMAT = Format(suffixes=(".json",), read=_read, write=_write, place="item")
