"""The tables and the plot of the corpus-size experiment, from what corpus_size.py recorded."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from joint_qe.evaluation.significance import bootstrap_interval, pearson, williams_p
from joint_qe.outputs.report.plots import intervals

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


def change_in_gain(engine: Engine, other: Engine) -> Figure:
    """The engines translate the same sources, so one resample serves both."""

    def change(*columns: np.ndarray, axis: int = -1) -> np.ndarray:
        return _gain(columns[0], columns[1], columns[2], axis) - _gain(columns[3], columns[4], columns[5], axis)

    columns = _columns(engine) + _columns(other)
    return float(change(*columns)), *bootstrap_interval(change, *columns)


def _correlation(metrics: dict[str, float]) -> Figure:
    return metrics["pearson"], metrics["low"], metrics["high"]


def _accuracy(engine: Engine, model: str) -> Figure:
    return _correlation(engine[model]["metrics"]["hter"])


def _cell(figure: Figure) -> str:
    return "{:.3f} ({:.3f} to {:.3f})".format(*figure)


def _mcc(engine: Engine, head: str, *models: str) -> str:
    return ", ".join(f"{engine[model]['metrics'][head]['mcc']:.3f}" for model in models)


def _markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def _size(engine: Engine) -> str:
    return f"{100 * engine['share']:g}%"


def by_size(engines: Sequence[Engine]) -> str:
    first = engines[0]
    rows: dict[str, Callable[[Engine], str]] = {
        "Training pairs": lambda each: f"{each['pairs']:,}",
        "sacreBLEU": lambda each: f"{each['bleu']:.1f}",
        "Hypotheses whose subwords survive re-encoding": lambda each: f"{each['agreement']['share']:.1%}",
        "On those, the largest error in `tp`": lambda each: f"{each['agreement']['largest_difference']:.1e}",
        "Mean HTER": lambda each: f"{np.mean(each['hter']):.3f}",
        "Pearson, no features": lambda each: _cell(_accuracy(each, _WITHOUT)),
        "Pearson, with features": lambda each: _cell(_accuracy(each, _WITH)),
        "**The features' gain**": lambda each: _cell(gain(each)),
        "Williams' p": lambda each: f"{williams_p(*_columns(each)):.1g}",
        f"The gain, less that at {_size(first)}": lambda e: "" if e is first else _cell(change_in_gain(e, first)),
        "MT words' MCC, without and with": lambda each: _mcc(each, "mt_words", _WITHOUT, _WITH),
        "Source words' MCC, without and with": lambda each: _mcc(each, "src_words", _WITHOUT, _WITH),
    }
    table = ([name, *map(cell, engines)] for name, cell in rows.items())
    return _markdown(["Corpus", *map(_size, engines)], (row for row in table if any(row[1:])))


def by_feature(engines: Sequence[Engine]) -> str:
    rows = (
        [f"`{name}`", *(_cell(_correlation(each["correlations"][name])) for each in engines)]
        for name in engines[0]["correlations"]
    )
    return _markdown(["Feature", *map(_size, engines)], rows)


def by_model(engines: Sequence[Engine]) -> str:
    """Of the largest engine."""
    engine = engines[-1]
    rows = (
        [
            f"`{model}`",
            _cell(_accuracy(engine, model)),
            "" if model == _WITH else _cell(gain(engine, model, _WITH)),
            f"{own['bleu']:.1f}" if "bleu" in own else "",
            f"{own['seconds'] / 60:.0f}",
        ]
        for model, own in engine.items()
        if isinstance(own, dict) and "estimates" in own
    )
    return _markdown(["Model", "Pearson", f"Less that of `{_WITH}`", "BLEU", "Minutes"], rows)


TABLES = {"sizes": by_size, "features": by_feature, "models": by_model}


def plot(engines: Sequence[Engine]) -> str:
    """As SVG."""
    confidence = (_correlation(each["correlations"]["tp"]) for each in engines)
    series = {
        "-tp alone": [(-value, -high, -low) for value, low, high in confidence],
        "no features": [_accuracy(each, _WITHOUT) for each in engines],
        "with features": [_accuracy(each, _WITH) for each in engines],
    }
    return intervals([f"{_size(each)} of the corpus" for each in engines], series, "Pearson with HTER, 95% interval")
