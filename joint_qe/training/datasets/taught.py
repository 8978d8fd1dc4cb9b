"""Rows whose labels take in a teacher model's estimates, so that a smaller model can learn from it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from joint_qe.documents.reading import Reading
from joint_qe.documents.scored import ScoredFile
from joint_qe.errors import JointQeError
from joint_qe.heads import span_heads
from joint_qe.records import Chance, ErrorSpan, Estimate, Example, Word
from joint_qe.text.spans import severities_of_words
from joint_qe.training.datasets.tuning import with_own_spans
from joint_qe.units import Unit

_LEAST_CHANCE = 0.005
"""A word under this is left out, and so is taught as right."""


def taught_rows(examples: Sequence[Example], scored: str, teacher_weight: float) -> Iterator[Example]:
    """`scored` is the teacher's JSONL for these rows. A label that a row lacks is the teacher's alone."""
    units = ScoredFile(scored, Reading()).matched_with(Unit(example.segment) for example in examples)
    for example, unit in zip(examples, units, strict=True):
        if unit.estimate is None or unit.estimate.quality is None or unit.estimate.errors is None:
            raise JointQeError(f"{scored} has no quality and error spans; score the rows with a model such as large")
        yield _taught(example, unit.estimate, teacher_weight)


def _taught(example: Example, estimate: Estimate, weight: float) -> Example:
    assert estimate.quality is not None
    own = example.labels.quality_100
    quality = estimate.quality if own is None else own + weight * (estimate.quality - own)
    chances = {
        head.chances: _chances(getattr(estimate, f"{head.level}_words"), example.labels.of(name), weight)
        for name, head in span_heads().items()
    }
    labels = with_own_spans(example, estimate).labels
    return replace(example, labels=replace(labels, quality_100=round(quality, 2), extra={**labels.extra, **chances}))


def _chances(words: Sequence[Word], errors: Sequence[ErrorSpan] | None, weight: float) -> list[Chance]:
    severities = severities_of_words(errors or (), [(word.start, word.end) for word in words])
    chances = []
    for word, severity in zip(words, severities, strict=True):
        own = float(severity > 0)
        teachers = own if word.p_bad is None else word.p_bad
        chance = teachers if errors is None else own + weight * (teachers - own)
        if chance >= _LEAST_CHANCE:
            chances.append((word.start, word.end, round(chance, 3)))
    return chances
