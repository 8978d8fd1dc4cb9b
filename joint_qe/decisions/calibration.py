"""From a scorer's scores to a label's own scale, an interval and a decision, each with a guarantee.

The guarantees hold for new segments that are drawn as the labelled ones were.
"""

import json
import logging
import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from joint_qe.decisions.threshold import fewest_accepted, lowest_safe_score
from joint_qe.errors import JointQeError, located
from joint_qe.files.versions import check_version
from joint_qe.options import CalibrationOptions, checked
from joint_qe.records import Estimate

FORMAT_VERSION = 2
"""Version 1 had no `quantiles`, so it cannot warn of an unlike job."""
FEWEST_ROWS = 100

_CUTOFFS = {"da_raw": 70.0, "quality_100": 70.0, "hter": 0.3, "major_error": 0.5}
_RANGES = {"da_raw": (0.0, 100.0), "quality_100": (0.0, 100.0), "hter": (0.0, 1.0), "major_error": (0.0, 1.0)}
_HIGHER_IS_WORSE = ("hter", "major_error")
_QUANTILES = np.linspace(0.05, 0.95, 19)
_LEAST_DRIFT = 0.15
_LEFT_OUT_OF_SIGNATURE = ("joint-qe:", "precision:")

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """
    Attributes:
        scores, values: The corners of the curve from a score to the label.
        radius: Half of the interval's width, before it is cut to `bounds`.
        threshold: The lowest score that is accepted. None if no score earns the guarantee.
        accepted: How many of the `rows` that it was fitted on it accepts.
        quantiles: Some of those rows' scores, each with the share of rows that score no higher.
    """

    __pydantic_config__ = ConfigDict(allow_inf_nan=False)

    signature: str
    options: CalibrationOptions
    scores: list[float]
    values: list[float]
    radius: float
    bounds: Sequence[float] | None
    threshold: float | None
    rows: int
    accepted: int
    quantiles: list[tuple[float, float]] = field(default_factory=list)

    @classmethod
    def fit(
        cls, estimates: Sequence[Estimate], labels: Sequence[float], options: CalibrationOptions, signature: str
    ) -> "Calibration":
        options = settled(options, labels)
        scores, gold = np.array([estimate.score for estimate in estimates]), np.array(labels)
        # The curve's own rows would flatter it, so the interval comes from the other half.
        fitted, held_out = np.array_split(np.random.default_rng(0).permutation(len(gold)), 2)
        corners = _rising_curve(scores[fitted], gold[fitted], rising=options.label not in _HIGHER_IS_WORSE)
        errors = np.sort(np.abs(np.interp(scores[held_out], *corners) - gold[held_out]))
        eligible = np.array([not estimate.flags for estimate in estimates])
        threshold = lowest_safe_score(
            scores[eligible], is_bad(gold[eligible], options), options.risk, options.confidence
        )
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
            quantiles=[(float(score), float((scores <= score).mean())) for score in np.quantile(scores, _QUANTILES)],
        )

    def calibrated(self, estimate: Estimate) -> Estimate:
        """The estimate with its value on the label's scale, and an interval."""
        value = float(np.interp(estimate.score, self.scores, self.values))
        lowest, highest = self.bounds or (-math.inf, math.inf)
        interval = max(value - self.radius, lowest), min(value + self.radius, highest)
        return replace(estimate, calibrated=value, interval=interval)

    def watching(self, estimates: Iterable[Estimate]) -> Iterator[Estimate]:
        """At the end it warns if the job's scores are spread unlike the labelled rows' (Kolmogorov-Smirnov, 0.1%)."""
        edges, counts = [score for score, _ in self.quantiles], [0] * (len(self.quantiles) + 1)
        for estimate in estimates:
            counts[bisect_left(edges, estimate.score)] += not estimate.error
            yield estimate
        if not (edges and (rows := sum(counts))):
            return
        shares = zip(np.cumsum(counts) / rows, self.quantiles, strict=False)
        ours, (score, theirs) = max(shares, key=lambda pair: abs(pair[0] - pair[1][1]))
        if abs(ours - theirs) > max(_LEAST_DRIFT, 1.95 * math.sqrt(1 / rows + 1 / self.rows)):
            logger.warning(
                "this job is unlike the calibration's rows: %.0f%% of it scores %.3g or less, against %.0f%% of those. "
                "The guarantee may not hold; label some of this job, and calibrate again",
                *(100 * ours, score, 100 * theirs),
            )

    @property
    def guarantee(self) -> str:
        options = self.options
        bad = f"{options.label} {'over' if options.label == 'hter' else 'under'} {options.cutoff:g}"
        bad = "a major error" if options.label == "major_error" else bad
        return (
            f"at most {100 * options.risk:g}% of accepted segments are bad ({bad}), "
            f"at {100 * options.confidence:g}% confidence"
        )

    def check_scorer(self, path: object, signature: str) -> None:
        wholes = self.signature, signature
        # Naming the languages changes no score, but a calibration for one pair is no good for another.
        left_out = _LEFT_OUT_OF_SIGNATURE + ("lang:",) * (not all("|lang:" in whole for whole in wholes))
        ours, theirs = ([part for part in whole.split("|") if not part.startswith(left_out)] for whole in wholes)
        if ours != theirs:
            raise JointQeError(
                f"{path} was fitted for the scorer {'|'.join(ours)}, and this one is {'|'.join(theirs)}; "
                "use the same model and options, or calibrate again; joint-qe models lists the shipped models' weights"
            )

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        hint = "give the file that joint-qe calibrate wrote"
        try:
            content = path.read_bytes()
            check_version(path, json.loads(content)["format_version"], FORMAT_VERSION)
            calibration = TypeAdapter(cls).validate_json(content, strict=True)
            with located(f"{path}, options"):
                checked(calibration.options)
            if key := calibration._impossible_key():
                raise JointQeError(f"{path}: its {key} cannot be right; {hint}")
        except JointQeError:
            raise
        except ValidationError as error:
            fault = error.errors()[0]
            raise JointQeError(
                f"{path}: its {'.'.join(map(str, fault['loc']))} is wrong ({fault['msg']}); {hint}"
            ) from None
        except OSError as error:
            raise JointQeError(f"{path}: {error.strerror}; {hint}") from None
        except (ValueError, TypeError, KeyError, AttributeError):
            raise JointQeError(f"{path} is cut off, or is not a calibration; {hint}") from None
        return calibration

    def _impossible_key(self) -> str | None:
        faults = {
            "radius": self.radius < 0,
            "scores": not self.scores or self.scores != sorted(self.scores),
            "values": len(self.values) != len(self.scores),
            "bounds": self.bounds is not None and not (len(self.bounds) == 2 and self.bounds[0] < self.bounds[1]),
            "rows": self.rows < 1,
            "options.cutoff": self.options.cutoff is None,
        }
        return next((key for key, is_wrong in faults.items() if is_wrong), None)


def settled(options: CalibrationOptions, labels: Sequence[float]) -> CalibrationOptions:
    """Fill in the cutoff, and refuse labels that cannot carry the guarantees."""
    cutoff = _CUTOFFS.get(options.label) if options.cutoff is None else options.cutoff
    if cutoff is None:
        raise JointQeError(f"say which {options.label} is bad: give --cutoff, under which a segment needs review")
    for_interval = 2 * math.ceil(options.coverage / (1 - options.coverage) - 1e-9)
    fewest = max(FEWEST_ROWS, for_interval, 2 * fewest_accepted(options.risk, options.confidence))
    if len(labels) < fewest:
        raise JointQeError(
            f"{len(labels):,} rows with {options.label} are too few; "
            f"these guarantees need at least {fewest:,}, and a few hundred do better"
        )
    return replace(options, cutoff=cutoff)


def is_bad(labels: np.ndarray, options: CalibrationOptions) -> np.ndarray:
    assert options.cutoff is not None
    return labels > options.cutoff if options.label in _HIGHER_IS_WORSE else labels < options.cutoff


def _rising_curve(scores: np.ndarray, labels: np.ndarray, rising: bool) -> tuple[list[float], list[float]]:
    """Isotonic regression, with each step drawn at its centre so that the curve has no jumps."""
    from scipy.optimize import isotonic_regression

    distinct, places, counts = np.unique(scores, return_inverse=True, return_counts=True)
    fit = isotonic_regression(np.bincount(places, labels) / counts, weights=counts, increasing=rising)
    starts = fit.blocks[:-1]
    return (np.add.reduceat(distinct * counts, starts) / fit.weights).tolist(), fit.x[starts].tolist()
