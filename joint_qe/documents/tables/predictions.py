"""Scores and tags read back from a file, to be evaluated or shown."""

import csv
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from joint_qe.documents.rows import number, parse_spans
from joint_qe.documents.tables.jsonl import json_object
from joint_qe.errors import JointQeError, located
from joint_qe.files.inputs import DEFAULT_ENCODING, read_lines, shown
from joint_qe.heads import SEVERITIES, score_heads, span_heads, tag_heads
from joint_qe.records import ErrorSpan, Estimate, Example, Segment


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
    has_findings: bool = False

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
            scores, tags, row.get("mt"), features, errors, flags, row.get("signature"), bool(row.get("findings"))
        )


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


def read_scored(path: str, with_words: bool = True) -> Iterator[Example]:
    """The JSONL that `joint-qe score` writes. Each example has its line, and its estimate."""
    unread: dict[str, Any] = {} if with_words else {"mt_words": (), "src_words": (), "gaps": ()}
    for line_number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            estimate = Estimate.from_dict({"id": line_number - 1} | json_object(line) | unread)
            if estimate.error:  # score passed over this row
                continue
            segment = _checked(estimate)
        except (TypeError, ValueError):
            raise JointQeError(
                f"{shown(path)}, line {line_number}: this is not a scored row; give what score -o FILE.jsonl writes"
            ) from None
        yield Example(segment, raw=line, estimate=estimate)


def read_estimates(path: str) -> Iterator[Estimate]:
    """A row without a system takes its file's name."""
    for estimate in (example.estimate for example in read_scored(path)):
        assert estimate is not None
        yield replace(estimate, system=shown(path)) if estimate.system is None else estimate


def read_systems_scored(paths: Sequence[str]) -> list[Estimate]:
    """A system's name that several of the files have gets its file's name in front."""
    by_file = {path: list(read_estimates(path)) for path in paths}
    for path, rows in by_file.items():
        if not rows:
            raise JointQeError(f"{shown(path)} has no rows; give what score -o FILE.jsonl writes")
    files = Counter(system for rows in by_file.values() for system in {estimate.system for estimate in rows})
    return [
        estimate if files[estimate.system] == 1 else replace(estimate, system=f"{path}: {estimate.system}")
        for path, rows in by_file.items()
        for estimate in rows
    ]


def _checked(estimate: Estimate) -> Segment:
    words = [*estimate.mt_words, *estimate.src_words]
    figures = [
        estimate.da,
        estimate.hter,
        *(error.confidence for error in estimate.errors or ()),
        estimate.calibrated,
        *(estimate.interval or ()),
        *(gap.p_bad for gap in estimate.gaps),
    ]
    figures += [figure for word in words for figure in (word.p_bad, word.confidence)]
    spans = {f"{side}_spans": [(w.start, w.end) for w in getattr(estimate, f"{side}_words")] for side in ("src", "mt")}
    segment = Segment(estimate.src, estimate.mt, id=estimate.id, system=estimate.system, **spans)  # type: ignore[arg-type]
    texts = [estimate.system or "", estimate.decision or "", estimate.signature or "", *estimate.flags]
    texts += [text for finding in estimate.findings or () for text in (finding.rule, finding.message)]
    places = [*(estimate.errors or ()), *(estimate.findings or ())]
    if not (
        all(map(math.isfinite, [estimate.score, *(figure for figure in figures if figure is not None)]))
        and all(isinstance(text, str) for text in texts)
        and all(isinstance(edge, int) for word in words for edge in (word.start, word.end))
        and all(isinstance(edge, int) for place in places for edge in (place.start, place.end))
        and all(error.severity in SEVERITIES and error.side in ("src", "mt") for error in estimate.errors or ())
    ):
        raise ValueError
    "".join(texts).encode()  # half of a surrogate pair raises a ValueError
    return segment
