"""The wording of a verdict inside a user's file."""

from joint_qe.records import Estimate

AUTHOR = "joint-qe"


def is_doubtful(estimate: Estimate | None) -> bool:
    return estimate is not None and estimate.decision == "review"


def gets_note(estimate: Estimate) -> bool:
    """A linguist should see only what needs a look. A scorer that decides nothing gives every score."""
    return estimate.decision != "accept" or bool(estimate.findings)


def remarks(estimate: Estimate) -> str:
    """All that speaks against the translation. The reason for a review is among them."""
    items = [*(estimate.findings or ()), *(error for error in estimate.errors or () if error.is_likely)]
    rules = {finding.rule for finding in estimate.findings or ()}
    if "untranslated" in rules:  # its flag and its errors would only say so again
        items, rules = [*(estimate.findings or ())], rules | {"empty", "copy"}
    flags = [flag for flag in estimate.flags if flag not in rules]
    kind, _, why = (estimate.reason or "").partition(": ")
    low_score = [why] if kind == "score" and is_doubtful(estimate) else []
    return " ".join("; ".join([*low_score, *flags, *(item.describe() for item in items)]).split())


def score_text(estimate: Estimate) -> str:
    return f"{estimate.score:.3f}" if estimate.quality is None else f"{estimate.score:.0f}"


def note(estimate: Estimate) -> str:
    """One line, such as `review, score 61: number: 13 differs from the source's 31`."""
    verdict = ", ".join(filter(None, [estimate.decision, f"score {score_text(estimate)}"]))
    return ": ".join(filter(None, [verdict, remarks(estimate)]))
