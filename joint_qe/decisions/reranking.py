"""Which of a source's translations to prefer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from joint_qe.records import Estimate


def best_candidates(estimates: Iterable[Estimate], by_id: bool) -> Iterator[Estimate]:
    """One for each run of rows with the same id, or else with the same source.

    An empty candidate loses to any other, and a copy of the source to any translation. Ties go to the first.
    """
    group: list[Estimate] = []
    for row in chain(estimates, [None]):
        if group and (row is None or (row.id != group[0].id if by_id else _starts_a_source(row, group))):
            yield max(group, key=lambda e: ("empty" not in e.flags, "copy" not in e.flags, e.score))
            group = []
        if row is not None:
            group.append(row)


def _starts_a_source(row: Estimate, group: Sequence[Estimate]) -> bool:
    """Where several systems take turns, the first one's return means that the source is repeated."""
    return row.src != group[0].src or (row.system == group[0].system and row.system != group[-1].system)
