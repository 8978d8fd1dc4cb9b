"""Estimates as text, TSV, CSV or JSONL."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from joint_qe.records import Estimate

OUTPUT_FORMATS = ("text", "tsv", "csv", "jsonl")

_FORMULA = re.compile(r"""[\s"]*[=+\-@]""")
_CELL_BREAKS = re.compile("[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")


def write_estimates(stream: TextIO, estimates: Iterable[Estimate], kind: str, systems: int = 1) -> None:
    """Write as they come. In `text`, each segment's `systems` scores share a line."""
    if kind == "text":
        for count, estimate in enumerate(estimates, 1):
            stream.write(f"{estimate.score:.6f}" + ("\t" if count % systems else "\n"))
    elif kind == "jsonl":
        stream.writelines(json_line(estimate.to_dict()) for estimate in estimates)
    else:
        write_table(stream, _score_rows(estimates), kind)


def write_features(stream: TextIO, estimates: Iterable[Estimate], columns: Sequence[str], systems: int) -> None:
    keys = ["id", "system"] if systems > 1 else ["id"]
    write_table(stream, [[*keys, *columns]], "tsv")
    for each in estimates:
        write_table(stream, [[*(str(getattr(each, key)) for key in keys), *each.features.values()]], "tsv")


def format_of(path: str | None, default: str) -> str:
    suffix = Path(path or "").suffix.lower().lstrip(".")
    return suffix if suffix in OUTPUT_FORMATS else default


def start_table(stream: TextIO, path: str | None, kind: str) -> None:
    if kind == "csv" and path not in (None, "-"):
        stream.write("\ufeff")  # without it, Excel does not read the file as UTF-8


def json_line(row: dict) -> str:
    line = json.dumps(row, ensure_ascii=False)
    # Many readers would break a line at these.
    return re.sub("[\x85\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def write_table(stream: TextIO, rows: Iterable[Sequence[str | float]], kind: str) -> None:
    """A spreadsheet would run a cell that looks like a formula, so such text gets an apostrophe."""
    writer = csv.writer(stream)
    for row in rows:
        cells = [
            (f"'{cell}" if _FORMULA.match(cell) else cell) if isinstance(cell, str) else f"{cell:.7g}" for cell in row
        ]
        if kind == "csv":
            writer.writerow(cells)
        else:
            stream.write("\t".join(_CELL_BREAKS.sub(" ", cell) for cell in cells) + "\n")


def _score_rows(estimates: Iterable[Estimate]) -> Iterator[list[str | float]]:
    for count, each in enumerate(estimates):
        low, high = each.interval or (None, None)
        figures = {name: getattr(each, name) for name in ("score", "da", "hter", "calibrated")}
        figures |= {"low": low, "high": high, "decision": each.decision}
        given: dict[str, Any] = {name: value for name, value in figures.items() if value is not None}
        if not count:
            yield ["id", "system", *given, "flags", "src", "mt"]
        yield [str(each.id), each.system or "", *given.values(), " ".join(each.flags), each.src, each.mt]
