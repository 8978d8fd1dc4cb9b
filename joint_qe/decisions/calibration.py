"""From a scorer's scores to a label's own scale, an interval and a decision, each with a guarantee.

The guarantees hold for new segments that are drawn as the labelled ones were.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from joint_qe.errors import JointQeError
from joint_qe.formats.versions import check_version
from joint_qe.options import CalibrationOptions
from joint_qe.records import Estimate

FORMAT_VERSION = 1
FEWEST_ROWS = 100

_CUTOFFS = {"da_raw": 70.0, "hter": 0.3}
_RANGES = {"da_raw": (0.0, 100.0), "hter": (0.0, 1.0)}
_LEFT_OUT_OF_SIGNATURE = ("joint-qe:", "precision:")


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """
    Attributes:
        scores, values: The corners of the curve from a score to the label.
        radius: Half of the interval's width, before it is cut to `bounds`.
        threshold: The lowest score that is accepted. None if no score earns the guarantee.
        accepted: How many of the `rows` that it was fitted on it accepts.
    """

    signature: str
    options: CalibrationOptions
    scores: list[float]
    values: list[float]
    radius: float
    bounds: Sequence[float] | None
    threshold: float | None
    rows: int
    accepted: int

    @classmethod
    def fit(
        cls, estimates: Sequence[Estimate], labels: Sequence[float], options: CalibrationOptions, signature: str
    ) -> "Calibration":
        options = settled(options, labels)
        scores, gold = np.array([estimate.score for estimate in estimates]), np.array(labels)
        # The curve's own rows would flatter it, so the interval comes from the other half.
        fitted, held_out = np.array_split(np.random.default_rng(0).permutation(len(gold)), 2)
        corners = _rising_curve(scores[fitted], gold[fitted], rising=options.label != "hter")
        errors = np.sort(np.abs(np.interp(scores[held_out], *corners) - gold[held_out]))
        eligible = np.array([not estimate.flags for estimate in estimates])
        threshold = _lowest_safe_score(scores[eligible], is_bad(gold[eligible], options), options)
        bounds = _RANGES.get(options.label)
        return cls(
            signature=signature,
            options=options,
            scores=corners[0],
            values=corners[1],
            radius=float(errors[math.ceil((len(errors) + 1) * options.coverage - 1e-9) - 1]),
            bounds=bounds if bounds and bounds[0] <= gold.min() and gold.max() <= bounds[1] else None,
            threshold=threshold,
            rows=len(gold),
            accepted=0 if threshold is None else int((scores[eligible] >= threshold).sum()),
        )

    def apply(self, estimate: Estimate) -> Estimate:
        """A flagged row is never accepted: its score does not speak for all of it."""
        value = float(np.interp(estimate.score, self.scores, self.values))
        lowest, highest = self.bounds or (-math.inf, math.inf)
        is_accepted = self.threshold is not None and estimate.score >= self.threshold and not estimate.flags
        interval = max(value - self.radius, lowest), min(value + self.radius, highest)
        return replace(estimate, calibrated=value, interval=interval, decision="accept" if is_accepted else "review")

    @property
    def guarantee(self) -> str:
        options = self.options
        bad = f"{options.label} {'over' if options.label == 'hter' else 'under'} {options.cutoff:g}"
        return (
            f"at most {100 * options.risk:g}% of accepted segments are bad ({bad}), "
            f"at {100 * options.confidence:g}% confidence"
        )

    def check_scorer(self, path: object, signature: str) -> None:
        ours, theirs = (
            [part for part in whole.split("|") if not part.startswith(_LEFT_OUT_OF_SIGNATURE)]
            for whole in (self.signature, signature)
        )
        if ours != theirs:
            raise JointQeError(
                f"{path} was fitted for the scorer {'|'.join(ours)}, and this one is {'|'.join(theirs)}; "
                "use the same model and options, or calibrate again"
            )

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        hint = "give the file that joint-qe calibrate wrote"
        try:
            saved = json.loads(path.read_bytes())
            check_version(path, saved.pop("format_version"), FORMAT_VERSION)
            calibration = cls(**saved | {"options": CalibrationOptions(**saved["options"])})
            calibration.apply(Estimate(src="", mt="", score=0.0))
        except JointQeError:
            raise
        except OSError as error:
            raise JointQeError(f"{path}: {error.strerror}; {hint}") from None
        except (ValueError, TypeError, KeyError, AttributeError):
            raise JointQeError(f"{path} is cut off, or is not a calibration; {hint}") from None
        return calibration


def settled(options: CalibrationOptions, labels: Sequence[float]) -> CalibrationOptions:
    """Fill in the cutoff, and refuse labels that cannot carry the guarantees."""
    cutoff = _CUTOFFS.get(options.label) if options.cutoff is None else options.cutoff
    if cutoff is None:
        raise JointQeError(f"say which {options.label} is bad: give --cutoff, under which a segment needs review")
    for_interval = 2 * math.ceil(options.coverage / (1 - options.coverage) - 1e-9)
    fewest = max(FEWEST_ROWS, for_interval, 2 * _fewest_accepted(options))
    if len(labels) < fewest:
        raise JointQeError(
            f"{len(labels):,} rows with {options.label} are too few; "
            f"these guarantees need at least {fewest:,}, and a few hundred do better"
        )
    return replace(options, cutoff=cutoff)


def is_bad(labels: np.ndarray, options: CalibrationOptions) -> np.ndarray:
    assert options.cutoff is not None
    return labels > options.cutoff if options.label == "hter" else labels < options.cutoff


def _rising_curve(scores: np.ndarray, labels: np.ndarray, rising: bool) -> tuple[list[float], list[float]]:
    """Isotonic regression, with each step drawn at its centre so that the curve has no jumps."""
    from scipy.optimize import isotonic_regression

    distinct, places, counts = np.unique(scores, return_inverse=True, return_counts=True)
    fit = isotonic_regression(np.bincount(places, labels) / counts, weights=counts, increasing=rising)
    starts = fit.blocks[:-1]
    return (np.add.reduceat(distinct * counts, starts) / fit.weights).tolist(), fit.x[starts].tolist()


def _fewest_accepted(options: CalibrationOptions) -> int:
    """With fewer rows than this, even no bad one among them proves too little."""
    return math.ceil(math.log(1 - options.confidence) / math.log(1 - options.risk))


def _lowest_safe_score(scores: np.ndarray, bad: np.ndarray, options: CalibrationOptions) -> float | None:
    """Lower the threshold while an exact binomial test still rejects "more than `risk` are bad".

    Stopping at the first failure needs no correction for the number of tests. The first test takes
    enough rows that one early bad row does not end it.
    """
    from scipy.stats import binom

    order = np.argsort(-scores, kind="stable")
    scores, bad_so_far = scores[order], bad[order].cumsum()
    fewest = _fewest_accepted(options)
    first = max(fewest, min(0.15 * len(scores), 3.5 * fewest))
    threshold = None
    for count in np.flatnonzero(np.diff(scores, append=-np.inf)) + 1:  # rows that tie go in together
        if count >= first:
            if binom.cdf(bad_so_far[count - 1], count, options.risk) > 1 - options.confidence:
                break
            threshold = float(scores[count - 1])
    return threshold
