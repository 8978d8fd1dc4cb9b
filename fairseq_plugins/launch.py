"""`joint-qe train`: composes a config as hydra does, and hands it to fairseq's own trainer."""

import difflib
import os
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import torch
import yaml
from fairseq.dataclass.configs import FairseqConfig
from fairseq.dataclass.initialize import add_defaults
from fairseq.distributed import utils as distributed_utils
from fairseq_cli.train import main as fairseq_train
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from joint_qe.checkpoints import export
from joint_qe.data.files import writing_file
from joint_qe.data.prepared import list_splits
from joint_qe.errors import JointQeError, first_line, located

SHIPPED = Path(str(files("joint_qe.configs") / "base.yaml")).parent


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
        export(best if best.exists() else checkpoints / "checkpoint_last.pt", run / "model")


def run_trainer(cfg: DictConfig) -> None:
    GlobalHydra.instance().clear()
    try:
        distributed_utils.call_main(cfg, fairseq_train)
    except torch.multiprocessing.ProcessRaisedException as error:  # on several GPUs, fairseq starts workers
        _, is_ours, message = str(error).rpartition(f"{JointQeError.__name__}: ")
        if not is_ours:
            raise
        raise JointQeError(message.strip()) from None


def resolve_config(data: Path, config: str, run: Path, overrides: Sequence[str]) -> DictConfig:
    """The config with its `defaults`, then the overrides, over fairseq's and our own defaults."""
    with located(config):
        settings = _flatten(OmegaConf.to_container(_compose(config)))
    settings |= {
        "common.user_dir": str(Path(__file__).parent),
        "task.data": str(data.resolve()),
        "checkpoint.save_dir": str(run.resolve() / "checkpoints"),
    }
    for override in overrides:
        key, is_assignment, _ = override.lstrip("+").partition("=")
        if not is_assignment:
            raise JointQeError(f"{override!r} is not an override; write group.key=value, such as model.passes=10")
        try:
            settings |= _flatten(OmegaConf.to_container(OmegaConf.from_dotlist([override.lstrip("+")])))
        except (OmegaConfBaseException, yaml.YAMLError) as error:
            raise JointQeError(f"{key}: cannot read its value ({first_line(error)}); put it in quotes") from None
    if settings.get("common.cpu") or not torch.cuda.is_available():
        settings.setdefault("distributed_training.distributed_backend", "gloo")
    # Whoever asks for a number of updates would not expect the config's epochs to cut them short.
    overridden = {override.lstrip("+").partition("=")[0] for override in overrides}
    if settings.get("optimization.max_update") and "optimization.max_epoch" not in overridden:
        settings["optimization.max_epoch"] = 0

    cfg = OmegaConf.structured(FairseqConfig)
    for key, name in settings.items():
        if key.endswith("._name"):
            cfg[key.removesuffix("._name")] = {"_name": name}
    add_defaults(cfg)
    known = _flatten(OmegaConf.to_container(cfg))
    for key, value in settings.items():
        if value == "???":
            raise JointQeError(f"the config {config} needs a value for {key}; add {key}=... to the command")
        if key not in known:
            near = [each for each in known if each.endswith(f".{key}")] or difflib.get_close_matches(key, known, 1)
            mend = f"did you mean {near[0]}?" if near else "docs/training.md lists the keys"
            raise JointQeError(f"unknown config key {key}; {mend}")
        try:
            OmegaConf.update(
                cfg, key, [value] if isinstance(known[key], list) and not isinstance(value, list) else value
            )
        except OmegaConfBaseException as error:
            raise JointQeError(f"{key}: {first_line(error)}; mend its value") from None
    resolved = OmegaConf.create(OmegaConf.to_container(cfg, resolve=True, enum_to_str=True))
    assert isinstance(resolved, DictConfig)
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
        raise JointQeError(f"{' '.join(str(error).split()):.200}; mend the file") from None


def _flatten(tree: Any) -> dict[str, Any]:
    def leaves(node: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for key, value in node.items():
            if isinstance(value, dict):
                yield from leaves(value, f"{prefix}{key}.")
            else:
                yield f"{prefix}{key}", value

    return dict(leaves(tree, ""))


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
