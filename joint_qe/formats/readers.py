"""Users' files as streams of examples: parallel text, TSV, CSV, JSONL and fairseq-generate's output."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from joint_qe.errors import JointQeError, located
from joint_qe.formats.fairseq_output import generated_rows
from joint_qe.formats.files import DEFAULT_ENCODING, STDIN, read_lines, read_parallel, shown
from joint_qe.formats.rows import parse_row
from joint_qe.records import Example

TABLE_FORMATS = ("tsv", "csv", "jsonl", "fairseq")
COLUMNS = {
    "src": ("src", "source", "original"),
    "mt": ("mt", "target", "translation"),
    "id": ("id", "segid", "index"),
    "system": ("system",),
    "lang": ("lang",),
    "tokens": ("tokens",),
    "logprobs": ("logprobs",),
    "src_spans": ("src_spans",),
    "mt_spans": ("mt_spans",),
    "da": ("da", "z_mean"),
    "da_raw": ("da_raw", "mean"),
    "hter": ("hter",),
    "mt_tags": ("mt_tags", "tags"),
    "gap_tags": ("gap_tags",),
    "src_tags": ("src_tags", "source_tags"),
    "pe": ("pe", "post_edit", "postedit"),
}
"""Each field, and the headers, keys and file endings that stand for it, in order of preference."""

_TITLE_LINES = 20


@dataclass(frozen=True)
class Reading:
    """How to read a file. `columns` gives a field another header or key than those in `COLUMNS`."""

    encoding: str = DEFAULT_ENCODING
    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    pretokenized: bool = False
    labelled: bool = False

    def match(self, headers: Iterable[str]) -> dict[str, str]:
        """The header for each field that the file has."""
        by_spelling = {_spelling(header): header for header in headers}
        wanted = {**COLUMNS, **{name: (_spelling(header),) for name, header in self.columns.items()}}
        found = {name: [by_spelling[s] for s in each if s in by_spelling] for name, each in wanted.items()}
        return {name: candidates[0] for name, candidates in found.items() if candidates}

    @property
    def required(self) -> set[str]:
        return {"src", "mt", *self.columns}


def _spelling(header: str) -> str:
    return re.sub(r"[\s_-]+", "_", header.strip().casefold())


def read_labelled(path: str, reading: Reading) -> Iterator[Example]:
    """A table, or the common prefix of line-aligned files whose endings name their fields."""
    found = {
        name: [each for ending in endings if Path(each := f"{path}.{ending}").is_file()]
        for name, endings in COLUMNS.items()
    }
    files = {name: paths[0] for name, paths in found.items() if paths}
    if Path(path).is_file() or not files:
        return read_table(path, reading)
    if not {"src", "mt"} <= files.keys():
        raise JointQeError(f"{path}: a set of files needs both {path}.src and {path}.mt; add the missing one")
    return (example for (example,) in read_systems(files, [files["mt"]], reading))


def read_systems(
    files: Mapping[str, str | Path], translations: Sequence[str | Path], reading: Reading
) -> Iterator[list[Example]]:
    """For each line of the files, one example for each file of translations."""
    shared = {name: path for name, path in files.items() if name != "mt"}
    names = [Path(path).name for path in translations]
    systems = names if len(set(names)) == len(names) else [str(path) for path in translations]
    systems = [name if systems.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(systems, 1)]
    places = [" and ".join(map(shown, [*shared.values(), path])) for path in translations]
    for index, lines in enumerate(read_parallel([*shared.values(), *translations], reading.encoding)):
        row = dict(zip(shared, lines, strict=False))
        examples = []
        for system, place, mt in zip(systems, places, lines[len(shared) :], strict=True):
            with located(f"{place}, line {index + 1}"):
                values = {"id": index, "system": system, "mt": mt, **row}
                examples.append(parse_row(values, reading.pretokenized, reading.labelled))
        yield examples


def read_table(path: str | Path, reading: Reading) -> Iterator[Example]:
    kind = reading.format or ("jsonl" if str(path) == STDIN else Path(path).suffix.lower().lstrip("."))
    if kind not in TABLE_FORMATS:
        raise JointQeError(f"{path}: its name does not end in .tsv, .csv or .jsonl; give --input-format")
    if kind == "fairseq":
        rows = generated_rows(path, reading.encoding)
    else:
        rows = _json_rows(path, reading) if kind == "jsonl" else _table_rows(path, kind, reading)
    for index, (line, row) in enumerate(rows):
        with located(f"{shown(path)}, line {line}"):
            if row.get("id") in (None, ""):
                row["id"] = index
            example = parse_row(row, reading.pretokenized, reading.labelled)
        yield replace(example, raw=row.get("raw", ""), header=row.get("header", ""))


def json_object(line: str) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict):
        raise JointQeError("this is not a JSON object; write one on each line, or check the file's format")
    return row


def _json_rows(path: str | Path, reading: Reading) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(read_lines(path, reading.encoding), 1):
        if line.strip():
            with located(f"{shown(path)}, line {number}"):
                row = json_object(line)
            yield number, {name: row[key] for name, key in reading.match(row).items()} | {"raw": line}


def _table_rows(path: str | Path, kind: str, reading: Reading) -> Iterator[tuple[int, dict[str, Any]]]:
    lines = read_lines(path, reading.encoding)
    opening = list(islice(lines, _TITLE_LINES))
    skipped, delimiter, headers = _find_header(path, opening, kind, reading)
    places = {name: headers.index(header) for name, header in reading.match(headers).items()}
    spellings = [_spelling(header) for header in headers]
    for place in places.values():
        if spellings.count(spellings[place]) > 1:
            raise JointQeError(f"{shown(path)}, line {skipped}: two columns are named {headers[place]!r}; rename one")

    for number, cells, raw in _split(path, chain(opening[skipped:], lines), kind, delimiter, skipped):
        # A TSV line with a tab is a row even when empty, as `paste` makes of two blank lines.
        if not any(cell.strip() for cell in cells) and (kind == "csv" or len(cells) <= max(places.values())):
            continue
        if len(cells) <= max(places["src"], places["mt"]) or any(cell.strip() for cell in cells[len(headers) :]):
            mend = "a TSV cell cannot hold a tab or a line break" if kind == "tsv" else "put text in quotes"
            raise JointQeError(f"{shown(path)}, line {number}: {len(cells)} cells for {len(headers)} columns; {mend}")
        row = {name: cells[place] for name, place in places.items() if place < len(cells)}
        yield number, row | {"raw": raw, "header": opening[skipped - 1]}


def _find_header(path: str | Path, opening: list[str], kind: str, reading: Reading) -> tuple[int, str, list[str]]:
    """The header's line number, the delimiter and the headers. A title above them is passed over."""
    for number, line in enumerate(opening, 1):
        if kind == "tsv" and reading.required <= reading.match(line.split("\t")).keys():
            return number, "\t", line.split("\t")
        if found := _as_csv_header(line, reading):
            delimiter, headers = found
            if kind == "tsv":
                cause = "quoted cells" if delimiter == "\t" else f"{delimiter!r} between its cells"
                raise JointQeError(f"{shown(path)}, line {number}: it has {cause}; give --input-format csv")
            return number, delimiter, headers
    wanted = " and ".join(reading.columns.get(name, name) for name in sorted(reading.required, reverse=True))
    raise JointQeError(
        f"{shown(path)}, line 1: found no {kind.upper()} header with the columns {wanted}; "
        "add one, or name yours, as in --column src=English --column mt=German"
    )


def _as_csv_header(line: str, reading: Reading) -> tuple[str, list[str]] | None:
    """The first delimiter that gives the required columns, and the headers that it gives."""
    for delimiter in ",;\t":
        try:
            headers = next(csv.reader([line], delimiter=delimiter))
        except csv.Error:
            continue
        if reading.required <= reading.match(headers).keys():
            return delimiter, headers
    return None


def _split(
    path: str | Path, lines: Iterator[str], kind: str, delimiter: str, skipped: int
) -> Iterator[tuple[int, list[str], str]]:
    """Each row's first line number, its cells and its own text."""
    if kind == "tsv":  # quotes are text here: MT data is full of ones that never close
        yield from ((number, line.split("\t"), line) for number, line in enumerate(lines, skipped + 1))
        return
    parsed, kept = tee(lines)
    reader = csv.reader((f"{line}\n" for line in parsed), delimiter=delimiter, strict=True)
    start = skipped + 1
    try:
        for cells in reader:
            following = skipped + reader.line_num + 1
            yield start, cells, "\n".join(islice(kept, following - start))
            start = following
    except csv.Error as error:
        raise JointQeError(
            f"{shown(path)}, line {start}: broken CSV ({error}); put each cell in quotes and double any "
            "quote inside it, and keep a cell under 100,000 characters"
        ) from None
