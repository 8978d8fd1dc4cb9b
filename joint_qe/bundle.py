"""The saved model: a self-contained folder of safetensors, tokenisers and JSON.

A training checkpoint carries the same files, packed as tensors, so it too needs nothing else to open.
"""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from joint_qe.data.files import writing_folder
from joint_qe.data.versions import check_version, read_manifest
from joint_qe.errors import JointQeError, first_line
from joint_qe.model.encoder import Encoder
from joint_qe.model.evidence import EvidenceGatherer
from joint_qe.model.joint import JointModel
from joint_qe.model.training import merge_lora
from joint_qe.nmt.loading import restore_backend, save_backend
from joint_qe.nmt.masks import MASK_VERSION
from joint_qe.nmt.views import hash_weights
from joint_qe.options import EstimatorOptions, ViewOptions, checked
from joint_qe.version import __version__

FORMAT_VERSION = 1
MANIFEST = "joint_qe.json"
WEIGHTS = "model.safetensors"


def pack_files(model: JointModel) -> dict[str, Any]:
    """All of a saved model but its weights, in a form that `torch.load` reads without running code."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model.encoder.save(folder / "encoder")
        manifest = {
            "format_version": FORMAT_VERSION,
            "mask_version": MASK_VERSION,
            "joint_qe_version": __version__,
            "view_options": asdict(model.gatherer.options),
            "estimator_options": asdict(model.options),
            "backends": {v.name: save_backend(v.backend, folder / v.name) for v in model.gatherer.nmt_views},
        }
        contents = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    manifest["file_sizes"] = {name: len(content) for name, content in sorted(contents.items())}
    contents[MANIFEST] = json.dumps(manifest, indent=2).encode()
    files = {name: torch.tensor(bytearray(content), dtype=torch.uint8) for name, content in contents.items()}
    return {"format_version": FORMAT_VERSION, "files": files}


def restore_packed(packed: Mapping[str, Any]) -> JointModel:
    """The model that `pack_files` described, ready for its weights."""
    with tempfile.TemporaryDirectory() as name:
        _unpack(packed, Path(name))
        model = _restore(Path(name), _read_manifest(Path(name)))
    for view in model.gatherer.nmt_views:
        view.to_empty(device="cpu")
    return model


def save_model(packed: Mapping[str, Any], weights: Mapping[str, Tensor], folder: Path) -> None:
    weights = {name: weight.detach().cpu().contiguous() for name, weight in merge_lora(dict(weights)).items()}
    with writing_folder(folder, MANIFEST) as scratch:
        _unpack(packed, scratch)
        manifest = json.loads((scratch / MANIFEST).read_bytes())
        manifest["weights_hash"] = hash_weights(weights.items())
        (scratch / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
        safetensors.torch.save_file(weights, scratch / WEIGHTS)
        (scratch / WEIGHTS).chmod((scratch / MANIFEST).stat().st_mode)  # safetensors makes it private


def load_model(folder: Path, **view_changes: Any) -> tuple[JointModel, str]:
    """Open a model folder strictly. Returns the model and its weights' hash."""
    manifest = _read_manifest(folder)
    try:
        for name, size in manifest["file_sizes"].items():
            if (folder / name).stat().st_size != size:
                raise ValueError(f"{name} should have {size:,} bytes")
        # Training is over, so NMT weights that trained can be cached like any others.
        model = _restore(folder, manifest, nmt_mode="frozen", **view_changes)
        weights = safetensors.torch.load_file(folder / WEIGHTS)
        model.load_state_dict({k: w.float() if w.is_floating_point() else w for k, w in weights.items()}, assign=True)
        return model.requires_grad_(False).eval(), manifest["weights_hash"]
    except JointQeError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        raise JointQeError(
            f"{folder} is cut off or damaged ({first_line(error)}); copy it again, or export it again"
        ) from None


def _read_manifest(folder: Path) -> dict[str, Any]:
    mend = "give the folder that joint-qe train or joint-qe export wrote, such as RUN/model"
    manifest = read_manifest(folder / MANIFEST, "joint-qe model folder", FORMAT_VERSION, mend)
    check_version(f"{folder}'s mask generator", manifest.get("mask_version", 0), MASK_VERSION)
    return manifest


def _restore(folder: Path, manifest: dict[str, Any], **view_changes: Any) -> JointModel:
    view_options = checked(replace(ViewOptions(**manifest["view_options"]), **view_changes))
    if bool(view_options.passes) != bool(manifest["view_options"]["passes"]) and manifest["backends"]:
        trained = manifest["view_options"]["passes"]
        raise JointQeError(f"{folder} was trained with {trained} passes, and needs the same features; drop --passes")
    backends = {view: restore_backend(folder / view, saved) for view, saved in manifest["backends"].items()}
    gatherer = EvidenceGatherer(view_options, backends)
    return JointModel(gatherer, Encoder.restore(folder / "encoder"), EstimatorOptions(**manifest["estimator_options"]))


def _unpack(packed: Mapping[str, Any], folder: Path) -> None:
    check_version("the checkpoint", packed["format_version"], FORMAT_VERSION)
    for name, content in packed["files"].items():
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise JointQeError(f"the checkpoint names the file {name!r} outside its folder; do not use it")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.numpy().tobytes())
