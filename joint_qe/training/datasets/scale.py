"""One scale from 0 to 100 for every kind of label, so that a model can learn from all of them together."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean, linear_regression, pstdev

from joint_qe.heads import span_heads
from joint_qe.records import ErrorSpan, Example, Labels
from joint_qe.text.spans import marked_runs

FLAWLESS = 95.0
"""A translation in which nobody found an error. Raters miss some, and a model needs room above its labels."""
PENALTIES = {"minor": 1.0, "major": 5.0, "critical": 10.0}

_PENALTY_SCALE = 15.0
_UNEDITED = 90.0
_FEWEST_UNEDITED = 30
_PENALTY_OF_A_REWRITE = 25.0
_MINOR_EDITS_FROM = 70.0
_CHANCES = [head.chances for head in span_heads().values()]
_Z_MEAN, _Z_DEVIATION = 70.0, 15.0


def quality_of_penalty(penalty: float) -> float:
    """One minor error gives 89, one major error 68, and one critical error 49. MQM's long tail is drawn in."""
    return FLAWLESS * math.exp(-penalty / _PENALTY_SCALE)


def penalty_of(errors: Iterable[ErrorSpan]) -> float:
    return sum(PENALTIES[error.severity] for error in errors)


def severity_of_edits(quality: float | None) -> str:
    """Post-edits carry no severity, so the sentence's own quality decides it."""
    return "minor" if quality is None or quality >= _MINOR_EDITS_FROM else "major"


def on_common_scale(examples: Sequence[Example]) -> list[Example]:
    """One language pair's labelled rows, with `quality_100` and error spans in place of their own labels."""
    converted = []
    for example, assessed in zip(examples, _assessments([example.labels for example in examples]), strict=True):
        quality = _quality(example.labels, assessed)
        errors = example.labels.error_spans
        if errors is None and example.labels.mt_tags is not None:
            errors = _edited_spans(example, quality)
        chances = {key: value for key, value in example.labels.extra.items() if key in _CHANCES}
        omissions = example.labels.omission_spans
        labels = Labels(quality_100=quality, error_spans=errors, omission_spans=omissions, extra=chances)
        if labels != Labels():
            # Without the labellers' own words, the text is split as it will be in scoring.
            converted.append(Example(replace(example.segment, src_spans=None, mt_spans=None), labels))
    return converted


def _assessments(rows: Sequence[Labels]) -> list[float | None]:
    """Each row's DA from 0 to 100. A z-score is preferred, since it has each rater's own severity taken out."""
    z_scores = [row.da for row in rows if row.da is not None]
    both = [(row.da, row.da_raw) for row in rows if row.da is not None and row.da_raw is not None]
    if len({z for z, _ in both}) > 1:
        slope, intercept = linear_regression(*zip(*both, strict=True))
    elif z_scores and min(z_scores) >= 0 and 10 < max(z_scores) <= 100:
        slope, intercept = 1.0, 0.0
    else:
        slope = _Z_DEVIATION / (pstdev(z_scores or [0]) or 1)
        intercept = _Z_MEAN - slope * fmean(z_scores or [0])
    values = [row.da_raw if row.da is None else intercept + slope * row.da for row in rows]
    # Some pairs' raters are harsher than others'. Translations that needed no edit should score alike in all.
    unedited = [value for value, row in zip(values, rows, strict=True) if value and row.hter == 0]
    factor = _UNEDITED / fmean(unedited) if len(unedited) >= _FEWEST_UNEDITED else 1.0
    return [None if value is None else value * factor for value in values]


def _quality(labels: Labels, assessed: float | None) -> float | None:
    if labels.quality_100 is not None:
        quality = labels.quality_100
    elif assessed is not None:
        quality = assessed
    elif labels.error_spans is not None:
        quality = quality_of_penalty(penalty_of([*labels.error_spans, *(labels.omission_spans or ())]))
    elif labels.hter is not None:
        quality = quality_of_penalty(_PENALTY_OF_A_REWRITE * labels.hter)
    else:
        return None
    return round(min(max(quality, 0.0), 100.0), 2)


def _edited_spans(example: Example, quality: float | None) -> list[ErrorSpan]:
    words = example.segment.mt_spans or ()
    severity = severity_of_edits(quality)
    runs = marked_runs(example.labels.mt_tags or ())
    return [ErrorSpan(words[run[0]][0], words[run[-1]][1], severity) for run in runs]
