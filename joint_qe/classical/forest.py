"""A forest as a predictor, and its model folder."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from joint_qe.bundle import load_weights, opening_model, restore_gatherer, save_gatherer, seal
from joint_qe.classical.quest import under
from joint_qe.classical.text_features import TextFeatures
from joint_qe.classical.trees import Trees
from joint_qe.model.decoder import rescored
from joint_qe.model.joint import UntrainedModel
from joint_qe.model.predictor import NeuralPredictor
from joint_qe.options import RuntimeOptions
from joint_qe.records import Estimate
from joint_qe.text.batching import Batch, Row


class ForestPredictor:
    """`views` gives the NMT features, the flags and the words, and may have no view at all."""

    def __init__(self, views: NeuralPredictor, text: TextFeatures, trees: Trees, label: str) -> None:
        self._views, self._text, self._trees, self._label = views, text, trees, label
        self.columns, self.settings = views.columns + text.columns, views.settings
        self.footprint = views.footprint._replace(parameters=views.footprint.parameters + len(trees.values))

    def length(self, row: Row) -> int:
        return self._views.length(row)

    def __call__(self, batch: Batch) -> list[Estimate]:
        estimates = [
            replace(each, features=each.features | self._text(row))
            for row, each in zip(batch, self._views(batch), strict=True)
        ]
        values = self._trees.predict(np.array([[each.features[name] for name in self.columns] for each in estimates]))
        return [
            rescored(each, row, {self._label: value})
            for each, row, value in zip(estimates, batch, values.tolist(), strict=True)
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
    manifest = {
        "kind": "forest",
        "label": label,
        "forest_settings": {name: getattr(forest, name) for name in ("min_samples_leaf", "max_features")},
        "importances": dict(zip(views.columns + text.columns, forest.feature_importances_.tolist(), strict=True)),
        "text_columns": text.columns,
        **save_gatherer(views.model.gatherer, folder),
    }
    seal(folder, manifest, {**view_weights, **{name: torch.from_numpy(array) for name, array in arrays.items()}})


def load_forest(
    folder: Path, runtime: RuntimeOptions, device: torch.device, view_changes: Mapping[str, Any]
) -> ForestPredictor:
    with opening_model(folder) as (manifest, weights):
        arrays = {name: weights.pop(name).numpy() for name in list(weights) if name.startswith(("text.", "trees."))}
        model = UntrainedModel(restore_gatherer(folder, manifest, **view_changes))
        load_weights(model, weights)
        text = TextFeatures.restore(folder, manifest["text_columns"], under("text", arrays), model.gatherer.nmt_views)
        views = NeuralPredictor(model, runtime, device, manifest["weights_hash"])
        return ForestPredictor(views, text, Trees(**under("trees", arrays)), manifest["label"])
