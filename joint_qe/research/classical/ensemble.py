"""A Lasso over several models' estimates (Moura 2021), as a predictor and a model folder."""

import hashlib
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from joint_qe.evaluation.correlation import pearson
from joint_qe.model.decoder import rescored
from joint_qe.model.predictor import Footprint, Predictor
from joint_qe.records import Estimate
from joint_qe.store.folders import read_manifest, read_weights, write_manifest
from joint_qe.store.manifest import Manifest, ScoringDefaults
from joint_qe.text.batching import Row

_FOLDS = 10


class EnsembleManifest(Manifest):
    kind: str = "ensemble"
    members: int


@dataclass(frozen=True)
class Blend:
    """One label's Lasso. The correlations are of out-of-fold predictions, on the same folds for all."""

    weights: np.ndarray
    intercept: float
    pearson: float
    members_pearson: list[float]


def opinion(estimate: Estimate, label: str) -> float:
    """A member's estimate of a label, or else what it has, turned to rise with that label."""
    if (own := getattr(estimate, label)) is not None:
        return own
    quality = estimate.da if estimate.da is not None else estimate.score if estimate.hter is None else -estimate.hter
    return quality if label == "da" else -quality


def fit_blend(opinions: np.ndarray, labels: np.ndarray) -> Blend:
    """`opinions` is [rows, members]. The best member stands alone if the others only add noise to it."""
    from sklearn.linear_model import LassoCV
    from sklearn.model_selection import KFold, cross_val_predict

    folds = KFold(_FOLDS, shuffle=True, random_state=0)
    # Members may estimate on different scales, and the penalty must treat them alike.
    scales = np.where(np.ptp(opinions, axis=0) > 0, opinions.std(0), 1.0)
    # With a precomputed Gram matrix, scikit-learn would spend most of its time checking that matrix.
    lasso, scaled = LassoCV(cv=folds, max_iter=10_000, precompute=False), opinions / scales

    def held_out(columns: np.ndarray) -> float:
        return float(pearson(cross_val_predict(lasso, columns, labels, cv=folds), labels))

    alone = [held_out(column[:, None]) for column in scaled.T]
    kept, correlation = list(range(len(alone))), held_out(scaled)
    if max(alone) > correlation:
        kept, correlation = [alone.index(max(alone))], max(alone)
    weights = np.zeros(len(alone))
    weights[kept] = lasso.fit(scaled[:, kept], labels).coef_
    return Blend(weights / scales, float(lasso.intercept_), correlation, alone)


class EnsemblePredictor:
    """`weights` has a value for each member and then the intercept, by label. Features are the members', numbered."""

    def __init__(self, members: Sequence[Predictor], weights: Mapping[str, np.ndarray], weights_hash: str) -> None:
        self._members, self._weights = members, weights
        self.columns = [f"{n}.{column}" for n, member in enumerate(members, 1) for column in member.columns]
        self.footprint = Footprint(*map(sum, zip(*(member.footprint for member in members), strict=True)))
        self.defaults = ScoringDefaults()  # each member keeps its own precision
        self.batch_subwords: int | None = None
        self.settings: dict[str, object] = {}
        for name in dict.fromkeys(name for member in members for name in member.settings):
            values = dict.fromkeys(str(value) for m in members if (value := m.settings.get(name)) is not None)
            self.settings[name] = ",".join(values) if values and (name != "lang" or len(values) == 1) else None
        self.settings["weights"] = hashlib.sha256(f"{weights_hash} {self.settings['weights']}".encode()).hexdigest()[
            :12
        ]

    def length(self, row: Row) -> int:
        return self._members[0].length(row)

    def __call__(self, rows: Sequence[Row]) -> list[Estimate]:
        by_row = zip(*(member(rows) for member in self._members), strict=True)
        return [self._blend(row, estimates) for row, estimates in zip(rows, by_row, strict=True)]

    def _blend(self, row: Row, estimates: Sequence[Estimate]) -> Estimate:
        """Words and gaps come from the first member that tags them."""
        tagged = (estimate for estimate in estimates if _has_tags(estimate))
        merged = replace(
            next(tagged, estimates[0]),
            flags=sorted({flag for estimate in estimates for flag in estimate.flags}),
            features={
                f"{n}.{name}": v for n, estimate in enumerate(estimates, 1) for name, v in estimate.features.items()
            },
        )
        values = {
            label: float(weights @ [*(opinion(estimate, label) for estimate in estimates), 1])
            for label, weights in self._weights.items()
        }
        return rescored(merged, row, values)


def _has_tags(estimate: Estimate) -> bool:
    return any(word.tag for word in (*estimate.mt_words, *estimate.src_words)) or any(gap.tag for gap in estimate.gaps)


def save_ensemble(folder: Path, members: Sequence[Path], blends: Mapping[str, Blend]) -> None:
    for number, member in enumerate(members, 1):
        shutil.copytree(member, folder / "members" / str(number))
    weights = {label: torch.from_numpy(np.append(blend.weights, blend.intercept)) for label, blend in blends.items()}
    write_manifest(folder, EnsembleManifest(members=len(members)), weights)


def member_folders(folder: Path) -> list[Path]:
    return [folder / "members" / str(number + 1) for number in range(read_manifest(folder, EnsembleManifest).members)]


def load_ensemble(folder: Path, load_member: Callable[[Path], Predictor]) -> EnsemblePredictor:
    manifest = read_manifest(folder, EnsembleManifest)
    by_label = {label: weights.numpy() for label, weights in read_weights(folder, manifest).items()}
    members = [load_member(member) for member in member_folders(folder)]
    return EnsemblePredictor(members, by_label, manifest.weights_hash)
