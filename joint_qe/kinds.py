"""The table of model kinds: how each is built from its folder."""

import gc
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from joint_qe.errors import JointQeError
from joint_qe.model.int8_cache import Int8Cache, quantise_encoder
from joint_qe.model.optional_views import add_views, refuse_views
from joint_qe.model.predictor import Loading, NeuralPredictor, Predictor, scoring_precision
from joint_qe.model.saving import load_unmerged, merge_adapters, read_joint_manifest
from joint_qe.nmt.precision import has_int8, resolve_precision
from joint_qe.research.classical.ensemble import load_ensemble
from joint_qe.research.classical.forest import load_forest
from joint_qe.store.folders import MANIFEST, read_manifest, reporting_damage
from joint_qe.store.manifest import Manifest

logger = logging.getLogger(__name__)


def load_predictor(folder: Path, loading: Loading) -> Predictor:
    kind = read_manifest(folder, Manifest).kind
    if kind not in KINDS:
        raise JointQeError(f"{folder} is a newer kind of model, {kind!r}; upgrade joint-qe")
    if kind != "joint":
        refuse_views(loading.added_views)
    with _collector_paused():
        predictor = KINDS[kind](folder, loading)
    stored = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    # A WMT submission declares all that its model needs on disk. An ensemble has its members' manifests inside.
    folders = [folder, *(path.parent for path in folder.glob(f"members/**/{MANIFEST}"))]
    referenced = sum(read_manifest(model, Manifest).referenced_bytes for model in folders)
    predictor.footprint = predictor.footprint._replace(disk_bytes=stored + referenced)
    return predictor


@contextmanager
def _collector_paused() -> Iterator[None]:
    """transformers and the tokeniser make a million objects as they load, which the collector would keep scanning."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _is_surely_int8(folder: Path, loading: Loading) -> bool:
    """With an NMT view, the precision is known only once the model is built."""
    manifest, asked = read_joint_manifest(folder), loading.runtime.precision
    if manifest.views or {"nmt", "reverse_nmt"} & loading.added_views.keys():
        return False
    return has_int8(loading.device) and (manifest.defaults.precision if asked == "auto" else asked) == "int8"


def _load_joint(folder: Path, loading: Loading) -> Predictor:
    model, manifest, adapters = load_unmerged(
        folder, int8_only=_is_surely_int8(folder, loading), **loading.view_changes
    )
    add_views(model, loading.added_views)
    with reporting_damage(folder):
        precision = resolve_precision(scoring_precision(model, loading.runtime, loading.device), loading.device)
        if manifest.encoder and precision == "int8":
            cache = None if loading.runtime.no_cache else Int8Cache(loading.runtime.cache_dir)
            quantise_encoder(model, manifest.encoder, adapters, cache)
        else:
            merge_adapters(model, adapters)
    if model.awaits_refit:
        logger.warning("%s has no refit, so its scores leave out its late features; run joint-qe refit", folder)
    predictor = NeuralPredictor(model, loading.runtime, loading.device, manifest.weights_hash)
    predictor.settings |= {"refit": manifest.refit_hash} if manifest.refit_hash else {}
    return predictor


KINDS: dict[str, Callable[[Path, Loading], Predictor]] = {
    "joint": _load_joint,
    "forest": load_forest,
    "ensemble": lambda folder, loading: load_ensemble(folder, lambda member: load_predictor(member, loading)),
}
