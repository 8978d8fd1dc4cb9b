"""A team's own ratings or post-edits, as rows that a shipped model can go on learning from."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from joint_qe.errors import JointQeError
from joint_qe.records import Estimate, Example
from joint_qe.training.datasets.post_edits import MOST_WORDS, PostEdit
from joint_qe.training.datasets.scale import on_common_scale

FEWEST_ROWS = 50
_VALID_SHARE, _FEWEST_VALID_ROWS = 0.1, 20


def tuning_rows(examples: Sequence[Example], pretokenized: bool) -> list[Example]:
    """The labelled rows on the shipped models' scale. A post-edit gives HTER and tags where a row has none."""
    by_pair: dict[str | None, list[Example]] = defaultdict(list)
    for example in examples:
        by_pair[example.segment.lang].append(_with_edits(example, pretokenized))
    rows = [row for own in by_pair.values() for row in on_common_scale(own) if row.labels.quality_100 is not None]
    if len(rows) < FEWEST_ROWS:
        raise JointQeError(
            f"{len(rows):,} rows have a label, and fine-tuning needs {FEWEST_ROWS}; give da, hter, quality_100, "
            "error_spans or pe, or name your column, as in --column da=Rating"
        )
    if len({row.labels.quality_100 for row in rows}) == 1:
        raise JointQeError("every row has the same label, which teaches nothing; give good and bad translations")
    return rows


def _with_edits(example: Example, pretokenized: bool) -> Example:
    if not example.labels.pe or example.labels.mt_tags is not None:
        return example
    row = PostEdit.of(example, pretokenized)
    if max(len(row.mt), len(row.pe)) > MOST_WORDS:
        raise JointQeError(f"a post-edit has over {MOST_WORDS:,} words; split it into sentences")
    edited = row.labelled([], "mt")
    hter = edited.labels.hter if example.labels.hter is None else example.labels.hter
    return replace(edited, labels=replace(edited.labels, hter=hter))


def with_own_spans(example: Example, estimate: Estimate) -> Example:
    """Spans that a row lacks are model-labelled, or the model would forget how to mark them."""
    if estimate.errors is None:
        return example
    labels = example.labels
    own = {side: [error for error in estimate.errors if error.side == side] for side in ("mt", "src")}
    errors = own["mt"] if labels.error_spans is None else labels.error_spans
    omissions = own["src"] if labels.omission_spans is None else labels.omission_spans
    return replace(example, labels=replace(labels, error_spans=errors, omission_spans=omissions))


def held_out_rows(examples: Sequence[Example]) -> set[int]:
    """A tenth of the rows. Translations of one source stay together."""
    by_source: dict[str, list[int]] = defaultdict(list)
    for row, example in enumerate(examples):
        by_source[example.segment.src].append(row)
    held_out: set[int] = set()
    for rows in random.Random(0).sample(list(by_source.values()), len(by_source)):
        if len(held_out) < max(_VALID_SHARE * len(examples), _FEWEST_VALID_ROWS):
            held_out.update(rows)
    if len(held_out) > len(examples) / 2:
        raise JointQeError(f"the rows have {len(by_source):,} sources, too few to hold some out; give more sources")
    return held_out
