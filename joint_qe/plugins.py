"""Reaches the code that needs fairseq through entry points, so that `joint_qe` never imports it."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.metadata import entry_points
from typing import Any

from joint_qe.errors import JointQeError


def load_plugin(name: str, purpose: str) -> Callable[..., Any]:
    (entry_point,) = entry_points(group="joint_qe.plugins", name=name)
    try:
        # fairseq imports DeepSpeed, whose logger would keep writing among our results.
        with redirect_stdout(sys.stderr):
            return entry_point.load()
    except ModuleNotFoundError as error:
        raise JointQeError(
            f"{purpose} needs fairseq, and {error.name} is not installed. Install joint-qe's train extra "
            "(pip install '.[train]' in a clone), then run: pip install --no-deps fairseq==0.12.2"
        ) from None
