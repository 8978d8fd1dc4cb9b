"""A model folder of any kind: a manifest, safetensors and plain files, and nothing that runs code when it opens.

A joint model's weights are those of XLM-R, the estimator and the NMT models. A forest has trees, counts and vectors,
with their words in `vocabularies.json`. An ensemble has the Lasso's weights, and its models' folders under `members`.
"""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import safetensors.torch
from pydantic import ValidationError
from torch import Tensor

from joint_qe.errors import JointQeError, first_line
from joint_qe.files.outputs import writing_folder
from joint_qe.files.versions import read_versioned
from joint_qe.store.manifest import FEATURES, FORMAT_VERSION, Manifest
from joint_qe.store.migrations import migrate_manifest, migrate_weights
from joint_qe.store.references import sha256_of
from joint_qe.store.shipped import MANIFEST
from joint_qe.store.weights import Weights, hash_weights

WEIGHTS = "model.safetensors"
VOCABULARIES = "vocabularies.json"
_OWN_FILES = ("encoder", "forward", "reverse", "members", VOCABULARIES)

ManifestT = TypeVar("ManifestT", bound=Manifest)


def writing_model(folder: Path) -> AbstractContextManager[Path]:
    """A scratch folder, which replaces any earlier model whole once it is complete."""
    return writing_folder(folder, MANIFEST, own=_OWN_FILES)


def copy_files(folder: Path, target: Path) -> None:
    """Copy a model's files, but for its manifest and its weights."""
    shutil.copytree(folder, target, dirs_exist_ok=True, ignore=lambda at, _: [MANIFEST, WEIGHTS] * (Path(at) == folder))


def write_manifest(folder: Path, manifest: Manifest, weights: Mapping[str, Tensor]) -> None:
    """Finish a folder with its weights and its manifest. A manifest without a hash gets that of these weights."""
    weights = {name: weight.detach().cpu().contiguous() for name, weight in weights.items()}
    # safetensors refuses two names for one tensor, as tied embeddings have.
    first_names = {weight.data_ptr(): name for name, weight in reversed(weights.items())}
    weights = {name: w if first_names[w.data_ptr()] == name else w.clone() for name, w in weights.items()}
    # A user's own files in the folder, such as notes, are theirs to change.
    names = (path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*")) if path.is_file())
    sizes = {name: (folder / name).stat().st_size for name in names if name.partition("/")[0] in _OWN_FILES}
    safetensors.torch.save_file(weights, folder / WEIGHTS)
    # An ensemble's members have manifests of their own.
    checksums = {name: sha256_of(folder / name) for name in [WEIGHTS, *sizes] if not name.startswith("members/")}
    whole = manifest.model_copy(
        update={
            "file_sizes": sizes,
            "sha256": checksums,
            "weights_hash": manifest.weights_hash or hash_weights(weights),
        }
    )
    (folder / MANIFEST).write_text(json.dumps(whole.model_dump(), indent=2) + "\n")
    (folder / WEIGHTS).chmod((folder / MANIFEST).stat().st_mode)  # safetensors makes it private


def write_changed(folder: Path, output: Path, manifest: Manifest, weights: Mapping[str, Tensor]) -> None:
    """A copy of a model with another manifest and other weights. `output` may be `folder` itself."""
    with writing_model(output) as scratch:
        copy_files(folder, scratch)
        write_manifest(scratch, manifest, weights)


def read_manifest(folder: Path, kind: type[ManifestT]) -> ManifestT:
    """`kind` is the manifest's class. `Manifest` itself reads a folder of any kind."""
    saved = _saved_manifest(folder)
    with reporting_damage(folder):
        manifest = migrate_manifest(saved)
        if lacking := sorted(set(manifest.get("requires", ())) - FEATURES):
            raise JointQeError(f"{folder} needs {', '.join(lacking)}, which this release lacks; upgrade joint-qe")
        return kind.model_validate(manifest)


def read_weights(folder: Path, manifest: Manifest) -> Weights:
    with reporting_damage(folder):
        for name, size in manifest.file_sizes.items():
            if (folder / name).stat().st_size != size:
                raise ValueError(f"{name} should have {size:,} bytes")
        for name, checksum in manifest.sha256.items():
            if sha256_of(folder / name) != checksum:
                raise ValueError(f"{name} does not match its checksum")
        weights = safetensors.torch.load_file(folder / WEIGHTS)
        saved = _saved_manifest(folder)
        # Up to version 4 there were no checksums, and the signature's hash was that of the file's own tensors.
        if saved["format_version"] < FORMAT_VERSION and hash_weights(weights) != manifest.weights_hash:
            raise ValueError(f"{WEIGHTS} does not match its checksum")
        if saved["format_version"] < FORMAT_VERSION and "view_options" in saved:
            features = migrate_manifest(saved)["view_options"]["features"]
            migrate_weights(weights, count_columns(features), saved.get("refit"))
        return weights


def count_columns(features: str) -> int:
    """A saved model spells out its features."""
    return 0 if features == "none" else len(features.split(","))


@contextmanager
def reporting_damage(folder: object) -> Iterator[None]:
    """Any fault in using a folder's content is damage to that folder."""
    try:
        yield
    except JointQeError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
        cause = first_line(error)
        if isinstance(error, ValidationError):
            fault = error.errors()[0]
            cause = f"{'.'.join(map(str, fault['loc']))} in {MANIFEST}: {fault['msg']}"
        raise JointQeError(f"{folder} is cut off or damaged ({cause}); copy it again, or export it again") from None


def _saved_manifest(folder: Path) -> dict[str, Any]:
    hint = "give the folder that joint-qe train or joint-qe export wrote, such as RUN/model, or hf:owner/name"
    return read_versioned(folder / MANIFEST, "joint-qe model folder", FORMAT_VERSION, hint)
