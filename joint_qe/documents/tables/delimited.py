"""TSV and CSV tables."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any, TextIO

from joint_qe.documents.reading import Format, Reading, Rows, Writing, spelling
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import LONGEST_LINE, STDIN, read_ended_lines, shown, without_end
from joint_qe.heads import score_heads, tag_heads
from joint_qe.records import Estimate, TableHeader, output_of

_TITLE_LINES = 20
_FORMULA = re.compile(r"""[\s"]*[=+\-@]""")
_CELL_BREAKS = re.compile("[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")


@dataclass(frozen=True)
class FileHeader(TableHeader):
    """That of a file, which unlike a pipe can give its rows' cells again."""

    rows: Callable[[], Iterable[list[str]]] = field(default=list, compare=False)


def _opened(kind: str, path: str | Path, reading: Reading) -> tuple[int, TableHeader, Iterator[str]]:
    """The number of the header's last line, the header, and the lines after it."""
    # The csv module has only this global limit. Ours is on segments, and the other cells may be longer.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    lines = read_ended_lines(path, reading.encoding, at_lone_cr=kind == "csv", lenient=reading.skips_errors)
    return *_find_header(path, islice(lines, _TITLE_LINES), kind, reading), lines


def _cells_of_rows(kind: str, path: str | Path, reading: Reading) -> Iterator[list[str]]:
    skipped, header, lines = _opened(kind, path, reading)
    return (cells for _, cells, _ in _split(path, lines, header, skipped))


def header_of_empty(kind: str, path: str | Path, reading: Reading) -> TableHeader:
    """For a table that has given no row to carry its header."""
    if str(path) == STDIN or not Path(path).is_file():
        raise JointQeError(f"{shown(path)}, line 2: the table has no rows; add some, or give it as a file")
    _, header, lines = _opened(kind, path, reading)
    header.closing.extend(lines)
    return FileHeader(**vars(header))


def _read(kind: str, path: str | Path, reading: Reading) -> Rows:
    skipped, header, lines = _opened(kind, path, reading)
    if str(path) != STDIN and Path(path).is_file():
        header = FileHeader(**vars(header), rows=partial(_cells_of_rows, kind, path, reading))
    headers = header.names
    places = {name: headers.index(found) for name, found in reading.match(headers).items()}
    reading.refuse_rivals(path, headers)
    spellings = [spelling(name) for name in headers]
    for place in places.values():
        if spellings.count(spellings[place]) > 1:
            raise JointQeError(f"{shown(path)}, line {skipped}: two columns are named {headers[place]!r}; rename one")

    empty_rows: list[str] = []
    for number, cells, raw in _split(path, lines, header, skipped):
        # A TSV line with a tab is a row even when empty, as `paste` makes of two blank lines.
        if not any(cell.strip() for cell in cells) and (kind == "csv" or len(cells) <= max(places.values())):
            empty_rows.append(raw)
            continue
        if len(cells) <= max(places["src"], places["mt"]) or any(cell.strip() for cell in cells[len(headers) :]):
            hint = "a TSV cell cannot hold a tab or a line break" if kind == "tsv" else "put text in quotes"
            hint = f"{hint}, and give each column a header"
            hint = "add the cells that it lacks, even if empty" if len(cells) < len(headers) else hint
            fault = f"{shown(path)}, line {number}: {len(cells)} cells for {len(headers)} columns; {hint}"
            row = reading.bad_row(JointQeError(fault))
        else:
            row = {name: cells[place].replace("\r\n", "\n") for name, place in places.items() if place < len(cells)}
        yield number, row | {"raw": without_end(raw), "header": header, "before": "".join(empty_rows)}
        empty_rows.clear()
    header.closing.extend(empty_rows)


def _find_header(path: str | Path, opening: Iterable[str], kind: str, reading: Reading) -> tuple[int, TableHeader]:
    """The header, and the number of its last line. A title above it is passed over."""
    lines: list[str] = []
    for number, line in enumerate(opening, 1):
        lines.append(line)
        end = line[len(without_end(line)) :] or "\n"
        if kind == "tsv" and reading.required <= reading.match(names := without_end(line).split("\t")).keys():
            return number, TableHeader(without_end(line), names, "\t", False, end, "".join(lines[:-1]))
        # A header's cell may hold line breaks, so the header may begin at any line that leaves a quote open.
        for start in [*(place for place, each in enumerate(lines[:-1]) if each.count('"') % 2), number - 1]:
            if found := _as_csv_header(text := without_end("".join(lines[start:])), reading):
                delimiter, names = found
                if kind == "tsv":
                    cause = "quoted cells" if delimiter == "\t" else f"{delimiter!r} between its cells"
                    raise JointQeError(f"{shown(path)}, line {number}: it has {cause}; give --input-format csv")
                is_spaced = text.partition(delimiter)[2].startswith(" ")
                return number, TableHeader(text, names, delimiter, True, end, "".join(lines[:start]), is_spaced)
    wanted = " and ".join(reading.columns.get(name, name) for name in sorted(reading.required, reverse=True))
    raise JointQeError(
        f"{shown(path)}, line 1: found no {kind.upper()} header with the columns {wanted}; "
        "add one, or name yours, as in --column src=English --column mt=German"
    )


def _as_csv_header(text: str, reading: Reading) -> tuple[str, list[str]] | None:
    """The first delimiter that gives the required columns, and the headers that it gives."""
    for delimiter in ",;\t":
        try:
            headers = next(csv.reader([text], delimiter=delimiter, strict=True))
        except csv.Error:
            continue
        if reading.required <= reading.match(headers).keys():
            return delimiter, headers
    return None


def _split(
    path: str | Path, lines: Iterator[str], header: TableHeader, skipped: int
) -> Iterator[tuple[int, list[str], str]]:
    """Each row's first line number, its cells, and its own text with its line end."""
    if not header.is_quoted:  # quotes are text in TSV: MT data is full of ones that never close
        yield from ((number, without_end(line).split("\t"), line) for number, line in enumerate(lines, skipped + 1))
        return
    parsed, kept = tee(lines)
    reader = csv.reader(parsed, delimiter=header.delimiter, skipinitialspace=header.is_spaced, strict=True)
    start = skipped + 1
    try:
        for cells in reader:
            following = skipped + reader.line_num + 1
            yield start, cells, "".join(islice(kept, following - start))
            start = following
    except csv.Error as error:
        raise JointQeError(
            f"{shown(path)}, line {start}: broken CSV ({error}); put each cell in quotes and double any quote inside it"
        ) from None


def written_cells(raw: str, header: TableHeader) -> list[str]:
    """A row's cells as the file spells them, with their quotes."""
    if not header.is_quoted:
        return raw.split("\t")
    cells, start = [], 0
    for cell in next(csv.reader([raw], delimiter=header.delimiter, skipinitialspace=header.is_spaced)):
        first = start
        while header.is_spaced and raw.startswith(" ", first):
            first += 1
        end = first + len(cell) + (cell.count('"') + 2 if raw.startswith('"', first) else 0)
        cells.append(raw[start:end])
        start = end + len(header.delimiter)
    return cells


def one_cell(text: str) -> str:
    """With a space for each tab and line break, so that positions in it hold."""
    return _CELL_BREAKS.sub(" ", text)


def safe_cell(cell: str | float) -> str:
    """A spreadsheet would run a cell that looks like a formula, so such text gets an apostrophe."""
    return (f"'{cell}" if _FORMULA.match(cell) else cell) if isinstance(cell, str) else f"{cell:.7g}"


def start_table(stream: TextIO, path: str | None, kind: str) -> None:
    if kind == "csv" and path not in (None, "-"):
        stream.write("\ufeff")  # without it, Excel does not read the file as UTF-8


def write_table(stream: TextIO, rows: Iterable[Sequence[str | float]], kind: str) -> None:
    writer = csv.writer(stream)
    for row in rows:
        cells = [safe_cell(cell) for cell in row]
        if kind == "csv":
            writer.writerow(cells)
        else:
            stream.write("\t".join(map(one_cell, cells)) + "\n")


def _write(kind: str, stream: TextIO, estimates: Iterable[Estimate], writing: Writing) -> None:
    start_table(stream, writing.path, kind)
    names: list[str] = []
    waiting: list[dict[str, Any]] = []  # only a row that was scored shows which columns there are
    for estimate in chain(estimates, [None]):
        if estimate:
            waiting.append({"id": str(estimate.id), "flags": "skipped"} if estimate.error else _cells(estimate))
        if waiting and not names and not (estimate and estimate.error):
            write_table(stream, [names := list(waiting[-1])], kind)
        if names:
            write_table(stream, ([cells.get(name, "") for name in names] for cells in waiting), kind)
            waiting.clear()


def _cells(estimate: Estimate) -> dict[str, Any]:
    """All that the estimate says of the whole segment."""
    low, high = estimate.interval or (None, None)
    cells: dict[str, Any] = {"id": str(estimate.id), "system": estimate.system or "", "score": estimate.score}
    cells |= {head.output: output_of(estimate, name) for name, head in score_heads().items()}
    for name, head in tag_heads().items():
        if head.level == "sentence" and (verdicts := output_of(estimate, name)):
            cells[head.output] = verdicts[0]["tag"]
    cells |= {"calibrated": estimate.calibrated, "low": low, "high": high, "decision": estimate.decision}
    if estimate.errors is not None:
        cells["errors"] = "; ".join(error.describe() for error in estimate.errors)
    if estimate.findings is not None:  # only some rows may have a decision
        cells["decision"] = estimate.decision or ""
        cells["findings"] = "; ".join(finding.describe() for finding in estimate.findings)
    cells |= {"flags": " ".join(estimate.flags), "src": estimate.src, "mt": estimate.mt}
    return {name: value for name, value in cells.items() if value is not None}


TSV, CSV = (
    Format(
        suffixes=(f".{kind}",),
        read=partial(_read, kind),
        write=partial(_write, kind),
        needs_words=False,
        keeps_lines=True,
    )
    for kind in ("tsv", "csv")
)
