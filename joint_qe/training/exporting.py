"""From a checkpoint to a model folder, and from a folder to one that needs no network."""

import shutil
from pathlib import Path

from joint_qe.errors import JointQeError
from joint_qe.model.saving import save_model, without_refit, write_self_contained
from joint_qe.research.classical.ensemble import member_folders
from joint_qe.store.checkpoints import STATE_KEY, read_checkpoint
from joint_qe.store.folders import copy_files, read_manifest, read_weights, write_manifest, writing_model
from joint_qe.store.manifest import Manifest


def export_checkpoint(checkpoint: Path, folder: Path, self_contained: bool = False, with_refit: bool = True) -> None:
    state = read_checkpoint(checkpoint)
    weights = {name.removeprefix(f"{STATE_KEY}."): weight for name, weight in state["model"].items()}
    save_model(
        state["task_state"][STATE_KEY], weights if with_refit else without_refit(weights), folder, self_contained
    )


def export_self_contained(folder: Path, output: Path) -> None:
    """`output` may be `folder` itself."""
    check_not_inside(output, folder)
    with writing_model(output) as scratch:
        _copy_whole(folder, scratch)


def check_not_inside(output: Path, folder: Path) -> None:
    if output.resolve() != folder.resolve() and output.resolve().is_relative_to(folder.resolve()):
        raise JointQeError(f"{output} is inside {folder}; choose another output")


def _copy_whole(folder: Path, target: Path) -> None:
    manifest = read_manifest(folder, Manifest)
    if "references" in manifest.requires:
        write_self_contained(folder, target)
        return
    weights = read_weights(folder, manifest)
    copy_files(folder, target)
    for member in member_folders(folder) if manifest.kind == "ensemble" else ():
        copy = target / member.relative_to(folder)
        shutil.rmtree(copy)
        copy.mkdir()
        _copy_whole(member, copy)
    write_manifest(target, manifest, weights)
