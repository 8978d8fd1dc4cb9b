"""Estimates as text, TSV, CSV or JSONL."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TextIO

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
    rows = ([*(str(getattr(each, key)) for key in keys), *each.features.values()] for each in estimates)
    write_table(stream, rows, "tsv")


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
        scores = {name: getattr(each, name) for name in ("score", "da", "hter") if getattr(each, name) is not None}
        if not count:
            yield ["id", "system", *scores, "flags", "src", "mt"]
        yield [str(each.id), each.system or "", *scores.values(), " ".join(each.flags), each.src, each.mt]
