"""Estimates made by hand, for writing a job's file back without a model."""

from dataclasses import replace
from pathlib import Path

from joint_qe.documents.reading import Reading
from joint_qe.documents.registry import FORMATS, format_of, read_examples
from joint_qe.records import Estimate, Finding

CASES = Path(__file__).parent / "cases"


def segments_of(path, **reading):
    return [example.segment for example in read_examples(path, Reading(**reading))]


def estimates_of(path, message_for, **reading):
    """A segment goes to review if `message_for` gives its finding a message."""
    for segment in segments_of(path, **reading):
        estimate = Estimate(id=segment.id, src=segment.src, mt=segment.mt, score=50, quality=50, decision="accept")
        if message := message_for(segment):
            estimate = replace(estimate, decision="review", findings=[Finding("number", message, 0, 0)])
        yield estimate


def annotated(path, message_for=lambda _: "wrong", **reading):
    annotate = FORMATS[format_of(path, "")].annotate
    return annotate(str(path), Reading(**reading), estimates_of(path, message_for, **reading))
