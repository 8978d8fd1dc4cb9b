"""Reads fairseq's checkpoints with torch alone, and never runs pickled code.

Our checkpoints carry a model folder's files, packed as tensors, so they need nothing else to open.
"""

import argparse
import collections
import pickle
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from joint_qe.errors import JointQeError
from joint_qe.files.versions import check_version

FORMAT_VERSION = 2
"""Version 1 packs a folder of version 4 or lower, whose manifest and weights are migrated as any folder's are."""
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


def pack(folder: Path) -> dict[str, Any]:
    """A folder's files, in a form that `torch.load` reads without running code."""
    contents = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    files = {name: torch.tensor(bytearray(content), dtype=torch.uint8) for name, content in contents.items()}
    return {"format_version": FORMAT_VERSION, "files": files}


@contextmanager
def unpacked(packed: Mapping[str, Any]) -> Iterator[Path]:
    """A temporary folder with the files that `pack` was given."""
    check_version("the checkpoint", packed["format_version"], FORMAT_VERSION)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        for name, content in packed["files"].items():
            path = (folder / name).resolve()
            if not path.is_relative_to(folder):
                raise JointQeError(f"the checkpoint names the file {name!r} outside its folder; do not use it")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.numpy().tobytes())
        yield folder
