"""The table of runners."""

import torch

from joint_qe.model.runners.cast import CastRunner
from joint_qe.model.runners.int8 import Int8ScoringRunner
from joint_qe.model.runners.onednn import OneDnnRunner
from joint_qe.model.runners.plain import Runner

# Scoring takes the first that suits, so the fastest come first.
RUNNERS: dict[str, type[Runner]] = {
    "int8": Int8ScoringRunner,
    "onednn": OneDnnRunner,
    "cast": CastRunner,
}


def scoring_runner(precision: str, device: torch.device) -> type[Runner]:
    return next(runner for runner in RUNNERS.values() if runner.suits(precision, device))
