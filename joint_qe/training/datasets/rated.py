"""Three sets of people's ratings on the common scale: more pairs of MLQE-PE, its critical errors, and ParaCrawl."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from joint_qe.errors import JointQeError
from joint_qe.records import ErrorSpan, Example, Labels, Segment
from joint_qe.training.datasets.published_rows import find_file, read_rows
from joint_qe.training.datasets.scale import on_common_scale, severity_of_edits
from joint_qe.training.datasets.splitting import split_of

_TEXTS = {"lang": str, "src": str, "mt": str, "doc": str}
_ASSESSED_VALID_SHARE, _CRAWL_VALID_SHARE, _CRAWL_TEST_SHARE = 0.1, 0.03, 0.2
_CRITICAL_SPLITS = {"train": "train", "dev": "valid", "test": "test"}
_CRITICAL, _NOT_CRITICAL = 35.0, 72.0
"""Many rows without a critical error are poor, so they get the quality of an ordinary machine translation."""
_CRAWL_QUALITY = {"V": 88.0, "F": 75.0, "E": 50.0, "A": 20.0, "L": 20.0}
"""Valid, free, mistranslated, misaligned, and in a wrong language. The other labels say nothing of the meaning."""
_ONLY_TESTED = ("E", "L")
"""Many an E is a good translation, and a model is not told which languages to expect."""

Placed = tuple[str, Example]
"""A row, after its split."""


def read_rated(folder: Path) -> dict[str, list[Example]]:
    """A row's `system` names its set and, where it has one, its label."""
    splits: dict[str, list[Example]] = {"train": [], "valid": [], "test": []}
    readers = {"mlqe-pe-four-pairs": _assessed, "mlqe-pe-critical": _critical, "paracrawl-v3": _crawled}
    for name, read in readers.items():
        for split, example in read(find_file(folder, name)):
            splits[split].append(example)
    return splits


def _segment(row: Mapping[str, Any], identifier: str, system: str) -> Segment:
    return Segment(row["src"], row["mt"], id=identifier, system=system, lang=row["lang"])


def _assessed(path: Path) -> Iterator[Placed]:
    pairs = defaultdict(list)
    for row in read_rows(path, _TEXTS | {"score": (int, float), "hter": (int, float), "edited": list}):
        pairs[row["lang"]].append(row)
    for rows in pairs.values():
        examples = [
            Example(_segment(row, f"assessed/{number}", "assessed"), Labels(da=row["score"], hter=row["hter"]))
            for number, row in enumerate(rows)
        ]
        for row, example in zip(rows, on_common_scale(examples), strict=True):
            severity = severity_of_edits(example.labels.quality_100)
            errors = [ErrorSpan(edit["start"], edit["end"], severity) for edit in row["edited"]]
            labels = replace(example.labels, error_spans=errors)
            yield split_of(row["doc"], _ASSESSED_VALID_SHARE), Example(example.segment, labels)


def _critical(path: Path) -> Iterator[Placed]:
    """The label says which of two rows is worse, and little more. So training gets groups of one row of each label."""
    with_error, without = defaultdict(list), defaultdict(list)
    for number, row in enumerate(read_rows(path, _TEXTS | {"score": int, "split": str})):
        if not (split := _CRITICAL_SPLITS.get(row["split"])):
            raise JointQeError(f"{path}, line {number + 1}: split is {row['split']!r:.40}; write train, dev or test")
        system, quality = ("not-critical", _NOT_CRITICAL) if row["score"] else ("critical", _CRITICAL)
        example = Example(_segment(row, f"critical/{number}", system), Labels(quality_100=quality))
        if split != "train":
            yield split, example
        elif not row["score"]:
            with_error[row["lang"]].append(example)
        elif not any(row.get("votes", ())):
            without[row["lang"]].append(example)
    for lang, examples in with_error.items():
        yield from (("train", example) for example in _matched_by_length(examples, without[lang]))


def _matched_by_length(worse: Sequence[Example], better: Sequence[Example]) -> Iterator[Example]:
    """Long rows hold more errors, and a model should not learn to rank by that."""
    unused = sorted(better, key=_length)
    for example in worse[: len(unused)]:
        partner = unused.pop(min(bisect_left(unused, _length(example), key=_length), len(unused) - 1))
        yield replace(partner, segment=replace(partner.segment, id=example.segment.id))
        yield example


def _length(example: Example) -> int:
    return len(example.segment.src)


def _crawled(path: Path) -> Iterator[Placed]:
    rows = [row for row in read_rows(path, _TEXTS | {"label": str}) if row["label"] in _CRAWL_QUALITY]
    splits = [split_of(row["doc"], _CRAWL_VALID_SHARE, _CRAWL_TEST_SHARE) for row in rows]
    # Sites share their boilerplate.
    tested = {(row["src"], row["mt"]) for row, split in zip(rows, splits, strict=True) if split == "test"}
    for number, (row, split) in enumerate(zip(rows, splits, strict=True)):
        if split == "test" or not (row["label"] in _ONLY_TESTED or (row["src"], row["mt"]) in tested):
            segment = _segment(row, f"paracrawl/{number}", f"paracrawl-{row['label']}")
            yield split, Example(segment, Labels(quality_100=_CRAWL_QUALITY[row["label"]]))
