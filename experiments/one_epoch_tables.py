"""The tables that compare configs over several seeds, from the runs in experiments/results/one-epoch/."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist, fmean, stdev
from typing import Any

import numpy as np

from joint_qe.research.ablation.results import Result
from joint_qe.research.ablation.table import Outcomes

PAIRS = {"ro-en": "ro-en", "en-de": "en-de-v1"}
BASELINE = "bottleneck"
FUSIONS = {
    "None": ("late-features", "trained"),  # until its refit, this is the same model as no-features
    "Bottleneck": (BASELINE, "trained"),
    "Wide layer": ("wide-layer", "trained"),
    "Late": ("late-features", "refitted"),
    "Bottleneck, refitted": (BASELINE, "refitted"),
}
"""Each row's config, and the form of its figures."""
IDEAS = (BASELINE, "word-features", "hidden-states", "nmt-lora")

_Z = NormalDist().inv_cdf(0.975)


def difference_interval(r1: float, r2: float, r12: float, rows: int) -> tuple[float, float]:
    """The 95% interval of r1 - r2, two estimates' correlations with the same labels (Zou 2007).

    `r12` is the estimates' correlation with each other. A bootstrap would need the labels, which the records lack.
    """
    margin = _Z / math.sqrt(rows - 3)
    (below1, above1), (below2, above2) = (
        (r - math.tanh(math.atanh(r) - margin), math.tanh(math.atanh(r) + margin) - r) for r in (r1, r2)
    )
    shared = ((r12 - r1 * r2 / 2) * (1 - r1**2 - r2**2 - r12**2) + r12**3) / ((1 - r1**2) * (1 - r2**2))

    def reach(first: float, second: float) -> float:
        return math.sqrt(max(first**2 + second**2 - 2 * shared * first * second, 0))

    return r1 - r2 - reach(below1, above2), r1 - r2 + reach(above1, below2)


def gain(ours: Outcomes, baseline: Outcomes) -> str:
    """The gain in Pearson with DA and the ends of its interval, each a mean over the seeds that both have."""
    by_seed = []
    for seed in ours.keys() & baseline.keys():
        r1, r2 = (each[seed]["metrics"]["da"]["pearson"] for each in (ours, baseline))
        estimates = [each[seed]["estimates"] for each in (ours, baseline)]
        by_seed.append((r1 - r2, *difference_interval(r1, r2, np.corrcoef(estimates)[0, 1], len(estimates[0]))))
    return "{:+.3f} ({:+.3f} to {:+.3f})".format(*np.mean(by_seed, 0))


def mean(outcomes: Outcomes, head: str = "da", figure: str = "pearson") -> str:
    values = [outcome["metrics"][head][figure] for outcome in outcomes.values()]
    return f"{fmean(values):.3f}" + (f" ±{stdev(values):.3f}" if len(values) > 1 else "")


def outcomes_of(results: Sequence[Result], data: str, split: str, variant: str, form: str = "trained") -> Outcomes:
    own = [each for each in results if (each["data"], each["variant"]) == (data, variant)]
    return {each["seed"]: outcome for each in own for outcome in each["scores"][split][form].values()}


def fusion_table(results: Sequence[Result]) -> str:
    rows = []
    for pair, data in PAIRS.items():
        baseline = outcomes_of(results, data, "test", BASELINE)
        for name, run in FUSIONS.items():
            dev, test = (outcomes_of(results, data, split, *run) for split in ("valid", "test"))
            rows.append([pair, name, mean(dev), mean(test), gain(test, baseline) if test != baseline else ""])
    return _table(["Pair", "Features", "Dev", "Test", "Test, against the bottleneck"], rows)


def ideas_table(results: Sequence[Result]) -> str:
    rows, baseline = [], outcomes_of(results, PAIRS["en-de"], "test", BASELINE)
    for name in IDEAS:
        test = outcomes_of(results, PAIRS["en-de"], "test", name)
        change = gain(test, baseline) if test != baseline else ""
        rows.append([name, len(test), mean(test), change, mean(test, "hter"), mean(test, "mt_words", "mcc")])
    return _table(["Config", "Seeds", "DA", "Against the bottleneck", "HTER", "MT words"], rows)


def _table(header: list[str], rows: Sequence[Sequence[Any]]) -> str:
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in [header, ["---"] * len(header), *rows])


TABLES: dict[str, Callable[[Sequence[Result]], str]] = {"fusion": fusion_table, "ideas": ideas_table}
