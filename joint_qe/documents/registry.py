"""The table of formats, and reading and writing through it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from joint_qe.documents.bilingual import po, subtitles, tmx, xliff, xlsx
from joint_qe.documents.reading import Format, Reading, Writing
from joint_qe.documents.rows import parse_row
from joint_qe.documents.tables import delimited, fairseq_output, json_array, jsonl
from joint_qe.errors import JointQeError, located
from joint_qe.files.compression import unpacked_name
from joint_qe.files.inputs import STDIN, shown
from joint_qe.language_pairs import split_pair
from joint_qe.outputs import scores, wmt
from joint_qe.records import Estimate, Example, Segment

FORMATS: dict[str, Format] = {
    "text": scores.FORMAT,
    "tsv": delimited.TSV,
    "csv": delimited.CSV,
    "jsonl": jsonl.FORMAT,
    "json": json_array.FORMAT,
    "fairseq": fairseq_output.FORMAT,
    "wmt": wmt.FORMAT,
    "xliff": xliff.FORMAT,
    "tmx": tmx.FORMAT,
    "po": po.FORMAT,
    "xlsx": xlsx.FORMAT,
    "srt": subtitles.SRT,
    "vtt": subtitles.VTT,
}


def input_formats() -> list[str]:
    return [name for name, kind in FORMATS.items() if kind.read]


def output_formats() -> list[str]:
    return [name for name, kind in FORMATS.items() if kind.write or kind.annotate]


def format_of(path: str | Path | None, default: str, among: Iterable[str] | None = None) -> str:
    """The format that a file's name calls for. By default, it is one of those that can be written."""
    name = unpacked_name(path).lower()
    return next((key for key in among or output_formats() if name.endswith(FORMATS[key].suffixes)), default)


def read_examples(path: str | Path, reading: Reading) -> Iterator[Example]:
    """With several systems, each row gives one example for each."""
    if not reading.systems:
        return _read_examples(path, reading)
    if not Path(path).is_file():
        raise JointQeError(f"{shown(path)}: several --column mt need a file that can be read again; save it to one")
    columns = [
        _read_examples(path, replace(reading, columns={**reading.columns, "mt": name}), name)
        for name in reading.systems
    ]
    return (example for row in zip(*columns, strict=True) for example in row)


def _read_examples(path: str | Path, reading: Reading, system: str | None = None) -> Iterator[Example]:
    name = reading.format or format_of(path, "jsonl" if str(path) == STDIN else "text", input_formats())
    if (read := FORMATS[name].read) is None:
        *others, last = (suffix for key in input_formats() for suffix in FORMATS[key].suffixes)
        raise JointQeError(f"{path}: its name does not end in {', '.join(others)} or {last}; give --input-format")
    for index, (line, row) in enumerate(read(path, reading)):
        try:
            with located(f"{shown(path)}, {FORMATS[name].place} {line}"):
                _pass_over_own_columns(path, row, reading)
                row |= {"system": system} if system else {}
                row |= {"id": index} if row.get("id") in (None, "") else {}
                row["markup"] = (FORMATS[name].is_job if reading.markup is None else reading.markup) or None
                example = parse_row(row, reading.pretokenized, reading.labelled)
        except JointQeError as error:
            fault = row.get("error") or reading.bad_row(error)["error"]
            example = Example(Segment("", "", id=index, system=system), error=fault)
        yield replace(example, raw=row.get("raw", ""), header=row.get("header"), before=row.get("before", ""))


def _pass_over_own_columns(path: str | Path, row: dict[str, Any], reading: Reading) -> None:
    """A client's table may use our names for other things, such as a count of tokens."""
    if "tokens" in row and "logprobs" not in row and "tokens" not in reading.columns:
        del row["tokens"]
    if row.get("lang") and not reading.needs_lang and "lang" not in reading.columns:
        try:
            split_pair(str(row["lang"]).strip())
        except JointQeError:
            reading.warn(path, "a lang that is not a pair, such as en-de, is passed over")
            del row["lang"]


def write_estimates(stream: TextIO, estimates: Iterable[Estimate], name: str, writing: Writing | None = None) -> None:
    write = FORMATS[name].write
    assert write is not None, "a format that annotates its input has no other output"
    write(stream, estimates, writing or Writing())
