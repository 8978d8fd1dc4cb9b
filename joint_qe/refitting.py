"""Adds a refit to a joint model's folder."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from joint_qe.bundle import MANIFEST, REFITTED_VERSION, load_model, read_model_manifest, writing_model
from joint_qe.errors import JointQeError
from joint_qe.model.predictor import NeuralPredictor, find_device
from joint_qe.model.refit import fit_refits
from joint_qe.options import DEFAULT_BATCH_SIZE, RuntimeOptions
from joint_qe.records import Estimate, Example
from joint_qe.scorer import Scorer


def unrefitted_estimates(
    folder: Path,
    examples: Sequence[Example],
    runtime: RuntimeOptions,
    device: str | None,
    batch_size: int = DEFAULT_BATCH_SIZE,
    progress: bool = True,
) -> list[Estimate]:
    """A new refit takes the place of an earlier one, and does not build on it."""
    model, weights_hash = load_model(folder)
    scorer = Scorer(NeuralPredictor(model, runtime, find_device(device), weights_hash))
    return scorer.score([each.segment for each in examples], batch_size=batch_size, progress=progress)


def save_refitted(folder: Path, estimates: Sequence[Estimate], examples: Sequence[Example], output: Path) -> None:
    """`output` may be `folder` itself."""
    if output.resolve() != folder.resolve() and output.resolve().is_relative_to(folder.resolve()):
        raise JointQeError(f"{output} is inside {folder}; choose another output")
    heads = [asdict(each) for each in fit_refits(estimates, examples)]
    refit = {"heads": heads, "hash": hashlib.sha256(json.dumps(heads).encode()).hexdigest()[:8]}
    manifest = read_model_manifest(folder)
    manifest |= {"format_version": max(manifest["format_version"], REFITTED_VERSION), "refit": refit}
    with writing_model(output) as scratch:
        shutil.copytree(folder, scratch, dirs_exist_ok=True)
        (scratch / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
