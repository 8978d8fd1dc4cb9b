"""A DeepSpeed config, completed from fairseq's flags and checked against them."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from joint_qe.errors import JointQeError, first_line, located
from joint_qe.model.memory import Sharding

SHIPPED = Path(str(files("joint_qe.configs") / "base.yaml")).parent / "deepspeed"

_OURS_ALONE = {
    "optimizer": "--optimizer",
    "scheduler": "--lr-scheduler",
    "amp": "--precision",
    "torch_autocast": "--precision",
}


def shipped_configs() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.json"))


def read_config(name: str) -> dict[str, Any]:
    path = Path(name) if Path(name).is_file() else SHIPPED / f"{name}.json"
    if not path.is_file():
        raise JointQeError(
            f"{name}: no such DeepSpeed config; give a JSON file or one of {', '.join(shipped_configs())}"
        )
    try:
        config = json.loads(path.read_bytes())
        stage = config["zero_optimization"]["stage"]
    except ValueError as error:
        raise JointQeError(f"{name}: this is not JSON ({first_line(error)}); fix the file") from None
    except (KeyError, TypeError):
        stage = None
    if stage not in (1, 2, 3):
        raise JointQeError(f"{name}: set zero_optimization.stage to 1, 2 or 3")
    return config


def sharding_of(config: dict[str, Any], processes: int) -> Sharding:
    zero = config["zero_optimization"]
    offloads = ((zero.get(key) or {}).get("device", "none") != "none" for key in ("offload_optimizer", "offload_param"))
    return Sharding(zero["stage"], processes, *offloads)


def complete_config(name: str, cfg: DictConfig, precision: str) -> dict[str, Any]:
    """fairseq's flags decide. The file may leave a setting out, say `auto`, or agree."""
    clashing_flags = {
        "--zero-sharding": cfg.distributed_training.zero_sharding != "none",
        "--ddp-backend fully_sharded": cfg.distributed_training.ddp_backend == "fully_sharded",
        "--use-bmuf": cfg.optimization.use_bmuf,
        "--store-ema": cfg.ema.store_ema,
    }
    for flag, is_set in clashing_flags.items():
        if is_set:
            raise JointQeError(f"{flag} does not work with --deepspeed; drop one of them")

    config = read_config(name)
    rows, accumulation = cfg.dataset.batch_size or 1, cfg.optimization.update_freq[0]
    processes = cfg.distributed_training.distributed_world_size
    decided = {
        "train_micro_batch_size_per_gpu": (rows, "--batch-size"),
        "gradient_accumulation_steps": (accumulation, "--update-freq"),
        "train_batch_size": (rows * accumulation * processes, "--batch-size, --update-freq and the process count"),
        "gradient_clipping": (cfg.optimization.clip_norm, "--clip-norm"),
        "bf16.enabled": (precision == "bf16", "--precision"),
        "fp16.enabled": (precision == "fp16", "--precision"),
        "managed_gradient_accumulation": (False, "--update-freq"),
    }
    with located(name):
        for key, flag in _OURS_ALONE.items():
            if key in config:
                raise JointQeError(f"its {key} section contradicts {flag}, which decides that; remove the section")
        for key, (value, flag) in decided.items():
            section, _, leaf = key.rpartition(".")
            holder = config.setdefault(section, {}) if section else config
            if holder.get(leaf, "auto") not in ("auto", value):
                raise JointQeError(
                    f"its {key} is {json.dumps(holder[leaf])}, and by {flag} it is {json.dumps(value)}; "
                    "remove it from the file, or make them agree"
                )
            holder[leaf] = value
    # The trainer scales the loss by the true row count, so DeepSpeed must not divide it again.
    config |= {"gradient_accumulation_steps": 1, "train_batch_size": rows * processes}
    # fairseq's own optimizer runs the step, which also spares DeepSpeed's compiled ones.
    return config | {"zero_allow_untested_optimizer": True, "zero_force_ds_cpu_optimizer": False}
