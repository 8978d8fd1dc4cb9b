"""What a `Scorer` runs: a joint model, untrained views, a forest or an ensemble."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import torch

from joint_qe.errors import JointQeError, first_line
from joint_qe.model.decoder import estimate_rows
from joint_qe.model.evidence import EvidenceGatherer, feature_columns
from joint_qe.model.joint import JointModel, UntrainedModel
from joint_qe.model.memory import explaining_memory
from joint_qe.model.runners.registry import scoring_runner
from joint_qe.nmt.precision import has_int8
from joint_qe.options import RuntimeOptions, ViewOptions, with_trait
from joint_qe.records import Estimate
from joint_qe.store.manifest import ScoringDefaults
from joint_qe.text.batching import Row

_CPU_BATCH_SUBWORDS = 1280
_GPU_BATCH_SUBWORDS = 8192
"""Sixteen of the longest rows."""


@dataclass(frozen=True)
class Loading:
    """How a saved model is to run. `view_changes` replace its own view options, and `added_views` add to them."""

    runtime: RuntimeOptions
    device: torch.device
    view_changes: Mapping[str, Any]
    added_views: Mapping[str, Any] = field(default_factory=dict)


class Footprint(NamedTuple):
    disk_bytes: int
    parameters: int
    models: int = 1


class Predictor(Protocol):
    """
    Attributes:
        columns: The keys of each estimate's features.
        settings: The parts of the signature.
        defaults: How it scores unless it is told otherwise.
        batch_subwords: How many fill a batch, with its padding. None if its batches are counted in rows.
    """

    columns: list[str]
    settings: dict[str, object]
    footprint: Footprint
    defaults: ScoringDefaults
    batch_subwords: int | None

    def length(self, row: Row) -> int:
        """Rows of similar length make a batch with little padding."""

    def __call__(self, rows: Sequence[Row]) -> list[Estimate]: ...


class NeuralPredictor:
    """A joint model, or NMT views alone. Without `weights_hash`, the views' own weights give it."""

    def __init__(
        self, model: UntrainedModel, runtime: RuntimeOptions, device: torch.device, weights_hash: str | None = None
    ) -> None:
        weights = model.state_dict().values()
        self.footprint = Footprint(sum(weight.nbytes for weight in weights), sum(w.numel() for w in model.parameters()))
        views, options = model.gatherer.nmt_views, model.gatherer.options
        if weights_hash is None:  # before any cast, so that it is the same in every precision
            hashes = " ".join(view.weights_hash for view in views)
            weights_hash = hashlib.sha256(hashes.encode()).hexdigest() if views else "none"
        self.defaults = _defaults_of(model)
        chosen = replace(runtime, precision=scoring_precision(model, runtime, device))
        model.requires_grad_(False).eval().prepare(chosen, device, view_precision=runtime.precision)
        self.model, self.columns = model.to(device), model.gatherer.columns
        subwords = _CPU_BATCH_SUBWORDS if device.type == "cpu" else _GPU_BATCH_SUBWORDS
        self.batch_subwords = subwords if isinstance(model, JointModel) and not views else None
        if isinstance(model, JointModel):
            precision = model.runtime.precision
            model.runner = scoring_runner(precision, device)(model.xlmr_half(), precision, device)
        signed = {name: getattr(options, name) for name in with_trait(ViewOptions, "signed")}
        if options.prompt:  # it is long, and may hold the signature's own separators
            signed["prompt"] = hashlib.sha256(options.prompt.encode()).hexdigest()[:8]
        self.settings: dict[str, object] = {
            "weights": weights_hash[:12],
            "lang": options.lang,
            "views": "+".join(dict.fromkeys(name.partition(".")[0] for name in self.columns)) or None,
            "passes": options.passes if views else 0,
            "seed": options.mask_seed,
            **{name: value for name, value in signed.items() if value != getattr(ViewOptions, name)},
            "precision": model.runtime.precision,
        }

    @classmethod
    def untrained(cls, options: ViewOptions, runtime: RuntimeOptions, device: torch.device) -> "NeuralPredictor":
        if not feature_columns(options):
            raise JointQeError(f"these views and passes give none of the features {options.features!r}; choose others")
        return cls(UntrainedModel(EvidenceGatherer.from_pretrained(options)), runtime, device)

    def length(self, row: Row) -> int:
        return self.model.collator.length(row)

    def __call__(self, rows: Sequence[Row]) -> list[Estimate]:
        with explaining_memory(f"a lower --batch-size, or a --token-budget under {self.model.runtime.token_budget}"):
            return estimate_rows(self.model, rows)


class PausingPredictor:
    """Lets its caller step in between batches, of which one long row may have hundreds."""

    def __init__(self, predictor: Predictor, pause: Callable[[], None]) -> None:
        self._predictor, self._pause = predictor, pause
        self.columns, self.settings, self.footprint = predictor.columns, predictor.settings, predictor.footprint
        self.defaults, self.batch_subwords = predictor.defaults, predictor.batch_subwords

    def length(self, row: Row) -> int:
        return self._predictor.length(row)

    def __call__(self, rows: Sequence[Row]) -> list[Estimate]:
        self._pause()
        return self._predictor(rows)


def scoring_precision(model: UntrainedModel, runtime: RuntimeOptions, device: torch.device) -> str:
    """The one that was asked for, or else the model's own. `auto` leaves the choice to the device."""
    own = _defaults_of(model).precision
    can_be_int8 = has_int8(device) and isinstance(model, JointModel) and model.encoder.runs_in_int8
    if runtime.precision != "auto" or (own == "int8" and not can_be_int8):
        return runtime.precision
    return own


def _defaults_of(model: UntrainedModel) -> ScoringDefaults:
    """With the features that stand in for doubts, what int8 loses is measured only without an NMT view."""
    options = model.gatherer.options
    has_active_view = options.optional_views and model.gatherer.nmt_views and not model.has_idle_views
    is_unmeasured = has_active_view and not options.doubts and model.defaults.precision == "int8"
    return model.defaults.changed(precision="auto") if is_unmeasured else model.defaults


def find_device(name: str | None) -> torch.device:
    try:
        return torch.zeros(1, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise JointQeError(f"cannot use the device {name!r} ({first_line(error):.80}); try --device cpu") from None
