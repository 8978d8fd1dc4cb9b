"""Scores and tags read back from a file, to be evaluated."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from joint_qe.data.files import read_lines, shown
from joint_qe.data.readers import json_object
from joint_qe.data.rows import number
from joint_qe.errors import JointQeError, located

TAG_KEYS = {"mt": "mt_words", "gap": "gaps", "src": "src_words"}


@dataclass(frozen=True)
class Prediction:
    """`scores` has `score`, and `da` and `hter` where a model gave them. A tag is None where it gave none."""

    scores: dict[str, float]
    tags: dict[str, list[bool | None]] = field(default_factory=dict)
    mt: str | None = None

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Prediction":
        scores = {
            name: number(name, row.get(name)) for name in ("score", "da", "hter") if name in row or name == "score"
        }
        try:
            tags = {
                head: [item["tag"] == "BAD" if "tag" in item else None for item in row[key]]
                for head, key in TAG_KEYS.items()
                if key in row
            }
        except TypeError:
            raise JointQeError("its words and gaps are not lists of objects; give joint-qe score's output") from None
        return cls(scores, tags, row.get("mt"))


def read_predictions(path: str) -> list[Prediction]:
    """Any format that `joint-qe score` writes."""
    lines = read_lines(path)
    first = next(lines, "")
    rows: Any
    if first.startswith(("id\t", "id,")):
        dialect: dict[str, Any] = {"delimiter": "\t", "quoting": csv.QUOTE_NONE} if first[2] == "\t" else {}
        reader = csv.DictReader((f"{line}\n" for line in chain([first], lines)), **dialect)
        # Its text was made safe for spreadsheets, so it cannot be compared with the labelled text.
        rows = ((reader.line_num, {**row, "mt": None}) for row in reader)
    else:
        rows = ((line_number, line) for line_number, line in enumerate(chain([first], lines), 1) if line.strip())
    predictions = []
    for line_number, row in rows:
        with located(f"{shown(path)}, line {line_number}"):
            if isinstance(row, str):
                row = json_object(row) if row.lstrip().startswith("{") else {"score": row}
            predictions.append(Prediction.from_row(row))
    return predictions
