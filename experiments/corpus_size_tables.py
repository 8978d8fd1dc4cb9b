"""The table of the corpus-size experiment, from what corpus_size.py recorded."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from joint_qe.evaluation.significance import bootstrap_interval, pearson

Engine = dict[str, Any]
Figure = tuple[float, float, float]
"""A value, and the ends of its 95% interval."""

_WITHOUT, _WITH = "no-features", "features"


def read_engines(folder: Path) -> list[Engine]:
    """Those that have both models, smallest first."""
    engines = (json.loads(path.read_bytes()) for path in folder.glob("*.json"))
    return sorted((each for each in engines if _WITH in each and _WITHOUT in each), key=lambda each: each["share"])


def _columns(engine: Engine, model: str = _WITH, baseline: str = _WITHOUT) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.array(engine[model]["estimates"]), np.array(engine[baseline]["estimates"]), np.array(engine["hter"])


def _gain(ours: np.ndarray, baseline: np.ndarray, gold: np.ndarray, axis: int = -1) -> np.ndarray:
    return pearson(ours, gold, axis) - pearson(baseline, gold, axis)


def gain(engine: Engine, model: str = _WITH, baseline: str = _WITHOUT) -> Figure:
    columns = _columns(engine, model, baseline)
    return float(_gain(*columns)), *bootstrap_interval(_gain, *columns)


def by_size(engines: Sequence[Engine]) -> list[list[str]]:
    def gain_of(model: str, baseline: str) -> Callable[[Engine], str]:
        """Only the largest engine has every model."""
        return lambda each: "{:+.3f} ({:+.3f} to {:+.3f})".format(*gain(each, model, baseline)) if model in each else ""

    rows: dict[str, Callable[[Engine], str]] = {
        "Training pairs": lambda each: f"{each['pairs']:,}",
        "The engine's BLEU": lambda each: f"{each['bleu']:.1f}",
        "XLM-R alone": lambda each: f"{each[_WITHOUT]['metrics']['hter']['pearson']:.3f}",
        "Gain from six features at 4 passes": gain_of(_WITH, _WITHOUT),
        "Further gain from all seven at 30": gain_of("all-seven", _WITH),
        "Or from training the engine too": gain_of("nmt-full", _WITH),
    }
    return [[name, *map(cell, engines)] for name, cell in rows.items()]
