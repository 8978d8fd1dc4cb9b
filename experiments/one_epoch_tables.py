"""The tables that compare configs over several seeds, from the runs in experiments/results/one-epoch/.

A refit learns from the dev rows, so a refitted figure on dev is cross-validated.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev

import numpy as np

from joint_qe.research.ablation.results import Result
from joint_qe.research.ablation.table import Outcomes

PAIRS = {"ro-en": "ro-en", "en-de": "en-de-v1"}
BASELINE = "bottleneck"
NO_FEATURES = "late-features"
"""Until its refit, this is the same model as no-features."""
FUSIONS = {
    "Wide layer": ("wide-layer", "trained"),
    "Late": ("late-features", "refitted"),
    "Bottleneck, refitted": (BASELINE, "refitted"),
}
"""Each row's config, and the form of its figures."""
EVIDENCE = (BASELINE, "word-features", "hidden-states", "nmt-lora")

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


def features_table(results: Sequence[Result]) -> list[list[str]]:
    rows = [["Pair", "Without features", "With them", "Gain"]]
    for pair, data in PAIRS.items():
        without, with_them = (outcomes_of(results, data, "test", name) for name in (NO_FEATURES, BASELINE))
        rows.append([pair, mean(without), mean(with_them), gain(with_them, without)])
    return rows


def fusion_table(results: Sequence[Result]) -> list[list[str]]:
    columns = {pair: (data, "test") for pair, data in PAIRS.items()} | {"en-de, dev": (PAIRS["en-de"], "valid")}
    rows = [["Gain over the bottleneck", *columns]]
    for name, (variant, form) in FUSIONS.items():
        both = (
            (outcomes_of(results, data, split, variant, form), outcomes_of(results, data, split, BASELINE))
            for data, split in columns.values()
        )
        rows.append([name, *(gain(ours, baseline) for ours, baseline in both)])
    return rows


def evidence_table(results: Sequence[Result]) -> list[list[str]]:
    rows = [["Config", "Seeds", "Gain over the bottleneck", "MCC of MT words"]]
    baseline = outcomes_of(results, PAIRS["en-de"], "test", BASELINE)
    for name in EVIDENCE:
        test = outcomes_of(results, PAIRS["en-de"], "test", name)
        change = gain(test, baseline) if name != BASELINE else ""
        rows.append([f"`{name}`", str(len(test)), change, mean(test, "mt_words", "mcc")])
    return rows
