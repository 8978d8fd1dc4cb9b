"""The runs that a command asks for."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from urllib.parse import quote

from joint_qe.errors import JointQeError

_LONGEST_NAME = 120
_OUR_KEYS = {"common.seed": "give --seeds", "task.data": "give DATA", "checkpoint.save_dir": "give -o"}


@dataclass(frozen=True)
class Run:
    """`variant` is the config's name with the grid's values."""

    data: Path
    config: str
    variant: str
    overrides: tuple[str, ...]
    seed: int

    @property
    def data_name(self) -> str:
        return self.data.resolve().name

    @property
    def place(self) -> Path:
        """Its folder, inside the output."""
        name = quote(self.variant.replace(" ", "+"), safe="=,+")
        if len(name) > _LONGEST_NAME:
            name = f"{name[:_LONGEST_NAME]}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
        return Path(self.data_name, name, f"seed-{self.seed}")


def plan_runs(
    data: Sequence[Path],
    configs: Sequence[str],
    grid: Sequence[Sequence[str]],
    overrides: Sequence[str],
    seeds: Sequence[int],
) -> list[Run]:
    """Each of `grid` is a key and its values. Every variant gets its first seed before any gets its second."""
    for key, *values in grid:
        if not values or "=" in key:
            raise JointQeError(f"--grid {key}: give a key and then its values, as in --grid model.passes 4 10")
    for key in [axis[0] for axis in grid] + [setting.partition("=")[0] for setting in overrides]:
        if hint := _OUR_KEYS.get(key.lstrip("+")):
            raise JointQeError(f"ablate sets {key} for each run; {hint}")
    points = list(product(*([f"{key}={value}" for value in values] for key, *values in grid)))
    runs = [
        Run(folder, config, " ".join([Path(config).name.removesuffix(".yaml"), *point]), (*overrides, *point), seed)
        for seed, folder, config, point in product(seeds, data, configs, points)
    ]
    ((place, count),) = Counter(run.place for run in runs).most_common(1)
    if count > 1:
        raise JointQeError(f"two runs would share {place}; give each data folder, config, value and seed its own name")
    return runs
