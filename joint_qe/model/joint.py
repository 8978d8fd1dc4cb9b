"""The one module that holds the NMT models and XLM-R."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import torch
from torch import Tensor, nn

from joint_qe.features.scaler import Scaler
from joint_qe.model.encoder import Encoder, Layout
from joint_qe.model.estimator import Estimator, TagLogits
from joint_qe.model.evidence import Evidence, EvidenceGatherer
from joint_qe.nmt.cache import TraceCache
from joint_qe.nmt.precision import autocast, resolve_precision
from joint_qe.nmt.views import Runtime
from joint_qe.options import EstimatorOptions, RuntimeOptions
from joint_qe.records import SENTENCE_HEADS, TAG_HEADS
from joint_qe.text.batching import Batch

_CPU_TOKEN_BUDGET = 2048
_GPU_TOKEN_BUDGET = 32768
_STATE_DEVIATION = 0.5


@dataclass
class Output:
    """`scores` are [rows], on the labels' own scale. An untrained model has only its evidence."""

    evidence: Evidence
    scores: dict[str, Tensor] = field(default_factory=dict)
    tags: dict[str, TagLogits] = field(default_factory=dict)


class Statistics(nn.Module):
    """What is fitted to data and not trained: the scalers, and each tag head's threshold for BAD."""

    thresholds: Tensor
    is_fitted: Tensor

    def __init__(self, widths: dict[str, int], encoder_width: int) -> None:
        super().__init__()
        self.encoder = Scaler(encoder_width)
        self.inputs = nn.ModuleDict({name: Scaler(width) for name, width in widths.items() if width})
        self.labels = nn.ModuleDict({head: Scaler(1) for head in SENTENCE_HEADS})
        self.register_buffer("thresholds", torch.full((len(TAG_HEADS),), 0.5))
        self.register_buffer("is_fitted", torch.tensor(False))

    def input_scaler(self, name: str) -> Scaler:
        return self.inputs[name]  # type: ignore[return-value]

    def label_scaler(self, head: str) -> Scaler:
        return self.labels[head]  # type: ignore[return-value]

    def _apply(self, fn: Callable[[Tensor], Tensor], recurse: bool = True) -> Self:
        """Follow the model to another device, but not into half precision."""

        def move(tensor: Tensor) -> Tensor:
            converted = fn(tensor)
            return tensor.to(converted.device) if converted.element_size() < tensor.element_size() else converted

        return super()._apply(move, recurse)


class UntrainedModel(nn.Module):
    """The views alone. The joint model adds XLM-R and the estimator to it."""

    def __init__(self, gatherer: EvidenceGatherer) -> None:
        super().__init__()
        self.gatherer = gatherer
        self.runtime, self.device = Runtime(), torch.device("cpu")

    def prepare(self, options: RuntimeOptions, device: torch.device) -> None:
        """Settle the precision, the token budget and the cache for the device that the model will be on."""
        self.device = device
        self.runtime = Runtime(
            resolve_precision(options.precision, device),
            options.token_budget or (_CPU_TOKEN_BUDGET if device.type == "cpu" else _GPU_TOKEN_BUDGET),
            None if options.no_cache else TraceCache(options.cache_dir),
        )
        for view in self.gatherer.nmt_views:
            view.prepare(self.runtime)

    def forward(self, batch: Batch) -> Output:
        with autocast("fp32", self.device):  # features are fp32 even under a caller's autocast
            return Output(self.gatherer(batch, self.device))


class JointModel(UntrainedModel):
    def __init__(self, gatherer: EvidenceGatherer, encoder: Encoder, options: EstimatorOptions) -> None:
        super().__init__(gatherer)
        self.options, self.encoder = options, encoder
        self.estimator = Estimator(options, encoder.width, gatherer.widths)
        self.statistics = Statistics(gatherer.widths, encoder.width)

    def encode(self, batch: Batch) -> tuple[Tensor, list[Layout]]:
        with autocast(self.runtime.precision, self.device):
            return self.encoder(batch, self.options.top_layers)

    def forward(self, batch: Batch) -> Output:
        evidence = super().forward(batch).evidence
        states, layouts = self.encode(batch)
        # XLM-R's states are mostly one constant vector. Left in, it keeps the tag heads at chance.
        states = (states - self.statistics.encoder.mean) * (_STATE_DEVIATION / self.statistics.encoder.deviation)
        for flags, layout in zip(evidence.flags, layouts, strict=True):
            if layout.truncated:
                flags.add("truncated")

        # The estimator is small, and in bf16 its scores would have under three digits.
        with autocast("fp32", self.device):
            inputs = {name: self.statistics.inputs[name](values) for name, values in evidence.inputs.items()}
            standardised, tags = self.estimator(states, layouts, inputs)
        scores = {}
        for head, values in standardised.items():
            scaler = self.statistics.label_scaler(head)
            scores[head] = values * scaler.deviation + scaler.mean
        return Output(evidence, scores, tags)
