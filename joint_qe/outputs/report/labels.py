"""The labels that a report shows beside its estimates."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from joint_qe.errors import JointQeError
from joint_qe.records import Estimate, Example, Labels


def labels_by_text(estimates: Sequence[Estimate], gold: Iterable[Example], name: str) -> list[Labels]:
    """A pair that occurs several times takes its labels in turn."""
    by_text: dict[tuple[str, str], list[Labels]] = defaultdict(list)
    for example in gold:
        by_text[example.segment.src, example.segment.mt].append(example.labels)
    labels = []
    for estimate in estimates:
        waiting = by_text.get((estimate.src, estimate.mt), [Labels()])
        labels.append(waiting.pop(0) if len(waiting) > 1 else waiting[0])
    if all(replace(known, pe=None) == Labels() for known in labels):
        raise JointQeError(f"{name} labels none of the scored rows; check its columns, and score that file itself")
    return labels
