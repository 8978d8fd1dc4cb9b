"""From a span head's verdicts on words to spans of characters."""

from collections.abc import Sequence

from torch import Tensor

from joint_qe.heads import SEVERITIES
from joint_qe.records import ErrorSpan, Span
from joint_qe.text.spans import marked_runs


def error_spans(side: str, text: str, words: Sequence[Span], marks: Sequence[bool], odds: Tensor) -> list[ErrorSpan]:
    """Marked words in a row make one span.

    Args:
        odds: [words, classes] probabilities, of no error and of each severity.
    """
    spans = []
    for run in marked_runs(marks):
        by_severity = odds[run.start : run.stop, 1:]
        minor, major, critical = by_severity.sum(0).tolist()
        # Severities are in order, so the median is taken: major and critical must not split their vote.
        severity = SEVERITIES[(major + critical > minor) + (critical > minor + major)]
        start, end = words[run[0]][0], words[run[-1]][1]
        spans.append(ErrorSpan(start, end, severity, side, text[start:end], min(by_severity.sum(1).max().item(), 1.0)))
    return spans
