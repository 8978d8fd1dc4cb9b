"""Which rows of a corpus to keep."""

import hashlib
import json
import math
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from joint_qe.errors import JointQeError
from joint_qe.records import Estimate

FAULTS = ("empty", "loop", "copy")
"""Flags that no score makes up for, from the worst."""

Entry = tuple[Estimate, Sequence[str]]
"""A row's estimate, and its text for each output file."""


@dataclass(frozen=True)
class Criteria:
    """Give one of the first three. An empty row is never kept, and a copy only on request or if it is accepted."""

    min_score: float | None = None
    best_share: float | None = None
    accepted: bool = False
    keep_copies: bool = False
    drop_duplicates: bool = False
    drop_findings: bool = False

    def __post_init__(self) -> None:
        if self.best_share is not None and not 0 < self.best_share <= 1:
            raise JointQeError(f"--best-share is {self.best_share:g}; give a share from 0 to 1, such as 0.7")
        if self.min_score is not None and math.isnan(self.min_score):
            raise JointQeError("--min-score is nan; give a number")

    def fault(self, estimate: Estimate) -> str | None:
        is_cleared = self.accepted and estimate.findings is not None  # the rules tell a name from untranslated text
        keeps_copy = self.keep_copies or is_cleared
        faults = (flag for flag in (*FAULTS, "duplicate") if flag != "copy" or not keeps_copy)
        # A good translation into another language scores high, so only its rule can reject it.
        rules = [rule for rule in estimate.broken_rules if self.drop_findings or self.accepted or rule == "language"]
        return next(iter([*(flag for flag in faults if flag in estimate.flags), *rules]), None)


def judge(entries: Iterable[Entry], criteria: Criteria) -> Iterator[tuple[Estimate, Sequence[str], str | None]]:
    """Each entry, in order, with the reason to reject it or None."""
    entries = _flagging_duplicates(entries) if criteria.drop_duplicates else entries
    if criteria.best_share is not None:
        yield from _best_share(entries, criteria, criteria.best_share)
        return
    for estimate, lines in entries:
        if criteria.accepted:
            reason = None if estimate.decision == "accept" else next(iter(estimate.flags), "review")
        else:
            reason = "low_score" if criteria.min_score is not None and estimate.score < criteria.min_score else None
        yield estimate, lines, criteria.fault(estimate) or reason


def _flagging_duplicates(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Pairs are the same if only their spacing differs. Only a digest of each is kept."""
    seen: set[bytes] = set()
    for estimate, lines in entries:
        pair = "\n".join(" ".join(text.split()) for text in (estimate.src, estimate.mt))
        digest = hashlib.blake2b(pair.encode(), digest_size=12).digest()
        yield replace(estimate, flags=[*estimate.flags, "duplicate"]) if digest in seen else estimate, lines
        seen.add(digest)


def _best_share(
    entries: Iterable[Entry], criteria: Criteria, share: float
) -> Iterator[tuple[Estimate, Sequence[str], str | None]]:
    """The rows wait on disk until the last score is in. Among equal scores, the first rows are kept."""
    import numpy as np

    scores = array("d")
    with tempfile.TemporaryFile("w+", encoding="ascii") as waiting:
        for estimate, lines in entries:
            scores.append(-math.inf if criteria.fault(estimate) else estimate.score)
            row = replace(estimate, mt_words=[], src_words=[], gaps=[]).to_dict()
            waiting.write(json.dumps([row, lines]) + "\n")
        is_kept = np.zeros(len(scores), bool)
        is_kept[np.argsort(-np.array(scores), kind="stable")[: round(share * len(scores))]] = True
        waiting.seek(0)
        for line, keep in zip(waiting, is_kept, strict=True):
            row, lines = json.loads(line)
            estimate = Estimate.from_dict(row)
            yield estimate, lines, criteria.fault(estimate) or (None if keep else "low_score")
