"""Reads fairseq's checkpoints with torch alone, and never runs pickled code."""

import argparse
import collections
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from joint_qe.bundle import FORMAT_VERSION, save_model
from joint_qe.errors import JointQeError
from joint_qe.formats.versions import check_version

STATE_KEY = "joint_qe"
"""Where our packed files are in a checkpoint's task state, and the prefix of our weights."""


@contextmanager
def opening_checkpoint(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise JointQeError(f"{path}: there is no such file; check the path") from None
    except pickle.UnpicklingError:
        raise JointQeError(
            f"{path} is not a checkpoint of plain weights, and its pickled code will not be run; check the file"
        ) from None
    except (OSError, RuntimeError, EOFError):
        raise JointQeError(f"{path} is cut off or is not a checkpoint; check the file, or copy it again") from None


def read_checkpoint(path: Path) -> dict[str, Any]:
    """Open one of our training checkpoints. Tensors stay on disk until they are used."""
    plain = [argparse.Namespace, collections.defaultdict, dict]
    known = torch.serialization.get_safe_globals()
    with opening_checkpoint(path), torch.serialization.safe_globals([c for c in plain if c not in known]):
        state = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    if not isinstance(state, dict) or STATE_KEY not in (state.get("task_state") or {}):
        raise JointQeError(
            f"{path} is not a joint-qe checkpoint; give one trained with --task joint_qe (an NMT model goes to --nmt)"
        )
    check_version(path, state["task_state"][STATE_KEY]["format_version"], FORMAT_VERSION)
    return state


def export(checkpoint: Path, folder: Path) -> None:
    state = read_checkpoint(checkpoint)
    weights = {name.removeprefix(f"{STATE_KEY}."): weight for name, weight in state["model"].items()}
    save_model(state["task_state"][STATE_KEY], weights, folder)
