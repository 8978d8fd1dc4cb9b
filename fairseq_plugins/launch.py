"""`joint-qe train`: hands a config to fairseq's own trainer."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import torch
from fairseq import checkpoint_utils
from fairseq.distributed import utils as distributed_utils
from fairseq_cli.train import main as fairseq_train
from hydra.core.global_hydra import GlobalHydra
from omegaconf import DictConfig, OmegaConf

from fairseq_plugins.configuring import resolve_config
from joint_qe.datasets.prepared import list_splits, read_split
from joint_qe.errors import JointQeError
from joint_qe.exporting import export_checkpoint
from joint_qe.formats.files import writing_file
from joint_qe.model.fusion import fusion_of
from joint_qe.model.residual import FEWEST_ROWS
from joint_qe.model.saving import read_joint_manifest
from joint_qe.options import RuntimeOptions, pick
from joint_qe.refitting import save_refitted, unrefitted_estimates, usable_rows

logger = logging.getLogger(__name__)


def train(data: Path, config: str, run: Path, overrides: Sequence[str]) -> None:
    """Train, or go on from `run`'s last checkpoint, and export the best one to `run/model`."""
    cfg = resolve_config(data, config, run, overrides)
    list_splits(data)
    is_first_process = int(os.environ.get("RANK", 0)) == 0
    if is_first_process:
        _keep_config(cfg, run)

    run_trainer(cfg)

    if is_first_process:
        checkpoints = Path(cfg.checkpoint.save_dir)
        best = checkpoints / "checkpoint_best.pt"
        checkpoint = best if best.exists() else checkpoints / "checkpoint_last.pt"
        export_checkpoint(checkpoint, run / "model", with_refit=cfg.export.refit is not False)
        manifest = read_joint_manifest(run / "model")
        wants_refit = fusion_of(manifest.estimator_options).is_late if cfg.export.refit is None else cfg.export.refit
        if wants_refit and not manifest.refit_hash:
            _refit(run / "model", data, cfg)


def _refit(folder: Path, data: Path, cfg: DictConfig) -> None:
    examples = read_split(data, cfg.dataset.valid_subset.split(",")[0])
    estimates = unrefitted_estimates(
        folder, examples, pick(RuntimeOptions, cfg.task), "cpu" if cfg.common.cpu else None
    )
    if usable_rows(estimates, examples):
        save_refitted(folder, estimates, examples, folder)
    else:
        logger.warning("%s has no refit, which needs %d valid rows with da or hter; label more", folder, FEWEST_ROWS)


def run_trainer(cfg: DictConfig) -> None:
    GlobalHydra.instance().clear()
    vars(checkpoint_utils.save_checkpoint).pop("best", None)  # fairseq keeps it between runs
    try:
        distributed_utils.call_main(cfg, fairseq_train)
    except torch.multiprocessing.ProcessRaisedException as error:  # on several GPUs, fairseq starts workers
        _, is_ours, message = str(error).rpartition(f"{JointQeError.__name__}: ")
        if not is_ours:
            raise
        raise JointQeError(message.strip()) from None


def _keep_config(cfg: DictConfig, run: Path) -> None:
    """Save the resolved config. A run that goes on must be of the same model."""
    path = run / "config.yaml"
    if path.exists() and Path(cfg.checkpoint.save_dir, "checkpoint_last.pt").exists():
        for key, was in OmegaConf.load(path)["model"].items():  # type: ignore[index]
            if cfg.model[key] != was:
                raise JointQeError(
                    f"{run} holds a run with model.{key}={was}, not {cfg.model[key]}; "
                    "choose a new output folder, or keep the setting to go on with that run"
                )
    with writing_file(path) as stream:
        stream.write(OmegaConf.to_yaml(cfg))
