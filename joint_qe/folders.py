"""Opens a model folder of any kind."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from joint_qe.bundle import awaits_refit, load_model, read_model_manifest
from joint_qe.classical.ensemble import load_ensemble
from joint_qe.classical.forest import load_forest
from joint_qe.errors import JointQeError
from joint_qe.model.predictor import NeuralPredictor, Predictor
from joint_qe.model.refit import RefittedPredictor
from joint_qe.options import RuntimeOptions

logger = logging.getLogger(__name__)


def load_predictor(
    folder: Path, runtime: RuntimeOptions, device: torch.device, view_changes: Mapping[str, Any]
) -> Predictor:
    manifest = read_model_manifest(folder)
    kind = manifest.get("kind", "joint")
    predictor: Predictor
    if kind == "joint":
        model, weights_hash = load_model(folder, **view_changes)
        predictor = NeuralPredictor(model, runtime, device, weights_hash)
        if "refit" in manifest:
            predictor = RefittedPredictor(predictor, manifest["refit"]["heads"], manifest["refit"]["hash"])
        if awaits_refit(folder):
            logger.warning("%s has no refit, so its scores leave out its late features; run joint-qe refit", folder)
    elif kind == "forest":
        predictor = load_forest(folder, runtime, device, view_changes)
    elif kind == "ensemble":
        predictor = load_ensemble(folder, lambda member: load_predictor(member, runtime, device, view_changes))
    else:
        raise JointQeError(f"{folder} is a newer kind of model, {kind!r}; upgrade joint-qe")
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    predictor.footprint = predictor.footprint._replace(disk_bytes=size)
    return predictor
