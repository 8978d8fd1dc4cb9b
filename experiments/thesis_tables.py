"""The tables that set the one-seed runs in experiments/results/ beside the figures of Moura (2021), on the test set."""

from collections.abc import Sequence

from joint_qe.research.ablation.results import Result
from joint_qe.research.ablation.table import Correlation, Line, summarise

BASELINE = "no-features"

THESIS_DA = {
    "en-de": (0.267, 0.523),
    "en-zh": (0.346, 0.494),
    "ro-en": (0.708, 0.891),
    "et-en": (0.690, 0.770),
    "ne-en": (0.604, 0.792),
    "si-en": (0.565, 0.639),
    "ru-en": (None, 0.767),
}
"""Pearson with DA for XLM-R base without features, and for the ensemble of large models."""

THESIS_POST_EDITING = {
    "en-de": {"base": (0.531, 0.432, 0.324), "large": (0.633, 0.465, 0.349)},
    "en-zh": {"base": (0.593, 0.575, 0.287), "large": (0.651, 0.567, 0.287)},
}
"""Its Table 4.3, on the v1.0.0 labels, in the order of `_POST_EDITING`. Only the large model has features."""

_POST_EDITING = {"hter pearson": "HTER", "target mcc": "Target MCC", "src_words mcc": "Source MCC"}


def _lines(results: Sequence[Result], pair: str) -> list[Line]:
    """A line's data is a folder, and then a pair if the folder has several. A -v1 folder has its pair's DA."""
    return [line for line in summarise(results, "test", BASELINE) if line.data.split()[-1].removesuffix("-v1") == pair]


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _interval(correlation: Correlation) -> str:
    return f"{correlation.pearson:.3f} ({correlation.low:.3f} to {correlation.high:.3f})"


def whole_encoder_table(results: Sequence[Result]) -> list[list[str]]:
    rows = [["Config", "Before the refit", "After it", "p"]]
    for line in sorted(_lines(results, "ro-en"), key=lambda line: line.variant != BASELINE):
        trained, refitted = line.correlations["trained"], line.correlations["refitted"]
        p = "" if refitted.p is None else f"{refitted.p:.2g}"
        rows.append([f"`{line.variant}`", _figure(trained.pearson), _interval(refitted), p])
    return rows


def ratings_table(results: Sequence[Result]) -> list[list[str]]:
    """Each pair's config is the best on dev. Figures are refitted, since the thesis's ensemble learns from dev too."""
    on_dev = {(line.data, line.variant): line for line in summarise(results, "valid", BASELINE)}
    rows = [["Pair", "Our config", "Ours", "Moura's base", "His ensemble"]]
    for pair, published in THESIS_DA.items():
        if lines := _lines(results, pair):
            best = max(lines, key=lambda line: on_dev[line.data, line.variant].correlations["refitted"].pearson)
            rows.append([pair, f"`{best.variant}`", _interval(best.correlations["refitted"]), *map(_figure, published)])
    return rows


def post_editing_table(results: Sequence[Result]) -> list[list[str]]:
    rows = [["Pair", "Model", *_POST_EDITING.values()]]
    for pair, published in THESIS_POST_EDITING.items():
        for line in _lines(results, pair):
            rows.append([pair, f"`{line.variant}`", *(_figure(line.others[name]) for name in _POST_EDITING)])
        rows += [[pair, f"Moura's {model}", *map(_figure, figures)] for model, figures in published.items()]
    return rows
