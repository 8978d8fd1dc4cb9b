"""The saved model: a self-contained folder of safetensors, tokenisers and JSON.

A training checkpoint carries the same files, packed as tensors, so it too needs nothing else to open.
"""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from joint_qe.errors import JointQeError, first_line
from joint_qe.formats.files import writing_folder
from joint_qe.formats.versions import check_version, read_manifest
from joint_qe.model.encoder import Encoder
from joint_qe.model.evidence import EvidenceGatherer
from joint_qe.model.joint import JointModel
from joint_qe.model.training import merge_lora
from joint_qe.nmt.backends.loading import restore_backend, save_backend
from joint_qe.nmt.masks import MASK_VERSION
from joint_qe.nmt.views import hash_weights
from joint_qe.options import EstimatorOptions, ViewOptions, checked
from joint_qe.version import __version__

FORMAT_VERSION = 1
REFITTED_VERSION = 2
"""Only a refitted folder has it, so that a release that would pass over the refit refuses the folder."""
LATE_VERSION = 3
"""Likewise for `late_features`, with a refit or without."""
ALIGNED_VERSION = 4
"""Likewise for `aligned_source`."""
MANIFEST = "joint_qe.json"
WEIGHTS = "model.safetensors"
VOCABULARIES = "vocabularies.json"


def pack_files(model: JointModel) -> dict[str, Any]:
    """All of a saved model but its weights, in a form that `torch.load` reads without running code."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model.encoder.save(folder / "encoder")
        options = asdict(model.options)
        if not options["aligned_source"]:
            del options["aligned_source"]  # the versions before it have no such key
        manifest = {
            "format_version": _lowest_version(model),
            "kind": "joint",
            "joint_qe_version": __version__,
            "estimator_options": options,
            **save_gatherer(model.gatherer, folder),
        }
        contents = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    contents[MANIFEST] = json.dumps(manifest, indent=2).encode()
    files = {name: torch.tensor(bytearray(content), dtype=torch.uint8) for name, content in contents.items()}
    return {"format_version": FORMAT_VERSION, "files": files}


def _lowest_version(model: JointModel) -> int:
    if model.options.aligned_source:
        return ALIGNED_VERSION
    return LATE_VERSION if model.gatherer.options.late_features else FORMAT_VERSION


def save_gatherer(gatherer: EvidenceGatherer, folder: Path) -> dict[str, Any]:
    """Write the views' tokenisers, and return their part of the manifest. Weights are saved apart."""
    # The columns are spelled out, so that a group such as `all` may grow in a later release.
    options = asdict(replace(gatherer.options, features=",".join(gatherer.columns) or "none"))
    if not options["late_features"]:
        del options["late_features"]  # the versions before it have no such key
    return {
        "mask_version": MASK_VERSION,
        "view_options": options,
        "backends": {view.name: save_backend(view.backend, folder / view.name) for view in gatherer.nmt_views},
    }


def restore_packed(packed: Mapping[str, Any]) -> JointModel:
    """The model that `pack_files` described, ready for its weights."""
    with tempfile.TemporaryDirectory() as name:
        _unpack(packed, Path(name))
        model = _restore(Path(name), read_model_manifest(Path(name)))
    for view in model.gatherer.nmt_views:
        view.to_empty(device="cpu")
    return model


def writing_model(folder: Path) -> AbstractContextManager[Path]:
    """A model folder of any kind, which replaces an earlier model whole."""
    return writing_folder(folder, MANIFEST, own=("encoder", "forward", "reverse", "members", VOCABULARIES))


def save_model(packed: Mapping[str, Any], weights: Mapping[str, Tensor], folder: Path) -> None:
    with writing_model(folder) as scratch:
        _unpack(packed, scratch)
        seal(scratch, json.loads((scratch / MANIFEST).read_bytes()), merge_lora(dict(weights)))


def seal(folder: Path, manifest: Mapping[str, Any], weights: Mapping[str, Tensor]) -> None:
    """Finish a model folder of any kind with its weights and its manifest."""
    weights = {name: weight.detach().cpu().contiguous() for name, weight in weights.items()}
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path != folder / MANIFEST)
    whole = {
        "format_version": FORMAT_VERSION,
        "joint_qe_version": __version__,
        **manifest,
        "file_sizes": {path.relative_to(folder).as_posix(): path.stat().st_size for path in files},
        "weights_hash": hash_weights(weights.items()),
    }
    (folder / MANIFEST).write_text(json.dumps(whole, indent=2) + "\n")
    safetensors.torch.save_file(weights, folder / WEIGHTS)
    (folder / WEIGHTS).chmod((folder / MANIFEST).stat().st_mode)  # safetensors makes it private


@contextmanager
def opening_model(folder: Path) -> Iterator[tuple[dict[str, Any], dict[str, Tensor]]]:
    """A model folder's manifest and weights. Any fault in using them is reported as damage to the folder."""
    manifest = read_model_manifest(folder)
    try:
        for name, size in manifest["file_sizes"].items():
            if (folder / name).stat().st_size != size:
                raise ValueError(f"{name} should have {size:,} bytes")
        yield manifest, safetensors.torch.load_file(folder / WEIGHTS)
    except JointQeError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        raise JointQeError(
            f"{folder} is cut off or damaged ({first_line(error)}); copy it again, or export it again"
        ) from None


def load_model(folder: Path, **view_changes: Any) -> tuple[JointModel, str]:
    """Open a joint model's folder strictly. Returns the model and its weights' hash."""
    with opening_model(folder) as (manifest, weights):
        if manifest.get("kind", "joint") != "joint":
            raise JointQeError(f"{folder} is of the kind {manifest['kind']!r}; give a model that joint-qe train wrote")
        # Training is over, so NMT weights that trained can be cached like any others.
        model = _restore(folder, manifest, **{"nmt_mode": "frozen", **view_changes})
        load_weights(model, weights)
        return model, manifest["weights_hash"]


def load_weights(model: nn.Module, weights: Mapping[str, Tensor]) -> None:
    model.load_state_dict({k: w.float() if w.is_floating_point() else w for k, w in weights.items()}, assign=True)
    model.requires_grad_(False).eval()


def read_model_manifest(folder: Path) -> dict[str, Any]:
    mend = "give the folder that joint-qe train or joint-qe export wrote, such as RUN/model"
    manifest = read_manifest(folder / MANIFEST, "joint-qe model folder", ALIGNED_VERSION, mend)
    check_version(f"{folder}'s mask generator", manifest.get("mask_version", 0), MASK_VERSION)
    return manifest


def awaits_refit(folder: Path) -> bool:
    """Whether a joint model's features change no score until it is refitted."""
    manifest = read_model_manifest(folder)
    return manifest["view_options"].get("late_features", False) and "refit" not in manifest


def restore_gatherer(folder: Path, manifest: dict[str, Any], **view_changes: Any) -> EvidenceGatherer:
    view_options = checked(replace(ViewOptions(**manifest["view_options"]), **view_changes))
    if bool(view_options.passes) != bool(manifest["view_options"]["passes"]) and manifest["backends"]:
        trained = manifest["view_options"]["passes"]
        raise JointQeError(f"{folder} was trained with {trained} passes, and needs the same features; drop --passes")
    backends = {view: restore_backend(folder / view, saved) for view, saved in manifest["backends"].items()}
    return EvidenceGatherer(view_options, backends)


def _restore(folder: Path, manifest: dict[str, Any], **view_changes: Any) -> JointModel:
    gatherer = restore_gatherer(folder, manifest, **view_changes)
    return JointModel(gatherer, Encoder.restore(folder / "encoder"), EstimatorOptions(**manifest["estimator_options"]))


def _unpack(packed: Mapping[str, Any], folder: Path) -> None:
    check_version("the checkpoint", packed["format_version"], FORMAT_VERSION)
    for name, content in packed["files"].items():
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise JointQeError(f"the checkpoint names the file {name!r} outside its folder; do not use it")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.numpy().tobytes())
