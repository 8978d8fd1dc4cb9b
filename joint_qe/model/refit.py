"""A correction of the sentence heads, fitted on rows that the encoder did not train on.

XLM-R comes to fit its training rows, and there the features add little. On new rows they add more.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from joint_qe.model.decoder import rescored
from joint_qe.model.predictor import Predictor
from joint_qe.records import SENTENCE_HEADS, Estimate, Example, labelled_rows
from joint_qe.text.batching import Batch, Row

FEWEST_ROWS = 20

_OUTPUT_KNOTS = (0.01, 0.1, 0.3, 0.5, 0.7, 0.99)
_FEATURE_KNOTS = (0.01, 0.5, 0.99)
_PENALTIES = np.logspace(-1, 4, 11)
_FOLDS = 10


@dataclass(frozen=True)
class Refit:
    """Adds a piecewise-linear curve of the head's output, and one of each feature. A curve is flat past its ends."""

    head: str
    knots: dict[str, list[float]]
    values: dict[str, list[float]]
    intercept: float

    @classmethod
    def fit(cls, head: str, estimates: Sequence[Estimate], labels: np.ndarray) -> "Refit":
        """Ridge on what the head got wrong, so that with few rows it changes little."""
        from sklearn.linear_model import RidgeCV

        columns = _columns(head, estimates)
        knots = {
            name: np.unique(np.quantile(column, _OUTPUT_KNOTS if name == head else _FEATURE_KNOTS))
            for name, column in columns.items()
        }
        # Each ramp rises from 0 to 1 between two knots, so the penalty is on slopes.
        ramps = {name: np.triu(np.ones((len(own), len(own)))) for name, own in knots.items()}
        basis = [np.interp(columns[name], knots[name], ramp) for name in knots for ramp in ramps[name]]
        ridge = RidgeCV(_PENALTIES).fit(np.column_stack(basis), labels - columns[head])
        rises = np.split(ridge.coef_, np.cumsum([len(own) for own in knots.values()]))
        values = {name: own.cumsum().tolist() for name, own in zip(knots, rises, strict=False)}
        return cls(head, {name: own.tolist() for name, own in knots.items()}, values, float(ridge.intercept_))

    def __call__(self, estimates: Sequence[Estimate]) -> np.ndarray:
        columns = _columns(self.head, estimates)
        curves = [np.interp(columns[name], knots, self.values[name]) for name, knots in self.knots.items()]
        return columns[self.head] + self.intercept + np.sum(curves, 0)


def _columns(head: str, estimates: Sequence[Estimate]) -> dict[str, np.ndarray]:
    rows = [{head: getattr(each, head), **each.features} for each in estimates]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def usable_rows(estimates: Sequence[Estimate], examples: Sequence[Example]) -> dict[str, list[int]]:
    """The labelled rows, for each head that the model has and that has enough of them."""
    labelled = labelled_rows(examples, FEWEST_ROWS)
    return {head: rows for head, rows in labelled.items() if getattr(estimates[0], head) is not None}


def fit_refits(estimates: Sequence[Estimate], examples: Sequence[Example]) -> list[Refit]:
    return [
        Refit.fit(head, [estimates[row] for row in rows], np.array([examples[row].labels.of(head) for row in rows]))
        for head, rows in usable_rows(estimates, examples).items()
    ]


def apply_refits(refits: Sequence[Refit], estimates: Sequence[Estimate], rows: Batch) -> list[Estimate]:
    if not refits:
        return list(estimates)
    corrected = {refit.head: refit(estimates).tolist() for refit in refits}
    return [
        rescored(each, row, _sentence_scores(each) | {head: values[index] for head, values in corrected.items()})
        for index, (each, row) in enumerate(zip(estimates, rows, strict=True))
    ]


def _sentence_scores(estimate: Estimate) -> dict[str, float]:
    return {head: value for head in SENTENCE_HEADS if (value := getattr(estimate, head)) is not None}


def cross_refitted(estimates: Sequence[Estimate], examples: Sequence[Example]) -> list[Estimate]:
    """Each row as a refit on the other folds corrects it, which does not flatter the rows that a refit learns from."""
    folds = np.random.default_rng(0).permutation(len(estimates)) % _FOLDS
    results = list(estimates)
    for fold in np.unique(folds):
        own, others = np.flatnonzero(folds == fold).tolist(), np.flatnonzero(folds != fold).tolist()
        refits = fit_refits([estimates[row] for row in others], [examples[row] for row in others])
        rows = [Row.of(examples[row].segment) for row in own]
        for row, estimate in zip(own, apply_refits(refits, [estimates[row] for row in own], rows), strict=True):
            results[row] = estimate
    return results


class RefittedPredictor:
    def __init__(self, joint: Predictor, saved: Sequence[Mapping[str, Any]], digest: str) -> None:
        self._joint, self._refits = joint, [Refit(**each) for each in saved]
        self.columns, self.footprint, self.settings = joint.columns, joint.footprint, joint.settings | {"refit": digest}

    def length(self, row: Row) -> int:
        return self._joint.length(row)

    def __call__(self, batch: Batch) -> list[Estimate]:
        return apply_refits(self._refits, self._joint(batch), batch)
