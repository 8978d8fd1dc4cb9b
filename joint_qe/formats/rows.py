"""One row of input, whatever file it came from, as an `Example`, and back to JSON."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from joint_qe.errors import JointQeError
from joint_qe.records import Example, Labels, Segment, Span
from joint_qe.text.words import split_words

_TAGS = {"ok": False, "bad": True, "0": False, "1": True, "false": False, "true": True}


def parse_row(row: Mapping[str, Any], pretokenized: bool = False, labelled: bool = False) -> Example:
    """Build an example from values that are JSON, or the text of cells. Labels are read only on request."""
    for name in ("src", "mt"):
        if not isinstance(row.get(name), str):
            raise JointQeError(f"{name} must be text, not {row.get(name)!r}; every row needs src and mt")
    given = {name: value for name, value in row.items() if value is not None and value != ""}
    # Tags belong to the words between spaces, unless the row says where its words are.
    has_tags = labelled and any(name in given for name in ("mt_tags", "gap_tags", "src_tags"))
    spans = {
        side: _spans(side, given[f"{side}_spans"])
        if f"{side}_spans" in given
        else (split_words(row[side], pretokenized=True) if pretokenized or has_tags else None)
        for side in ("src", "mt")
    }
    has_logged = "tokens" in given or "logprobs" in given
    segment = Segment(
        row["src"],
        row["mt"],
        id=given.get("id"),
        system=str(given["system"]) if "system" in given else None,
        lang=str(given["lang"]).strip() if "lang" in given else None,
        src_spans=spans["src"],
        mt_spans=spans["mt"],
        tokens=[str(token) for token in _items("tokens", given.get("tokens", []))] if has_logged else None,
        logprobs=[number("logprobs", v) for v in _items("logprobs", given.get("logprobs", []))] if has_logged else None,
    )
    return Example(segment, _labels(given, segment) if labelled else Labels())


def row_of(example: Example) -> dict[str, Any]:
    row = {**asdict(example.segment), **asdict(example.labels)}
    for name in ("mt_tags", "gap_tags", "src_tags"):
        if row[name] is not None:
            row[name] = " ".join("BAD" if tag else "OK" for tag in row[name])
    return {name: value for name, value in row.items() if value is not None}


def number(name: str, value: Any) -> float:
    try:
        parsed = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        parsed = math.nan
    if not math.isfinite(parsed):
        raise JointQeError(f"{name} is {value!r}; write a plain number with a decimal point, such as 0.25")
    return parsed


def _items(name: str, value: Any) -> Sequence[Any]:
    if not isinstance(value, str | list):
        raise JointQeError(f"{name} is {value!r}; write a list, or text with spaces between the items")
    # Only a plain space separates: a subword may be, or hold, a no-break space.
    return [item for item in value.replace("\t", " ").split(" ") if item] if isinstance(value, str) else value


def _spans(side: str, value: Any) -> list[Span]:
    if not isinstance(value, list) or not all(
        isinstance(span, list | tuple) and [type(edge) for edge in span] == [int, int] for span in value
    ):
        raise JointQeError(f"{side}_spans must be a list of [start, end] pairs of whole numbers")
    return [(start, end) for start, end in value]


def _tags(name: str, given: Mapping[str, Any]) -> list[bool] | None:
    if name not in given:
        return None
    try:
        return [_TAGS[str(tag).lower()] for tag in _items(name, given[name])]
    except KeyError as error:
        raise JointQeError(f"{name} holds {error}; write each tag as OK or BAD, or as 0 or 1") from None


def _labels(given: Mapping[str, Any], segment: Segment) -> Labels:
    mt_words, src_words = len(segment.mt_spans or ()), len(segment.src_spans or ())
    mt_tags, gap_tags, src_tags = (_tags(name, given) for name in ("mt_tags", "gap_tags", "src_tags"))
    if mt_tags is not None:
        if len(mt_tags) == 2 * mt_words + 1:
            gap_tags, mt_tags = mt_tags[::2], mt_tags[1::2]
        elif len(mt_tags) in (mt_words, mt_words + 1):
            mt_tags = mt_tags[:mt_words]
        else:
            raise JointQeError(
                f"{len(mt_tags)} MT tags for {mt_words} words; give {mt_words} (words), "
                f"{mt_words + 1} (words and the end) or {2 * mt_words + 1} (gaps and words in turn)"
            )
    for name, tags, wanted in (("gap", gap_tags, mt_words + 1), ("source", src_tags, src_words)):
        if tags is not None and len(tags) != wanted:
            raise JointQeError(f"{len(tags)} {name} tags where the words call for {wanted}; mend the row")
    da, hter, da_raw = (number(name, given[name]) if name in given else None for name in ("da", "hter", "da_raw"))
    # Uncapped TER passes 1 now and then, but only a percentage gets this far.
    if hter is not None and not 0 <= hter <= 10:
        raise JointQeError(f"hter is {hter}; give a share from 0 to 1, not a percentage")
    pe = str(given["pe"]) if "pe" in given else None
    return Labels(da, None if hter is None else min(hter, 1.0), mt_tags, gap_tags, src_tags, da_raw, pe)
