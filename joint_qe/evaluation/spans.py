"""Error spans against labelled ones, by the character F1 of WMT23's span task (Blain et al. 2023)."""

from collections.abc import Iterable, Sequence

from joint_qe.records import ErrorSpan


def span_metrics(rows: Iterable[tuple[Sequence[ErrorSpan], Sequence[ErrorSpan]]]) -> dict[str, float | None]:
    """From each row's predicted and labelled spans. A character with the wrong severity earns half."""
    credit, predicted, labelled, count = 0.0, 0, 0, 0
    for ours, theirs in (map(_severities, row) for row in rows):
        credit += sum(1.0 if ours[place] & theirs[place] else 0.5 for place in ours.keys() & theirs.keys())
        predicted, labelled, count = predicted + len(ours), labelled + len(theirs), count + 1
    return {
        "f1": 2 * credit / (predicted + labelled) if predicted + labelled else None,
        "precision": credit / predicted if predicted else None,
        "recall": credit / labelled if labelled else None,
        "n": count,
    }


def _severities(spans: Sequence[ErrorSpan]) -> dict[int, set[bool]]:
    """For each marked character, whether each of its errors is minor. Critical counts as major.

    A span of no width counts as the character after it.
    """
    marked: dict[int, set[bool]] = {}
    for span in spans:
        for place in range(span.start, max(span.end, span.start + 1)):
            marked.setdefault(place, set()).add(span.severity == "minor")
    return marked
