"""Composes a config as hydra does, and checks every key."""

import difflib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import torch
import yaml
from fairseq.dataclass.configs import FairseqConfig
from fairseq.dataclass.initialize import add_defaults
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from joint_qe.errors import JointQeError, first_line, located

SHIPPED = Path(str(files("joint_qe.configs") / "base.yaml")).parent
_REFIT = "export.refit"
"""The one key that is not fairseq's: whether `run/model` gets what `joint-qe refit` adds."""
_REMOVED = {"model.late_features": "give model.fusion=residual for true, and model.fusion=bottleneck for false"}
"""Each with its upgrade step."""


def checked_settings(config: str, overrides: Sequence[str]) -> dict[str, Any]:
    """The keys that the config and the overrides set, without the defaults beneath them."""
    composed, overridden = _composed(config), _overridden(overrides)
    _resolved(config, composed | {"task.data": "."}, overridden)
    return composed | overridden


def _composed(config: str) -> dict[str, Any]:
    compose_config = _compose if Path(config).is_file() else _compose_shipped
    with located(config):
        return _flatten(OmegaConf.to_container(compose_config(config)))


@cache
def _compose_shipped(config: str) -> DictConfig:
    """hydra copies all of fairseq's schemas each time, and these files do not change."""
    return _compose(config)


def _overridden(overrides: Sequence[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for override in overrides:
        key, is_assignment, _ = override.lstrip("+").partition("=")
        if not is_assignment:
            raise JointQeError(f"{override!r} is not an override; write group.key=value, such as model.passes=10")
        try:
            settings |= _flatten(OmegaConf.to_container(OmegaConf.from_dotlist([override.lstrip("+")])))
        except (OmegaConfBaseException, yaml.YAMLError) as error:
            raise JointQeError(f"{key}: cannot read its value ({first_line(error)}); put it in quotes") from None
    return settings


def resolve_config(data: Path, config: str, run: Path, overrides: Sequence[str]) -> DictConfig:
    """The config with its `defaults`, then the overrides, over fairseq's and our own defaults."""
    places = {
        "common.user_dir": str(Path(__file__).parent),
        "task.data": str(data.resolve()),
        "checkpoint.save_dir": str(run.resolve() / "checkpoints"),
    }
    return _resolved(config, _composed(config) | places, _overridden(overrides))


def _resolved(config: str, composed: dict[str, Any], overridden: dict[str, Any]) -> DictConfig:
    settings = composed | overridden
    if not isinstance(refit := settings.pop(_REFIT, None), bool | None):
        raise JointQeError(f"{_REFIT} cannot be {refit!r}; give true or false")
    if settings.get("common.cpu") or not torch.cuda.is_available():
        settings.setdefault("distributed_training.distributed_backend", "gloo")
        settings.setdefault("distributed_training.distributed_world_size", 1)  # fairseq would count the GPUs
    # Whoever asks for a number of updates would not expect the config's epochs to cut them short.
    if settings.get("optimization.max_update") and "optimization.max_epoch" not in overridden:
        settings["optimization.max_epoch"] = 0

    cfg = OmegaConf.structured(FairseqConfig)
    for key, name in settings.items():
        if key.endswith("._name"):
            cfg[key.removesuffix("._name")] = {"_name": name}
    add_defaults(cfg)
    known = _flatten(OmegaConf.to_container(cfg)) | {_REFIT: False}
    for key, value in settings.items():
        if key in _REMOVED:
            raise JointQeError(f"the config key {key} is gone; {_REMOVED[key]}")
        if value == "???":
            raise JointQeError(f"the config {config} needs a value for {key}; add {key}=... to the command")
        if key not in known:
            near = [name for name in known if name.endswith(f".{key}")] or difflib.get_close_matches(key, known, 1)
            hint = f"did you mean {near[0]}?" if near else "docs/reference/config.md lists the keys"
            raise JointQeError(f"unknown config key {key}; {hint}")
        try:
            OmegaConf.update(
                cfg, key, [value] if isinstance(known[key], list) and not isinstance(value, list) else value
            )
        except OmegaConfBaseException as error:
            raise JointQeError(f"{key}: {first_line(error)}; fix its value") from None
    resolved = OmegaConf.create(OmegaConf.to_container(cfg, resolve=True, enum_to_str=True))
    assert isinstance(resolved, DictConfig)
    OmegaConf.update(resolved, _REFIT, refit)
    OmegaConf.set_struct(resolved, True)
    return resolved


def _compose(config: str) -> DictConfig:
    name = config.removesuffix(".yaml")
    if Path(config).is_file():
        folder, name = Path(config).resolve().parent, Path(config).name
    elif (SHIPPED / f"{name}.yaml").is_file():
        folder = SHIPPED
    else:
        shipped = sorted(path.relative_to(SHIPPED).with_suffix("").as_posix() for path in SHIPPED.rglob("*.yaml"))
        raise JointQeError(f"there is no such config; give a YAML file, or one of {', '.join(shipped)}")
    GlobalHydra.instance().clear()
    try:
        # The version holds for the whole process, and fairseq calls what 1.2 took away.
        with initialize_config_dir(str(folder), version_base="1.1"):
            return compose(name, overrides=[f"hydra.searchpath=['file://{SHIPPED}']"])
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
        raise JointQeError(f"{' '.join(str(error).split()):.200}; fix the file") from None


def _flatten(tree: Any) -> dict[str, Any]:
    def leaves(node: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for key, value in node.items():
            if isinstance(value, dict):
                yield from leaves(value, f"{prefix}{key}.")
            else:
                yield f"{prefix}{key}", value

    return dict(leaves(tree, ""))
