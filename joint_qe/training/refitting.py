"""Fits a joint model's residual on estimates that it has already given, and saves it in the model's folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from joint_qe.errors import JointQeError
from joint_qe.heads import score_heads
from joint_qe.model.decoder import rescored
from joint_qe.model.predictor import NeuralPredictor, find_device
from joint_qe.model.residual import FEWEST_ROWS, Curves
from joint_qe.model.saving import load_model, read_joint_manifest, refit_hash, without_refit
from joint_qe.options import RuntimeOptions
from joint_qe.records import Estimate, Example, labelled_rows, output_of
from joint_qe.scorer import Scorer
from joint_qe.store.folders import read_weights, write_changed
from joint_qe.text.batching import Row
from joint_qe.training.exporting import check_not_inside

_FOLDS = 10


def unrefitted_estimates(
    folder: Path,
    examples: Sequence[Example],
    runtime: RuntimeOptions,
    device: str | None,
    batch_size: int | None = None,
    progress: bool = True,
) -> list[Estimate]:
    """A new refit takes the place of an earlier one, and does not build on it."""
    model, manifest = load_model(folder)
    if model.gatherer.options.optional_views:
        raise JointQeError(f"{folder} has optional views, which no refit can rest on; use joint-qe fine-tune")
    for curves in model.curves.values():
        curves.reset()
    scorer = Scorer(NeuralPredictor(model, runtime, find_device(device), manifest.weights_hash))
    return scorer.score([example.segment for example in examples], batch_size=batch_size, progress=progress)


def usable_rows(estimates: Sequence[Estimate], examples: Sequence[Example]) -> dict[str, list[int]]:
    """The labelled rows, for each head that the model has and that has enough of them."""
    labelled = labelled_rows(examples, FEWEST_ROWS)
    return {head: rows for head, rows in labelled.items() if output_of(estimates[0], head) is not None}


def fit_residual(estimates: Sequence[Estimate], examples: Sequence[Example]) -> dict[str, Curves]:
    residual = {}
    for head, rows in usable_rows(estimates, examples).items():
        residual[head] = Curves(score_heads()[head], len(estimates[0].features)).eval()
        labels = torch.tensor([examples[row].labels.of(head) for row in rows], dtype=torch.float64)
        residual[head].fit(*_inputs([estimates[row] for row in rows], head), labels)
    return residual


def apply_residual(
    residual: Mapping[str, Curves], estimates: Sequence[Estimate], examples: Sequence[Example]
) -> list[Estimate]:
    if not residual:
        return list(estimates)
    scores = {
        head: residual[head](*_inputs(estimates, head)).tolist() if head in residual else outputs
        for head in score_heads()
        if None not in (outputs := [output_of(estimate, head) for estimate in estimates])
    }
    return [
        rescored(estimate, Row.of(example.segment), {head: values[row] for head, values in scores.items()})
        for row, (estimate, example) in enumerate(zip(estimates, examples, strict=True))
    ]


def cross_refitted(estimates: Sequence[Estimate], examples: Sequence[Example]) -> list[Estimate]:
    """Each row as a refit on the other folds corrects it, which does not flatter the rows that a refit learns from."""
    folds = np.random.default_rng(0).permutation(len(estimates)) % _FOLDS
    results = list(estimates)
    for fold in np.unique(folds):
        own, others = np.flatnonzero(folds == fold).tolist(), np.flatnonzero(folds != fold).tolist()
        residual = fit_residual([estimates[row] for row in others], [examples[row] for row in others])
        corrected = apply_residual(residual, [estimates[row] for row in own], [examples[row] for row in own])
        for row, estimate in zip(own, corrected, strict=True):
            results[row] = estimate
    return results


def save_refitted(folder: Path, estimates: Sequence[Estimate], examples: Sequence[Example], output: Path) -> None:
    """`output` may be `folder` itself."""
    check_not_inside(output, folder)
    manifest = read_joint_manifest(folder)
    weights = without_refit(read_weights(folder, manifest))
    for head, curves in fit_residual(estimates, examples).items():
        weights |= curves.state_dict(prefix=f"residual.{head}.")
    manifest.refit_hash, manifest.defaults = refit_hash(weights), manifest.defaults.for_other_scores()
    write_changed(folder, output, manifest, weights)


def _inputs(estimates: Sequence[Estimate], head: str) -> tuple[Tensor, Tensor]:
    scores = torch.tensor([output_of(estimate, head) for estimate in estimates])
    return scores, torch.tensor([list(estimate.features.values()) for estimate in estimates])
