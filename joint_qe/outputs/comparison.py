"""A comparison of systems, as a table, JSON or a page."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from joint_qe.errors import JointQeError, inert
from joint_qe.evaluation.comparison import Comparison, compare
from joint_qe.records import Estimate


def written_comparison(estimates: Sequence[Estimate], format: str | None) -> str:
    if not (comparison := compare(estimates)).records:
        raise JointQeError(
            "there are not two systems with two sources in common; give a -t file, a --column mt=HEADER "
            "or a scored file for each system"
        )
    if format == "html":
        from joint_qe.outputs.report.page import render

        return render(estimates, None, "Comparison of systems")
    return _json(comparison) if format == "json" else _table(comparison)


def _json(comparison: Comparison) -> str:
    records = [asdict(record) for record in comparison.records]
    systems = [record.pop("standing") | record for record in records]
    if not comparison.has_intervals:  # JSON has no infinity
        systems = [system | {"interval": [None, None], "difference_interval": [None, None]} for system in systems]
    whole = {"segments": comparison.segments, "conclusion": comparison.conclusion, "systems": systems}
    return json.dumps(whole, indent=2) + "\n"


def _table(comparison: Comparison) -> str:
    def shown(interval: tuple[float, float]) -> str:
        return "{:.2f} to {:.2f}".format(*interval) if comparison.has_intervals else "-"

    counted = ["wins", "ties", "losses", "blanks", "flags", "major errors"]
    rows = [["system", "mean", "95% interval", "against the best", *counted, "verdict"]]
    for record in comparison.records:
        standing = record.standing
        duel = ["-"] * 3 if record.verdict == "highest" else [record.wins, record.ties, record.losses]
        counts = [
            *duel,
            record.blanks,
            sum(record.flags.values()),
            "-" if record.major_errors is None else record.major_errors,
        ]
        against = "-" if record.verdict == "highest" else shown(standing.difference_interval)
        figures = [f"{standing.mean:.2f}", shown(standing.interval), against, *map(str, counts)]
        rows.append([inert(standing.system), *figures, record.verdict])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    note = f"Wins, ties and losses are against the best system, on {comparison.segments:,} segments."
    return "\n".join([*lines, "", inert(comparison.conclusion), note, ""])
