"""Which of a source's translations to prefer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from joint_qe.decisions.filtering import FAULTS
from joint_qe.records import Estimate

_TIE = 1e-4
"""Scores differ by as much as this from one batch to another."""


def candidates_in_turn(estimates: Iterable[Estimate], by_id: bool) -> Iterator[list[Estimate]]:
    """Each run of rows with the same id, or else with the same source."""
    group: list[Estimate] = []
    for row in chain(estimates, [None]):
        if group and (row is None or (row.id != group[0].id if by_id else _starts_a_source(row, group))):
            yield group
            group = []
        if row is not None:
            group.append(row)


def _starts_a_source(row: Estimate, group: Sequence[Estimate]) -> bool:
    """Where several systems take turns, the first one's return means that the source is repeated."""
    return row.src != group[0].src or (row.system == group[0].system and row.system != group[-1].system)


def candidates_by_key(estimates: Iterable[Estimate]) -> Iterable[list[Estimate]]:
    """The rows with the same id and source, wherever they stand."""
    groups = defaultdict(list)
    for estimate in estimates:
        groups[estimate.id, estimate.src].append(estimate)
    return groups.values()


def best_of(candidates: Sequence[Estimate]) -> Estimate:
    """A candidate with a fault loses to one without. If several tie, the first wins, and `tied` counts them.

    A rule can be wrong, so a candidate with a finding loses only where another one is accepted.
    """
    if any(estimate.decision == "accept" for estimate in candidates):
        candidates = [estimate for estimate in candidates if not estimate.broken_rules]

    def rank(estimate: Estimate) -> tuple[list[bool], float]:
        return [fault not in estimate.flags for fault in FAULTS], estimate.score

    soundness, score = max(map(rank, candidates))
    best, *others = (row for row in candidates if rank(row) >= (soundness, score - _TIE))
    return replace(best, extra=best.extra | {"tied": 1 + len(others)}) if others else best


def wins_counted(estimates: Iterable[Estimate], wins: Counter[str]) -> Iterator[Estimate]:
    for estimate in estimates:
        if "tied" in estimate.extra:
            wins["tied, where the first was taken"] += 1
        elif estimate.system:
            wins[f"from {estimate.system!r}"] += 1
        yield estimate
