"""A forest as a predictor, and its model folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from joint_qe.model.decoder import rescored
from joint_qe.model.joint import UntrainedModel
from joint_qe.model.predictor import Loading, NeuralPredictor
from joint_qe.model.saved_views import restore_views, save_views
from joint_qe.records import Estimate
from joint_qe.research.classical.quest import under
from joint_qe.research.classical.text_features import TextFeatures
from joint_qe.research.classical.trees import Trees
from joint_qe.store.folders import read_manifest, read_weights, reporting_damage, write_manifest
from joint_qe.store.manifest import ViewsManifest
from joint_qe.store.weights import load_weights
from joint_qe.text.batching import Row


class ForestManifest(ViewsManifest):
    kind: str = "forest"
    label: str
    forest_settings: dict[str, Any]
    importances: dict[str, float]
    text_columns: list[str]


class ForestPredictor:
    """`views` gives the NMT features, the flags and the words, and may have no view at all."""

    def __init__(self, views: NeuralPredictor, text: TextFeatures, trees: Trees, label: str) -> None:
        self._views, self._text, self._trees, self._label = views, text, trees, label
        self.columns, self.settings, self.defaults = views.columns + text.columns, views.settings, views.defaults
        self.batch_subwords = views.batch_subwords
        self.footprint = views.footprint._replace(parameters=views.footprint.parameters + len(trees.values))

    def length(self, row: Row) -> int:
        return self._views.length(row)

    def __call__(self, rows: Sequence[Row]) -> list[Estimate]:
        estimates = [
            replace(estimate, features=estimate.features | self._text(row))
            for row, estimate in zip(rows, self._views(rows), strict=True)
        ]
        values = self._trees.predict(
            np.array([[estimate.features[name] for name in self.columns] for estimate in estimates])
        )
        return [
            rescored(estimate, row, {self._label: value})
            for estimate, row, value in zip(estimates, rows, values.tolist(), strict=True)
        ]


def save_forest(
    folder: Path,
    views: NeuralPredictor,
    view_weights: Mapping[str, Tensor],
    text: TextFeatures,
    forest: Any,
    label: str,
) -> None:
    """`view_weights` are from before the views were cast to their precision. `forest` is scikit-learn's."""
    arrays = {f"text.{name}": array for name, array in text.save(folder).items()}
    arrays |= {f"trees.{name}": array for name, array in vars(Trees.of(forest)).items()}
    manifest = ForestManifest(
        label=label,
        forest_settings={name: getattr(forest, name) for name in ("min_samples_leaf", "max_features")},
        importances=dict(zip(views.columns + text.columns, forest.feature_importances_.tolist(), strict=True)),
        text_columns=text.columns,
        **save_views(views.model.gatherer, folder),
    )
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    write_manifest(folder, manifest, {**view_weights, **tensors})


def load_forest(folder: Path, loading: Loading) -> ForestPredictor:
    manifest = read_manifest(folder, ForestManifest)
    weights = read_weights(folder, manifest)
    with reporting_damage(folder):
        arrays = {name: weights.pop(name).numpy() for name in list(weights) if name.startswith(("text.", "trees."))}
        model = UntrainedModel(restore_views(folder, manifest, {}, **loading.view_changes))
        load_weights(model, weights)
        text = TextFeatures.restore(folder, manifest.text_columns, under("text", arrays), model.gatherer.nmt_views)
        views = NeuralPredictor(model, loading.runtime, loading.device, manifest.weights_hash)
        return ForestPredictor(views, text, Trees(**under("trees", arrays)), manifest.label)
