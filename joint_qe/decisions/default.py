"""Accept or review, for a model whose scores run from 0 to 100. Unlike a calibration, it carries no guarantee."""

from collections.abc import Collection, Sequence

from joint_qe.records import ErrorSpan

ACCEPT_FROM = 80.0
"""docs/models.md has the figures behind it."""


def default_decision(quality: float, errors: Sequence[ErrorSpan], flags: Collection[str]) -> str:
    """A copy of the source is left to the score, since names and codes are rightly copied."""
    is_doubtful = any(e.severity != "minor" and e.is_likely for e in errors) or any(flag != "copy" for flag in flags)
    return "review" if is_doubtful or quality < ACCEPT_FROM else "accept"
