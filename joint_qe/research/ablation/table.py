"""Finished runs as one line a variant, in Markdown, CSV and a plot."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import numpy as np

from joint_qe.documents.tables.cells import start_table, write_table
from joint_qe.evaluation.correlation import pearson
from joint_qe.evaluation.significance import williams_from_correlations
from joint_qe.files.outputs import writing_file
from joint_qe.outputs.report.plots import intervals
from joint_qe.research.ablation.results import Result

FORMS = ("trained", "refitted")

Outcomes = dict[int, dict[str, Any]]
"""One variant's, by seed."""


@dataclass(frozen=True)
class Correlation:
    """Means over seeds, of Pearson and of the ends of its 95% bootstrap interval. `p` is the seeds' largest."""

    pearson: float
    low: float
    high: float
    deviation: float | None
    p: float | None


@dataclass(frozen=True)
class Line:
    """`correlations` are with `label`, for each of `FORMS`. `others` are the other heads' means, as trained."""

    data: str
    variant: str
    seeds: int
    label: str
    correlations: dict[str, Correlation]
    others: dict[str, float]


def summarise(results: Iterable[Result], split: str, baseline: str) -> list[Line]:
    """A data folder with several language pairs gets a line for each."""
    groups: dict[str, dict[str, dict[str, Outcomes]]] = {}
    for result in results:
        for form, by_lang in result["scores"][split].items():
            for lang, outcome in by_lang.items():
                data = result["data"] if len(by_lang) == 1 else f"{result['data']} {lang}"
                forms = groups.setdefault(data, {}).setdefault(result["variant"], {})
                forms.setdefault(form, {})[result["seed"]] = outcome
    return [
        _line(data, variant, forms, variants.get(baseline, {}))
        for data, variants in groups.items()
        for variant, forms in variants.items()
    ]


def _line(data: str, variant: str, forms: dict[str, Outcomes], baseline: dict[str, Outcomes]) -> Line:
    trained = list(forms["trained"].values())
    label = trained[0]["label"] or ""
    figures = {"hter": "pearson", "target": "mcc", "mt_words": "mcc", "gaps": "mcc", "src_words": "mcc"}
    others = {
        f"{name} {figure}": fmean(outcome["metrics"][name][figure] or 0.0 for outcome in trained)
        for name, figure in figures.items()
        if name != label and name in trained[0]["metrics"]
    }
    correlations = {form: _correlation(forms[form], baseline.get(form, {}), label) for form in FORMS if label}
    return Line(data, variant, len(trained), label, correlations, others)


def _correlation(ours: Outcomes, baseline: Outcomes, label: str) -> Correlation:
    def figure(outcome: dict[str, Any], name: str = "pearson") -> float:
        return outcome["metrics"][label][name] or 0.0  # a constant estimate has none

    tests = []
    for seed, own in ours.items():
        if seed in baseline and baseline[seed]["label"] == label:
            between = float(pearson(np.array(own["estimates"]), np.array(baseline[seed]["estimates"])))
            tests.append(
                williams_from_correlations(figure(own), figure(baseline[seed]), between, len(own["estimates"]))
            )
    mean, low, high = (fmean(figure(outcome, name) for outcome in ours.values()) for name in ("pearson", "low", "high"))
    deviation = stdev(map(figure, ours.values())) if len(ours) > 1 else None
    return Correlation(mean, low, high, deviation, max((p for p in tests if p is not None), default=None))


def _other_columns(lines: Sequence[Line]) -> list[str]:
    return list(dict.fromkeys(name for line in lines for name in line.others))


def markdown(lines: Sequence[Line]) -> str:
    others = _other_columns(lines)
    rows = [["Data", "Config", "Seeds", "Label", "Pearson", "p", "Refitted", "p", *others]]
    rows.append(["---"] * len(rows[0]))
    for line in lines:
        cells = [_as_text(line.data), _as_text(line.variant), str(line.seeds), line.label]
        for correlation in map(line.correlations.get, FORMS):
            cells += (
                [_interval(correlation), "" if correlation.p is None else f"{correlation.p:.2g}"]
                if correlation
                else ["", ""]
            )
        rows.append(cells + [f"{line.others[name]:.3f}" if name in line.others else "" for name in others])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _interval(correlation: Correlation) -> str:
    spread = "" if correlation.deviation is None else f" ±{correlation.deviation:.3f}"
    return f"{correlation.pearson:.3f}{spread} ({correlation.low:.3f} to {correlation.high:.3f})"


def _as_text(name: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(name.split()))


def write_csv(lines: Sequence[Line], path: Path) -> None:
    others, parts = _other_columns(lines), list(Correlation.__annotations__)
    rows = [["data", "config", "seeds", "label", *(f"{form} {part}" for form in FORMS for part in parts), *others]]
    for line in lines:
        figures = [getattr(line.correlations.get(form), part, None) for form in FORMS for part in parts]
        cells: list[Any] = [line.data, line.variant, line.seeds, line.label, *figures, *map(line.others.get, others)]
        rows.append(["" if cell is None else cell for cell in cells])
    with writing_file(path) as stream:
        start_table(stream, str(path), "csv")
        write_table(stream, rows, "csv")


def write_plot(lines: Sequence[Line], path: Path) -> None:
    """An SVG file with a row for each line that has a correlation."""
    shown = [line for line in lines if line.correlations]
    series = {form: [(c.pearson, c.low, c.high) for line in shown for c in [line.correlations[form]]] for form in FORMS}
    with writing_file(path) as stream:
        stream.write(intervals([f"{line.data}: {line.variant}" for line in shown], series, "Pearson, 95% interval"))
