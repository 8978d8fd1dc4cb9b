"""Brings what older releases saved up to today's layout, in memory. Nothing on disk is changed."""

import re
from collections.abc import Mapping
from typing import Any

import torch

from joint_qe.store.manifest import FORMAT_VERSION, UNSTATED_ACCEPT_FROM
from joint_qe.store.weights import Weights

# These describe version 5, and so must not follow later changes to the heads or to the residual.
_SCORE_HEADS = ("da", "hter")
_TAG_HEADS = ("mt", "gap", "src")
_KNOTS = 6
_FIRST_FEATURES = ("tp", "softmax_ent", "sent_std", "d_tp", "d_var", "d_combo", "d_lex_sim")


def migrate_manifest(saved: Mapping[str, Any]) -> dict[str, Any]:
    manifest = dict(saved) if saved["format_version"] >= FORMAT_VERSION else _in_version_5(saved)
    if manifest["kind"] == "joint" and "defaults" not in manifest:
        manifest["defaults"] = _implied_defaults(manifest)
    return manifest


def _implied_defaults(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Before a folder stated them, optional views marked a shipped model, or one that was made from it."""
    is_like_shipped = bool(manifest["view_options"].get("optional_views"))
    return {
        "accept_from": UNSTATED_ACCEPT_FROM if "quality" in manifest["heads"] else None,
        "precision": "int8" if is_like_shipped else "auto",
        "splits_long": is_like_shipped,
    }


def _in_version_5(saved: Mapping[str, Any]) -> dict[str, Any]:
    """Versions 1 to 4 share one layout: their numbers only marked which features a folder used."""
    manifest = dict(saved)
    manifest["format_version"] = FORMAT_VERSION
    kind = manifest.setdefault("kind", "joint")
    if "backends" in manifest:
        backends, manifest["view_options"] = manifest.pop("backends"), dict(manifest["view_options"])
        manifest["views"] = {view: {"tracer": "encoder_decoder", "settings": own} for view, own in backends.items()}
        is_late = manifest["view_options"].pop("late_features", False)
        manifest["view_options"]["features"] = _spelled_out(manifest["view_options"])
    if kind == "joint":
        options = {"top_layers": 1} | manifest["estimator_options"]  # the earliest read the last layer alone
        manifest["estimator_options"] = options | {"fusion": "residual" if is_late else "bottleneck"}
        heads = [head.strip() for head in options["heads"].split(",")]
        manifest["heads"] = {head: ["OK", "BAD"] if head in _TAG_HEADS else [] for head in heads}
        manifest["refit_hash"] = manifest.pop("refit", {}).get("hash")
    return manifest


def _spelled_out(options: Mapping[str, Any]) -> str:
    """The earliest folders kept the option as it was typed, when `all` meant seven features."""
    wanted = {item.strip() for item in options["features"].split(",")}
    if all("." in item for item in wanted):
        return options["features"]
    offered = {"forward": options["nmt"], "reverse": options["reverse_nmt"], "logged": options["logged"]}
    columns = [
        f"{view}.{name}"
        for view in filter(offered.get, offered)
        for name in (("tp", "sent_std") if view == "logged" else _FIRST_FEATURES)
        if (options["passes"] or not name.startswith("d_")) and wanted & {"all", name, f"{view}.{name}"}
    ]
    return ",".join(columns) or "none"


def migrate_weights(weights: Weights, columns: int, refit: Mapping[str, Any] | None = None, prefix: str = "") -> None:
    """Up to version 4, a joint model had statistics for every head, and its refit was in the manifest.

    Args:
        columns: How many features the model has.
        prefix: What stands before each name, as in a checkpoint.
    """
    thresholds = weights.pop(f"{prefix}statistics.thresholds", None)
    if thresholds is None:
        return
    # The earliest had no scaler for XLM-R's states. This one leaves them as they are.
    width = weights[f"{prefix}estimator.shared.0.0.weight"].size(1)
    weights.setdefault(f"{prefix}statistics.encoder.mean", torch.zeros(width))
    weights.setdefault(f"{prefix}statistics.encoder.variance", torch.full((width,), 0.25))
    heads = {match[1] for name in weights if (match := re.search(r"estimator\.heads\.(\w+)\.", name))}
    for head, threshold in zip(_TAG_HEADS, thresholds, strict=True):
        if head in heads:
            weights[f"{prefix}statistics.thresholds.{head}.value"] = threshold.clone()
    fitted = {curves["head"]: curves for curves in (refit or {}).get("heads", ())}
    for head in _SCORE_HEADS:
        if head in heads:
            curves = _curves(fitted[head]) if head in fitted else _no_curves(columns)
            weights |= {f"{prefix}residual.{head}.{name}": tensor for name, tensor in curves.items()}
        else:
            for name in ("mean", "variance"):
                del weights[f"{prefix}statistics.labels.{head}.{name}"]


def _curves(saved: Mapping[str, Any]) -> Weights:
    tables = {
        name: torch.tensor([points + points[-1:] * (_KNOTS - len(points)) for points in saved[name].values()])
        for name in ("knots", "values")
    }
    return tables | {"intercept": torch.tensor(saved["intercept"]), "is_fitted": torch.tensor(True)}


def _no_curves(columns: int) -> Weights:
    tables = {name: torch.zeros(1 + columns, _KNOTS) for name in ("knots", "values")}
    return tables | {"intercept": torch.tensor(0.0), "is_fitted": torch.tensor(False)}
