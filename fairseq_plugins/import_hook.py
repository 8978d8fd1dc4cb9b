"""Makes the official fairseq 0.12.2 work on current Python and torch, without editing its files.

The stock commands import fairseq before the user dir, so `zz_joint_qe.pth` starts this file at fairseq's first
import. It acts only when one of the modules in `_PATCHES` loads.
"""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

Load = Callable[[ModuleType], None]


def _allow_config_defaults(module: ModuleType, load: Load) -> None:
    """Python 3.11 refuses unhashable dataclass defaults, and fairseq nests its configs that way."""
    import dataclasses

    stock = dataclasses.dataclass
    made: list[type] = []

    def hashable_dataclass(cls: type) -> type:
        made.append(stock(cls))
        cls.__hash__ = object.__hash__  # type: ignore[assignment,method-assign]
        return cls

    dataclasses.dataclass = hashable_dataclass  # type: ignore[assignment]
    try:
        load(module)
    finally:
        dataclasses.dataclass = stock
        for cls in made:
            cls.__hash__ = None  # type: ignore[assignment,method-assign]


def _allow_checkpoints(module: ModuleType, load: Load) -> None:
    """Let `torch.load` read the few plain classes in fairseq's checkpoints, with `weights_only` still on."""
    import argparse
    import collections

    import numpy as np
    import torch
    from fairseq.logging import meters

    load(module)
    old_meters = [
        (getattr(meters, name), f"fairseq.meters.{name}") for name in ("AverageMeter", "StopwatchMeter", "TimeMeter")
    ]
    # With --eval-bleu, the meters hold arrays of numbers. NumPy 2 moved the two functions that rebuild them.
    builders = {"_reconstruct": np.zeros(0).__reduce__()[0], "scalar": np.float64().__reduce__()[0]}
    arrays: list = [np.ndarray, np.dtype, *(type(np.dtype(code)) for code in "ilqfd")]
    arrays += [(f, f"numpy.{core}.multiarray.{name}") for name, f in builders.items() for core in ("core", "_core")]
    torch.serialization.add_safe_globals([argparse.Namespace, collections.defaultdict, dict, *old_meters, *arrays])


def _drop_fast_path(module: ModuleType, load: Load) -> None:
    """The encoder's fused path skips dropout, uses stale copies of the weights and fails on left padding."""
    import torch

    load(module)
    layer_class = module.TransformerEncoderLayerBase
    stock_init = layer_class.__init__
    copies = [f"{name}_{kind}" for name in ("in_proj", "out_proj", "fc1", "fc2") for kind in ("weight", "bias")]

    def init(layer: torch.nn.Module, *args: object, **kwargs: object) -> None:
        stock_init(layer, *args, **kwargs)
        for name in copies:
            layer._parameters.pop(name, None)
        vars(layer)["can_use_fastpath"] = False

    def load_state(layer: torch.nn.Module, state: dict, prefix: str, *args: object) -> None:
        for name in copies:
            state.pop(prefix + name, None)
        super(layer_class, layer)._load_from_state_dict(state, prefix, *args)

    layer_class.__init__ = init
    layer_class._load_from_state_dict = load_state


def _keep_inherited_config(module: ModuleType, load: Load) -> None:
    """fairseq-hydra-train lays fairseq's defaults over all that a config inherits. For our task they go beneath."""
    load(module)
    stock_init = module.hydra_init

    def hydra_init(cfg_name: str = "config") -> None:
        ours = _composed_config(cfg_name) if cfg_name != "config" else None
        stock_init(cfg_name)
        if ours is not None:
            module.ConfigStore.instance().store(cfg_name, module.OmegaConf.merge(module.FairseqConfig, ours))

    vars(module)["hydra_init"] = hydra_init


def _composed_config(name: str) -> object:
    """The config that the command line names, or None if it is not one of our task."""
    import os
    import warnings

    from hydra import compose, initialize_config_dir
    from hydra._internal.utils import get_args_parser
    from hydra.errors import HydraException
    from omegaconf import OmegaConf

    folder = get_args_parser().parse_known_args()[0].config_dir
    if folder is None:
        return None
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            initialize_config_dir(os.path.abspath(folder), version_base="1.1"),
        ):
            config = compose(name)
    except HydraException:  # the stock command reports it
        return None
    is_ours = OmegaConf.select(config, "task._name") == "joint_qe"
    return OmegaConf.to_container(config) if is_ours else None


_PATCHES = {
    "fairseq.dataclass.initialize": _keep_inherited_config,
    "fairseq.dataclass.configs": _allow_config_defaults,
    "fairseq.models.transformer.transformer_config": _allow_config_defaults,
    "fairseq.checkpoint_utils": _allow_checkpoints,
    "fairseq.modules.transformer_layer": _drop_fast_path,
}


class _PatchingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        _PATCHES[self.name](module, super().exec_module)


class FairseqFinder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in _PATCHES else None
        if spec and spec.origin:
            spec.loader = _PatchingLoader(name, spec.origin)
        return spec


def install() -> None:
    """For a clone that was never installed, and so has no start-up file."""
    if FairseqFinder not in sys.meta_path:
        sys.meta_path.insert(0, FairseqFinder)
