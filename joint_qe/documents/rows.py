"""One row of input, whatever file it came from, as an `Example`, and back to JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from operator import index
from typing import Any

from joint_qe.documents.label_choice import stated_choice
from joint_qe.errors import JointQeError
from joint_qe.heads import SEVERITIES, SpanHead, TagHead, score_heads, span_heads, tag_heads
from joint_qe.records import Chance, ErrorSpan, Example, Labels, Segment, Span, check_text, with_extra
from joint_qe.text.words import split_words

_YES_OR_NO = dict.fromkeys(("yes", "true", "1", "1.0"), 1.0) | dict.fromkeys(("no", "false", "0", "0.0"), 0.0)
_NO_LABELS = Labels()


def parse_row(row: Mapping[str, Any], pretokenized: bool = False, labelled: bool = False) -> Example:
    """Build an example from values that are JSON, or the text of cells. Labels are read only on request."""
    for name in ("src", "mt"):
        if not isinstance(row.get(name), str):
            raise JointQeError(f"{name} must be text, not {row.get(name)!r:.40}; every row needs src and mt")
        check_text(name, row[name])  # before its words are split
    cells = {name: value for name, value in row.items() if value is not None and value != ""}
    # Tags belong to the words between spaces, unless the row says where its words are.
    has_tags = labelled and any(head.label in cells and head.level != "sentence" for head in tag_heads().values())
    spans = {
        side: _spans(side, cells[f"{side}_spans"])
        if f"{side}_spans" in cells
        else (split_words(row[side], pretokenized=True) if pretokenized or has_tags else None)
        for side in ("src", "mt")
    }
    has_logged = "tokens" in cells or "logprobs" in cells
    segment = Segment(
        row["src"],
        row["mt"],
        id=cells.get("id"),
        system=str(cells["system"]) if "system" in cells else None,
        lang=str(cells["lang"]).strip() if "lang" in cells else None,
        src_spans=spans["src"],
        mt_spans=spans["mt"],
        tokens=[str(token) for token in _items("tokens", cells.get("tokens", []))] if has_logged else None,
        logprobs=[number("logprobs", v) for v in _items("logprobs", cells.get("logprobs", []))] if has_logged else None,
        markup=cells.get("markup"),
        context=cells.get("context"),
    )
    return Example(segment, _labels(cells, segment) if labelled else _NO_LABELS)


def row_of(example: Example) -> dict[str, Any]:
    row = {**asdict(example.segment), **asdict(example.labels)}
    row |= row.pop("extra")
    for head in tag_heads().values():
        if row.get(head.label) is not None:
            names = [head.classes[tag] for tag in row[head.label]]
            row[head.label] = names if any(" " in name for name in head.classes) else " ".join(names)
    for label in (head.label for head in span_heads().values() if row.get(head.label)):
        row[label] = [{key: span[key] for key in ("start", "end", "severity")} for span in row[label]]
    return {name: value for name, value in row.items() if value is not None}


def number(name: str, value: Any) -> float:
    try:
        parsed = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        parsed = math.nan
    if not math.isfinite(parsed):
        raise JointQeError(f"{name} is {value!r:.40}; write a plain number with a decimal point, such as 0.25")
    return parsed


def _items(name: str, value: Any) -> Sequence[Any]:
    if not isinstance(value, str | list):
        raise JointQeError(f"{name} is {value!r:.40}; write a list, or text with spaces between the items")
    # Only a plain space separates: a subword may be, or hold, a no-break space.
    return [item for item in value.replace("\t", " ").split(" ") if item] if isinstance(value, str) else value


def _spans(side: str, value: Any) -> list[Span]:
    if not isinstance(value, list) or not all(
        isinstance(span, list | tuple) and [type(edge) for edge in span] == [int, int] for span in value
    ):
        raise JointQeError(f"{side}_spans must be a list of [start, end] pairs of whole numbers")
    return [(start, end) for start, end in value]


def parse_spans(head: SpanHead, value: Any, text: str) -> list[ErrorSpan]:
    """A table's cell holds the list as JSON. MQM's `neutral` marks a preference, and not an error."""
    try:
        items = json.loads(value) if isinstance(value, str) else value
        spans = [ErrorSpan(item["start"], item["end"], item["severity"].lower(), head.level) for item in items]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise JointQeError(
            f'{head.label} must be a list such as [{{"start": 0, "end": 4, "severity": "major"}}], or [] for no error'
        ) from None
    for span in spans:
        if {type(span.start), type(span.end)} != {int} or not 0 <= span.start <= span.end <= len(text):
            raise JointQeError(
                f"{head.label} has a span from {span.start!r:.20} to {span.end!r:.20}, and {head.level} has "
                f"{len(text)} characters; give whole numbers that count characters from 0"
            )
        if span.severity not in (*SEVERITIES, "neutral"):
            raise JointQeError(f"{head.label} has the severity {span.severity!r:.30}; write {', '.join(SEVERITIES)}")
    return [span for span in spans if span.severity != "neutral"]


def _chances(head: SpanHead, value: Any) -> list[Chance]:
    try:
        chances = [(index(start), index(end), float(chance)) for start, end, chance in value]
        if all(0 <= chance <= 1 for _, _, chance in chances):
            return chances
    except (ValueError, TypeError, OverflowError):
        pass
    raise JointQeError(f"{head.chances} must be a list such as [[0, 4, 0.25]]: a start, an end and a chance up to 1")


def _tags(head: TagHead, value: Any) -> list[int]:
    """A class may be given by its name, in any case, or by its index."""
    spellings = {str(place): place for place in range(len(head.classes))}
    spellings |= {"false": 0, "true": 1} if len(head.classes) == 2 else {}
    spellings |= {name.lower(): place for place, name in enumerate(head.classes)}
    try:
        tags = [value] if head.level == "sentence" and not isinstance(value, list) else _items(head.label, value)
        return [spellings[str(tag).lower()] for tag in tags]
    except KeyError as error:
        names, indices = (" or ".join(map(str, items)) for items in (head.classes, range(len(head.classes))))
        raise JointQeError(f"{head.label} holds {error}; write each tag as {names}, or as {indices}") from None


def _without_gaps(tags: list[int], words: int) -> dict[str, list[int]]:
    """The WMT tasks have written MT tags in three ways, and one of them holds the gaps' tags too."""
    if len(tags) == 2 * words + 1:
        return {"mt_tags": tags[1::2], "gap_tags": tags[::2]}
    if len(tags) in (words, words + 1):
        return {"mt_tags": tags[:words]}
    raise JointQeError(
        f"{len(tags)} MT tags for {words} words; give {words} (words), "
        f"{words + 1} (words and the end) or {2 * words + 1} (gaps and words in turn)"
    )


def _labels(cells: Mapping[str, Any], segment: Segment) -> Labels:
    mt_words, src_words = len(segment.mt_spans or ()), len(segment.src_spans or ())
    counts = {"sentence": 1, "mt": mt_words, "gap": mt_words + 1, "src": src_words}
    heads = tag_heads().values()
    values: dict[str, Any] = {head.label: _tags(head, cells[head.label]) for head in heads if head.label in cells}
    if "mt_tags" in values:
        values |= _without_gaps(values["mt_tags"], mt_words)
    for head in heads:
        if head.label in values and len(values[head.label]) != counts[head.level]:
            kind = {"gap_tags": "gap", "src_tags": "source"}.get(head.label, head.label)
            raise JointQeError(
                f"{len(values[head.label])} {kind} tags where the words call for {counts[head.level]}; fix the row"
            )
    numbers = [*(head.label for head in score_heads().values()), "da_raw"]
    values |= {name: number(name, cells[name]) for name in numbers if name in cells}
    if "hter" in values:
        # Uncapped TER passes 1 now and then, but only a percentage gets this far.
        if not 0 <= values["hter"] <= 10:
            raise JointQeError(f"hter is {values['hter']}; give a share from 0 to 1, not a percentage")
        values["hter"] = min(values["hter"], 1.0)
    for spanning in (head for head in span_heads().values() if head.label in cells):
        values[spanning.label] = parse_spans(spanning, cells[spanning.label], getattr(segment, spanning.level))
        if spanning.chances in cells:
            values[spanning.chances] = _chances(spanning, cells[spanning.chances])
    if "major_error" in cells:
        answer = str(cells["major_error"]).strip().lower()
        if answer not in _YES_OR_NO:
            raise JointQeError(f"major_error is {answer!r:.40}; write yes or no, or 1 or 0")
        values["major_error"] = _YES_OR_NO[answer]
    if "pe" in cells:
        values["pe"] = str(cells["pe"])
    return Labels(**with_extra(Labels, values | stated_choice(cells)))
