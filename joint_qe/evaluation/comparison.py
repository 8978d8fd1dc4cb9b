"""Which of several systems is best, on the sources that all of them translated."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from joint_qe.errors import JointQeError
from joint_qe.evaluation.blanks import blank_score, is_floored
from joint_qe.evaluation.significance import TIE, Standing, compare_systems
from joint_qe.records import Estimate


@dataclass(frozen=True)
class Record:
    """One system's rows. `wins`, `ties` and `losses` count segments against the best system.

    `major_errors` counts major and critical spans, and is None for a scorer that marks none.
    """

    standing: Standing
    verdict: str
    wins: int
    ties: int
    losses: int
    blanks: int
    flags: dict[str, int]
    major_errors: int | None


@dataclass(frozen=True)
class Comparison:
    """Best first. It has no records if the systems share under two sources."""

    records: list[Record]
    segments: int

    @property
    def has_intervals(self) -> bool:
        """False if the sources are so few that no lead, however large, could be told from chance."""
        return math.isfinite(self.records[0].standing.interval[0])

    @property
    def conclusion(self) -> str:
        best, *others = self.records
        if close := [record.standing.system for record in others if not record.standing.is_behind]:
            doubt = f"{best.standing.system} has the highest mean, but its lead over {', '.join(close)} may be chance."
            return doubt if self.has_intervals else f"{doubt} There are too few different sources to tell."
        return f"{best.standing.system} is the best, and the difference is real (95% confidence)."


def counting_blanks(estimates: Sequence[Estimate]) -> list[Estimate]:
    real = [estimate.score for estimate in estimates if not is_floored(estimate)] or [0.0]
    blank = blank_score(min(real), max(real))
    return [replace(e, score=max(blank, e.score)) if is_floored(e) else e for e in estimates]


def compare(estimates: Sequence[Estimate]) -> Comparison:
    by_system: dict[str, dict[tuple[str, int], Estimate]] = defaultdict(dict)
    seen: Counter[tuple[str | None, str]] = Counter()
    for estimate in counting_blanks(estimates):
        seen[estimate.system, estimate.src] += 1
        by_system[estimate.system or ""][estimate.src, seen[estimate.system, estimate.src]] = estimate
    shared = sorted(set.intersection(*map(set, by_system.values()))) if len(by_system) > 1 else []
    if len(shared) < 2:
        return Comparison([], len(shared))
    rows = {system: [own[key] for key in shared] for system, own in by_system.items()}
    scores = {system: [row.score for row in own] for system, own in rows.items()}
    standings = compare_systems(scores, [source for source, _ in shared])
    best = rows[standings[0].system]
    return Comparison([_record(standing, rows[standing.system], best) for standing in standings], len(shared))


def _record(standing: Standing, rows: Sequence[Estimate], best: Sequence[Estimate]) -> Record:
    leads = [ours.score - theirs.score for ours, theirs in zip(rows, best, strict=True)]
    wins, losses = sum(lead > TIE for lead in leads), sum(lead < -TIE for lead in leads)
    return Record(
        standing,
        "highest" if rows is best else "worse" if standing.is_behind else "too close to call",
        wins,
        len(rows) - wins - losses,
        losses,
        blanks=sum("empty" in row.flags and bool(row.src.strip()) for row in rows),
        flags=dict(Counter(flag for row in rows for flag in row.flags if flag != "empty")),
        major_errors=None if rows[0].errors is None else sum(_major_errors(rows)),
    )


def _major_errors(rows: Iterable[Estimate]) -> Iterable[bool]:
    return (error.severity != "minor" for row in rows for error in row.errors or ())


def check_signatures(estimates: Iterable[Estimate]) -> str | None:
    """Refuses rows whose scores are on different scales. For a difference that only moves them, it gives a warning."""
    signatures = dict.fromkeys(estimate.signature for estimate in estimates if estimate.signature)
    parts = [dict(part.partition(":")[::2] for part in signature.split("|")) for signature in signatures]
    values = {name: dict.fromkeys(own.get(name, "none") for own in parts) for each in parts for name in each}
    differing = {name: own for name, own in values.items() if len(own) > 1 and name != "lang"}
    if not differing:
        return None
    differences = [f"{name} ({' and '.join(own)})" for name, own in differing.items()]
    message = f"These rows come from scorers that differ in {', '.join(differences)}; score them all with one."
    if differing.keys() - {"joint-qe", "precision"}:
        raise JointQeError(message)
    return message
