"""What a blank translation counts for in a mean."""

from joint_qe.records import Estimate


def is_floored(estimate: Estimate) -> bool:
    """A floor only ranks a blank last, and is on no scale. From 0 to 100, a blank's 0 is a real score."""
    return "empty" in estimate.flags and estimate.score < 0 and bool(estimate.src.strip())


def blank_score(lowest: float, highest: float) -> float:
    """So far under the real scores that no lead on another segment makes up for one blank."""
    return lowest - 1.1 * ((highest - lowest) or 1)
