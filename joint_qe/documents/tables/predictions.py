"""Scores and tags read back from a file, to be evaluated or shown."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from joint_qe.documents.own_wording import is_rule_error
from joint_qe.documents.rows import number, parse_spans
from joint_qe.documents.tables.json_text import json_object
from joint_qe.errors import JointQeError, located
from joint_qe.files.inputs import DEFAULT_ENCODING, read_lines, shown
from joint_qe.heads import score_heads, span_heads, tag_heads
from joint_qe.records import ErrorSpan


@dataclass(frozen=True)
class Prediction:
    """`scores` has `score` and each score head's estimate. A tag is true for an error, and None for no verdict."""

    scores: dict[str, float]
    tags: dict[str, list[bool | None]] = field(default_factory=dict)
    mt: str | None = None
    features: dict[str, float] = field(default_factory=dict)
    errors: list[ErrorSpan] | None = None
    flags: list[str] = field(default_factory=list)
    signature: str | None = None
    breaks_a_rule: bool = False

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "Prediction":
        scores = {"score": number("score", row.get("score"))}
        scores |= {name: number(name, row[head.output]) for name, head in score_heads().items() if head.output in row}
        try:
            tags = {
                name: [item["tag"] != head.classes[0] if "tag" in item else None for item in row[head.output]]
                for name, head in tag_heads().items()
                if head.output in row
            }
            features = {name: number(name, value) for name, value in row.get("features", {}).items()}
            errors = _errors(row) if isinstance(row.get("errors"), list) else None
        except (TypeError, AttributeError):
            raise JointQeError("its words and gaps are not lists of objects; give joint-qe score's output") from None
        flags = flags.split() if isinstance(flags := row.get("flags") or [], str) else flags
        return cls(
            scores, tags, row.get("mt"), features, errors, flags, row.get("signature"), _has_error(row.get("findings"))
        )


def _has_error(findings: Any) -> bool:
    """A table has the findings as one cell."""
    if isinstance(findings, str):
        return any(map(is_rule_error, findings.split("; ")))
    return any(not isinstance(each, dict) or each.get("severity", "error") == "error" for each in findings or ())


def _errors(row: Mapping[str, Any]) -> list[ErrorSpan]:
    spans = []
    for head in span_heads().values():
        if items := [item for item in row["errors"] if item.get("side", "mt") == head.level]:
            spans += parse_spans(head, items, row.get(head.level, ""))
    return spans


def read_predictions(path: str, encoding: str = DEFAULT_ENCODING) -> list[Prediction]:
    """Any format that `joint-qe score` writes."""
    lines = read_lines(path, encoding)
    first = next(lines, "")
    rows: Any
    if first.startswith(("id\t", "id,")):
        dialect: dict[str, Any] = {"delimiter": "\t", "quoting": csv.QUOTE_NONE} if first[2] == "\t" else {}
        reader = csv.DictReader((f"{line}\n" for line in chain([first], lines)), **dialect)
        # Its text was made safe for spreadsheets, so it cannot be compared with the labelled text.
        rows = ((reader.line_num, _sentence_tags(row) | {"mt": None}) for row in reader)
    else:
        rows = ((line_number, line) for line_number, line in enumerate(chain([first], lines), 1) if line.strip())
    predictions = []
    for line_number, row in rows:
        with located(f"{shown(path)}, line {line_number}"):
            if isinstance(row, str):
                row = json_object(row) if row.lstrip().startswith("{") else {"score": row}
            predictions.append(Prediction.from_row(row))
    return predictions


def _sentence_tags(cells: dict[str, Any]) -> dict[str, Any]:
    """A table gives a sentence's tag as one cell."""
    outputs = [head.output for head in tag_heads().values() if head.level == "sentence"]
    return cells | {name: [{"tag": cells[name]}] for name in outputs if name in cells}
