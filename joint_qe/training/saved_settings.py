"""Brings the settings that a run saved up to today's keys, so that the run goes on, or stays finished."""

from collections.abc import Mapping
from dataclasses import fields
from types import SimpleNamespace
from typing import Any

from joint_qe.model.evidence import feature_columns
from joint_qe.options import DefaultsOptions, ViewOptions, pick

DEFAULTS_KEYS = tuple(f"model.{item.name}" for item in fields(DefaultsOptions))
_LATE, _FUSION = "model.late_features", "model.fusion"


def migrate_settings(saved: Mapping[str, Any], today: Mapping[str, Any]) -> dict[str, Any]:
    """Where there are two ways to say what `saved` meant, it takes that of `today`. Keys are as in overrides."""
    settings = {key: value for key, value in saved.items() if key != _LATE}
    if _LATE in saved and saved.get(_FUSION) is None:
        fusion = "residual" if saved[_LATE] and _could_fuse_late(saved) else "bottleneck"
        goes_without_saying = fusion == "bottleneck" or saved.get("model.init_model")
        settings[_FUSION] = None if goes_without_saying and today.get(_FUSION) is None else fusion
    if "model.optional_views" in saved:  # it implied the scoring defaults, which its configs now state
        settings = {key: today.get(key) for key in DEFAULTS_KEYS} | settings
    return settings


def _could_fuse_late(saved: Mapping[str, Any]) -> bool:
    """Elsewhere `late_features` was passed over."""
    model = {key.removeprefix("model."): value for key, value in saved.items() if key.startswith("model.")}
    views = pick(ViewOptions, SimpleNamespace(**model))
    has_features = bool(feature_columns(views) or model.get("init_model"))
    return has_features and views.nmt_mode == "frozen" and not views.optional_views
