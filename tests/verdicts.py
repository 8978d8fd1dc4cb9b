"""Estimates made by hand, for writing a job's file back without a model."""

import io
from dataclasses import replace
from pathlib import Path

from joint_qe.documents.opening import document_of
from joint_qe.documents.reading import Reading
from joint_qe.records import Estimate, Finding
from joint_qe.units import Verdict

CASES = Path(__file__).parent / "cases"


def segments_of(path, **reading):
    return [unit.segment for unit in document_of(path, Reading(**reading)).units()]


def verdicts_of(document, message_for):
    """A segment goes to review if `message_for` gives its finding a message."""
    for unit in document.units():
        segment = unit.segment
        estimate = Estimate(id=segment.id, src=segment.src, mt=segment.mt, score=50, quality=50, decision="accept")
        if message := message_for(segment):
            estimate = replace(estimate, decision="review", findings=[Finding("number", message, 0, 0)])
        yield Verdict(unit, estimate)


def copy_of(document, verdicts, reopens=False):
    stream = io.TextIOWrapper(content := io.BytesIO(), "utf-8", "surrogateescape", newline="", write_through=True)
    document.write_copy(stream, verdicts, reopens)
    return content.getvalue()


def annotated(path, message_for=lambda _: "wrong", reopens=False, **reading):
    document = document_of(path, Reading(**reading))
    return copy_of(document, verdicts_of(document, message_for), reopens)
