"""How often `compare` sees a difference between engines that are equally good.

.venv/bin/python experiments/equal_engines.py

Each draw gives every engine its scores from one distribution. "Real" is the conclusion that one engine is the best.
"Worse" is that verdict on any engine, and includes "real".
"""

import argparse
from collections.abc import Callable

import numpy as np

from joint_qe.evaluation.significance import compare_systems

Shape = tuple[int, int]
"""Engines, and segments."""

SCORES: dict[str, Callable[[np.random.Generator, Shape], np.ndarray]] = {
    "normal": lambda rng, shape: rng.normal(75, 10, shape),
    "skewed": lambda rng, shape: 100 - rng.lognormal(1.5, 1.2, shape),
    "rare disasters": lambda rng, shape: np.where(rng.random(shape) < 0.1, 0, rng.normal(90, 2, shape)),
    "many ties": lambda rng, shape: rng.uniform(60, 95, shape[1]) - 30 * (rng.random(shape) < 0.2),
}


def false_alarms(kind: str, engines: int, segments: int, draws: int) -> tuple[float, float]:
    """The shares of draws that say "real", and that say "worse"."""
    rng, real, worse = np.random.default_rng([engines, segments]), 0, 0
    for _ in range(draws):
        scores = SCORES[kind](rng, (engines, segments))
        _, *others = compare_systems({str(engine): own for engine, own in enumerate(scores)})
        real += all(other.is_behind for other in others)
        worse += any(other.is_behind for other in others)
    return real / draws, worse / draws


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--draws", type=int, default=2000)
    parser.add_argument("--segments", type=int, nargs="+", default=[2, 5, 10, 30, 200])
    args = parser.parse_args()
    print("scores", "engines", "segments", "real", "worse", sep="\t")
    for kind in SCORES:
        for engines in (2, 5):
            for segments in args.segments:
                shares = false_alarms(kind, engines, segments, args.draws)
                print(kind, engines, segments, *(f"{share:.2%}" for share in shares), sep="\t", flush=True)


if __name__ == "__main__":
    main()
