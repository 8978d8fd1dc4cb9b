"""A joint model as a folder, and as the files that a checkpoint carries."""

import hashlib
import shutil
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import torch
from pydantic import AfterValidator
from torch import Tensor

from joint_qe.errors import JointQeError
from joint_qe.heads import HEADS, HeadSpec, TagHead
from joint_qe.model.encoder import Encoder
from joint_qe.model.encoders.registry import FAMILIES, family_name
from joint_qe.model.fusion import FUSIONS
from joint_qe.model.joint import JointModel
from joint_qe.model.lora import add_encoder_lora, is_adapter, merge_lora
from joint_qe.model.saved_views import restore_views, save_views
from joint_qe.options import EstimatorOptions, checked
from joint_qe.store.checkpoints import pack, unpacked
from joint_qe.store.folders import (
    MANIFEST,
    copy_files,
    count_columns,
    read_manifest,
    read_weights,
    reporting_damage,
    write_manifest,
    writing_model,
)
from joint_qe.store.manifest import Manifest, Reference, ScoringDefaults, ViewsManifest
from joint_qe.store.migrations import migrate_weights
from joint_qe.store.references import fetching
from joint_qe.store.weights import Weights, hash_weights, load_weights

_PREFIXES = {"encoder": "encoder.", "forward": "gatherer.forward_view.", "reverse": "gatherer.reverse_view."}
"""Each pretrained part's subfolder, and what its weights' names begin with."""
_RESIDUAL = "residual."
_XLMR_FAMILIES = (None, "xlm_roberta", "xlm_roberta_xl")
"""A release without the feature `encoder_family` would run any other encoder as one of these, and not say so."""


class JointManifest(ViewsManifest):
    """
    Attributes:
        heads: Each head's classes, which are none for a score.
        encoder: None if XLM-R is stored. Otherwise the folder holds only its adapters.
        encoder_family: Its name in the table of families. A folder that names none has an XLM-R.
        refit_hash: What the signature shows of the residual, once that is fitted.
        accuracy_rank: A shipped model's place in the catalogue, in which the highest is the default.
    """

    kind: str = "joint"
    estimator_options: Annotated[EstimatorOptions, AfterValidator(checked)]
    heads: dict[str, list[str]]
    defaults: ScoringDefaults
    encoder: Reference | None = None
    encoder_family: str | None = None
    refit_hash: str | None = None
    accuracy_rank: float = 0

    @property
    def references(self) -> dict[str, Reference]:
        parts = {"encoder": self.encoder} | {name: view.reference for name, view in self.views.items()}
        return {part: reference for part, reference in parts.items() if reference}


def read_joint_manifest(folder: Path) -> JointManifest:
    if (kind := read_manifest(folder, Manifest).kind) != "joint":
        raise JointQeError(f"{folder} is of the kind {kind!r}; give a model that joint-qe train wrote")
    manifest = read_manifest(folder, JointManifest)
    lacking = [
        f"the head {name}" for name, own in manifest.heads.items() if name not in HEADS or _classes(HEADS[name]) != own
    ]
    if (fusion := manifest.estimator_options.fusion) not in (None, *FUSIONS):
        lacking.append(f"the fusion {fusion}")
    if manifest.encoder_family not in (None, *FAMILIES):
        lacking.append(f"the encoder family {manifest.encoder_family}")
    if lacking:
        raise JointQeError(f"{folder} needs {', '.join(lacking)}, which this release lacks; upgrade joint-qe")
    return manifest


def pack_files(model: JointModel) -> dict[str, Any]:
    """All of a saved model but its weights. It has the files of referenced parts too."""
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / MANIFEST).write_text(_save_files(model, Path(scratch)).model_dump_json())
        return pack(Path(scratch))


def restore_packed(packed: Mapping[str, Any]) -> JointModel:
    """The model that `pack_files` described, ready for its weights."""
    with unpacked(packed) as folder:
        model = _restore(folder, read_joint_manifest(folder), fetched={})
    for view in model.gatherer.nmt_views:
        if next(view.parameters()).is_meta:
            view.to_empty(device="cpu")
    return model


def follow_checkpoint(model: JointModel, packed: Mapping[str, Any]) -> None:
    """Before a new model takes a checkpoint's weights, give it the settings that belong with those weights."""
    with unpacked(packed) as folder:
        manifest = read_joint_manifest(folder)
    # The pretrained models may have had new commits since. A part that the checkpoint does not pin must be stored.
    model.references = {part: saved for part, saved in manifest.references.items() if part in model.references}
    model.options.top_layers = model.options.top_layers or manifest.estimator_options.top_layers
    model.take_defaults(manifest.defaults)


def save_model(
    packed: Mapping[str, Any], weights: Mapping[str, Tensor], folder: Path, self_contained: bool = False
) -> None:
    """Write the folder for a checkpoint's files and weights."""
    with unpacked(packed) as files, writing_model(folder) as scratch:
        manifest = read_joint_manifest(files)
        references = manifest.references
        own = _own_weights(weights, references)
        manifest.weights_hash = hash_weights({n: weight for n, weight in own.items() if not n.startswith(_RESIDUAL)})
        if references:
            checksums = [reference.sha256 for reference in references.values()]
            manifest.weights_hash = hashlib.sha256(f"{manifest.weights_hash} {checksums}".encode()).hexdigest()
        if self_contained:
            own, references = merge_lora(weights), {}
        migrate_weights(own, count_columns(manifest.view_options.features))
        manifest.refit_hash = refit_hash(own)
        copy_files(files, scratch)
        for part in references:
            shutil.rmtree(scratch / part)
        write_manifest(scratch, referring_to(manifest, references), own)


def write_self_contained(folder: Path, scratch: Path) -> None:
    """Fill an empty folder with a copy of the model that stores every part. Its signature stays the same."""
    model, manifest = load_model(folder)
    whole = _save_files(model, scratch).model_copy(update=manifest.model_dump(include={"weights_hash", "refit_hash"}))
    write_manifest(scratch, referring_to(whole, {}), model.state_dict())


def load_model(folder: Path, to_train: bool = False, **view_changes: Any) -> tuple[JointModel, JointManifest]:
    """Open a joint model's folder strictly. XLM-R's adapters are merged, unless they are to train further."""
    model, manifest, adapters = load_unmerged(folder, to_train, **view_changes)
    with reporting_damage(folder):
        merge_adapters(model, adapters)
    return model, manifest


def load_unmerged(
    folder: Path, to_train: bool = False, int8_only: bool = False, **view_changes: Any
) -> tuple[JointModel, JointManifest, Weights]:
    """As `load_model`, but it also gives the adapters that XLM-R still lacks, and has read none of XLM-R's matrices."""
    manifest = read_joint_manifest(folder)
    weights = read_weights(folder, manifest)
    with fetching(manifest.references) as fetched, reporting_damage(folder):
        # Training is over, so NMT weights that trained can be cached like any others.
        model = _restore(folder, manifest, fetched, int8_only, **{"nmt_mode": "frozen", **view_changes})
        if to_train:
            add_encoder_lora(model.encoder, model.options)
        referenced = tuple(_PREFIXES[part] for part in fetched)
        weights |= {n: w for n, w in model.state_dict().items() if n.startswith(referenced) and not is_adapter(n)}
        names = [name for name in weights if name.startswith(_PREFIXES["encoder"]) and is_adapter(name)]
        adapters = {} if to_train else {name: weights.pop(name) for name in names}
        load_weights(model, weights if to_train else merge_lora(weights))
    return model, manifest, adapters


def merge_adapters(model: JointModel, adapters: Weights) -> None:
    if adapters:
        load_weights(model, merge_lora(model.state_dict() | adapters))


def without_refit(weights: Mapping[str, Tensor]) -> Weights:
    return {name: torch.zeros_like(w) if name.startswith(_RESIDUAL) else w for name, w in weights.items()}


def refit_hash(weights: Mapping[str, Tensor]) -> str | None:
    residual = {name: weight for name, weight in weights.items() if name.startswith(_RESIDUAL)}
    is_fitted = any(weight for name, weight in residual.items() if name.endswith(".is_fitted"))
    return hash_weights(residual)[:8] if is_fitted else None


def _classes(head: HeadSpec) -> list[str]:
    return list(head.classes) if isinstance(head, TagHead) else []


def _save_files(model: JointModel, folder: Path) -> JointManifest:
    model.encoder.save(folder / "encoder")
    heads = {name: _classes(head) for name, head in model.heads.items()}
    manifest = JointManifest(
        estimator_options=model.options,
        heads=heads,
        defaults=model.defaults,
        encoder_family=family_name(model.encoder.family),
        **save_views(model.gatherer, folder),
    )
    manifest.encoder, manifest.requires = model.references.get("encoder"), _model_features(manifest)
    for name, view in manifest.views.items():
        view.reference = model.references.get(name)
    return manifest


def referring_to(manifest: JointManifest, parts: Collection[str]) -> JointManifest:
    """A finished folder's manifest, in which only these parts are referenced. A stored XLM-R has no adapters."""
    manifest = manifest.model_copy(deep=True)
    for name, view in manifest.views.items():
        view.reference = view.reference if name in parts else None
    if "encoder" not in parts:
        manifest.encoder = None
        manifest.estimator_options = replace(
            manifest.estimator_options, encoder_lora_rank=None, encoder_lora_layers=None
        )
    manifest.requires = ["references"] * bool(parts) + ["encoder_lora"] * ("encoder" in parts)
    manifest.requires += _model_features(manifest)
    manifest.referenced_bytes = sum(reference.size for reference in manifest.references.values())
    return manifest


def _model_features(manifest: JointManifest) -> list[str]:
    """Those that a reader needs however the weights are stored."""
    options = manifest.estimator_options
    is_used = {
        "apart_layers": bool(options.apart_layers),
        "framing": bool(options.framed_up_to),
        "doubts": manifest.view_options.doubts,
        "encoder_layers": bool(options.encoder_layers),
        "error_discount": bool(options.error_discount),
        "plain_estimator": options.estimator == "plain",
        "separator": options.separator != "thesis",
        "unscaled_states": options.unscaled_states,
        "encoder_family": manifest.encoder_family not in _XLMR_FAMILIES,
    }
    return [feature for feature in is_used if is_used[feature]] + manifest.defaults.requires


def _own_weights(weights: Mapping[str, Tensor], referenced: Collection[str]) -> Weights:
    """Of a referenced part, only the adapters. A stored part has its adapters merged."""
    prefixes = tuple(_PREFIXES[part] for part in referenced)
    adapters = {name: weight for name, weight in weights.items() if name.startswith(prefixes) and is_adapter(name)}
    return adapters | merge_lora({name: weight for name, weight in weights.items() if not name.startswith(prefixes)})


def _restore(
    folder: Path, manifest: JointManifest, fetched: Mapping[str, Path], int8_only: bool = False, **view_changes: Any
) -> JointModel:
    """Parts in `fetched` come with their pretrained weights, and the others with none."""
    gatherer = restore_views(folder, manifest, fetched, **view_changes)
    if "encoder" in fetched:
        encoder = Encoder.from_pretrained(str(fetched["encoder"]), int8_only)
    else:
        encoder = Encoder.restore(folder / "encoder")
    model = JointModel(gatherer, encoder, manifest.estimator_options)
    model.references = manifest.references
    model.take_defaults(manifest.defaults)
    return model
