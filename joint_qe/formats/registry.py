"""The table of formats, and reading and writing through it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from joint_qe.errors import JointQeError, located
from joint_qe.formats import delimited, fairseq_output, jsonl, scores, wmt
from joint_qe.formats.files import STDIN, shown
from joint_qe.formats.format import Format, Reading, Writing
from joint_qe.formats.rows import parse_row
from joint_qe.records import Estimate, Example

FORMATS: dict[str, Format] = {
    "text": scores.FORMAT,
    "tsv": delimited.TSV,
    "csv": delimited.CSV,
    "jsonl": jsonl.FORMAT,
    "fairseq": fairseq_output.FORMAT,
    "wmt": wmt.FORMAT,
}


def input_formats() -> list[str]:
    return [name for name, kind in FORMATS.items() if kind.read]


def output_formats() -> list[str]:
    return [name for name, kind in FORMATS.items() if kind.write]


def format_of(path: str | Path | None, default: str, among: Iterable[str] | None = None) -> str:
    """The format that a file's name calls for. By default, it is one of those that can be written."""
    name = str(path or "").lower()
    return next((key for key in among or output_formats() if name.endswith(FORMATS[key].suffixes)), default)


def read_examples(path: str | Path, reading: Reading) -> Iterator[Example]:
    name = reading.format or format_of(path, "jsonl" if str(path) == STDIN else "text", input_formats())
    if (read := FORMATS[name].read) is None:
        *others, last = (suffix for key in input_formats() for suffix in FORMATS[key].suffixes)
        raise JointQeError(f"{path}: its name does not end in {', '.join(others)} or {last}; give --input-format")
    for index, (line, row) in enumerate(read(path, reading)):
        with located(f"{shown(path)}, line {line}"):
            if row.get("id") in (None, ""):
                row["id"] = index
            example = parse_row(row, reading.pretokenized, reading.labelled)
        yield replace(example, raw=row.get("raw", ""), header=row.get("header", ""))


def write_estimates(stream: TextIO, estimates: Iterable[Estimate], name: str, writing: Writing | None = None) -> None:
    write = FORMATS[name].write
    assert write is not None, "the name must be one of output_formats()"
    write(stream, estimates, writing or Writing())
