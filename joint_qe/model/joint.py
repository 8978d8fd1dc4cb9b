"""The one module that holds the NMT models and XLM-R."""

from dataclasses import dataclass, field, replace

import torch
from torch import Tensor, nn

from joint_qe.errors import JointQeError
from joint_qe.heads import score_heads
from joint_qe.model.collator import Batch, Collator
from joint_qe.model.doubts import Doubts
from joint_qe.model.encoder import Encoder
from joint_qe.model.evidence import Evidence, EvidenceGatherer
from joint_qe.model.fusion import fusion_of
from joint_qe.model.plain_estimator import ESTIMATORS
from joint_qe.model.residual import Curves
from joint_qe.model.runners.int8 import Int8Runner
from joint_qe.model.runners.plain import Runner
from joint_qe.model.sides import Meeting
from joint_qe.model.statistics import Statistics
from joint_qe.model.xlmr_half import XlmrHalf
from joint_qe.nmt.cache import TraceCache
from joint_qe.nmt.precision import autocast, resolve_precision
from joint_qe.nmt.tracer import Runtime
from joint_qe.options import USUAL_ACCEPT_FROM, EstimatorOptions, RuntimeOptions
from joint_qe.store.manifest import Reference, ScoringDefaults

_CPU_TOKEN_BUDGET = 2048
_GPU_TOKEN_BUDGET = 32768


@dataclass
class Output:
    """`heads` is what `XlmrHalf.forward` gives. An untrained model has only its evidence."""

    evidence: Evidence
    heads: dict[str, Tensor] = field(default_factory=dict)


class UntrainedModel(nn.Module):
    """The views alone. The joint model adds the XLM-R half to it.

    Attributes:
        defaults: How it scores unless it is told otherwise.
        has_idle_views: Whether its NMT views were added after training, and so give only features.
    """

    def __init__(self, gatherer: EvidenceGatherer) -> None:
        super().__init__()
        self.gatherer, self.collator = gatherer, Collator(gatherer.readers)
        self.runtime, self.device = Runtime(), torch.device("cpu")
        self.runtime_options, self.has_idle_views = RuntimeOptions(), False
        self.defaults = ScoringDefaults()

    def prepare(self, options: RuntimeOptions, device: torch.device, view_precision: str | None = None) -> None:
        """Settle the precision, the token budget and the cache for the device that the model will be on."""
        self.runtime_options, self.device = options, device
        self.runtime = Runtime(
            resolve_precision(options.precision, device),
            options.token_budget or (_CPU_TOKEN_BUDGET if device.type == "cpu" else _GPU_TOKEN_BUDGET),
            None if options.no_cache else TraceCache(options.cache_dir),
        )
        for_views = replace(self.runtime, precision=resolve_precision(view_precision or options.precision, device))
        for view in self.gatherer.nmt_views:
            view.prepare(for_views)

    def gather(self, batch: Batch) -> Evidence:
        with autocast("fp32", self.device):  # features are fp32 even under a caller's autocast
            return self.gatherer(batch, self.device)

    def forward(self, batch: Batch) -> Output:
        return Output(self.gather(batch))


class JointModel(UntrainedModel):
    """
    Attributes:
        input_widths: The width of each of `Evidence.inputs` that the estimator reads.
        references: Where `encoder`, `forward` and `reverse` came from, for those that a folder may refer to.
    """

    def __init__(self, gatherer: EvidenceGatherer, encoder: Encoder, options: EstimatorOptions) -> None:
        super().__init__(gatherer)
        self.options, self.encoder = options, encoder
        if options.encoder_layers:
            encoder.keep_layers(options.encoder_layers)
        most_apart = encoder.transformer.config.num_hidden_layers - encoder.mixed_layers(options.top_layers)
        if (options.apart_layers or 0) > most_apart:
            raise JointQeError(f"the top layers must read both sides; give apart_layers of at most {most_apart}")
        if options.separator == "pretrained":
            encoder.pair_tokenizer.source_start = encoder.pair_tokenizer.tokenizer.sep_token_id
        encoder.pair_tokenizer.framed_up_to = options.framed_up_to or 0
        self.collator = Collator(gatherer.readers, encoder.pair_tokenizer)
        self.references: dict[str, Reference] = {}
        self.fuses_late = fusion_of(options).is_late
        self.input_widths = {n: width for n, width in gatherer.widths.items() if n != "features" or not self.fuses_late}

        self.estimator = ESTIMATORS[options.estimator](options, encoder.width, self.input_widths)
        self.heads = self.estimator.specs
        self.statistics = Statistics(self.input_widths, encoder.width, self.heads)
        # Optional views come and go, so no curve can rest on them.
        self.curve_features = 0 if gatherer.options.optional_views else len(gatherer.columns)
        self.curves = {name: Curves(head, self.curve_features) for name, head in score_heads(self.heads).items()}
        self.residual = nn.ModuleDict(self.curves)
        # Training leaves them alone. They are fitted afterwards, on rows that the text's heads have not learnt.
        self.doubts = Doubts(encoder.width).requires_grad_(False) if gatherer.options.doubts else None
        self.meeting = Meeting(encoder.width) if options.apart_layers else None
        self.runner = Runner(self.xlmr_half(), self.runtime.precision, self.device)
        self.take_defaults(self.defaults)

    def take_defaults(self, defaults: ScoringDefaults) -> None:
        """A model has a threshold if and only if it gives a `quality`."""
        threshold = USUAL_ACCEPT_FROM if defaults.accept_from is None else defaults.accept_from
        self.defaults = defaults.model_copy(update={"accept_from": threshold if "quality" in self.heads else None})
        if self.doubts is not None:
            self.doubts.accept_from = self.defaults.accept_from

    def xlmr_half(self) -> XlmrHalf:
        parts = self.encoder, self.meeting, self.estimator, self.statistics, self.residual, self.doubts
        return XlmrHalf(*parts, self.options)

    def prepare(self, options: RuntimeOptions, device: torch.device, view_precision: str | None = None) -> None:
        super().prepare(options, device, view_precision)
        runner = Int8Runner if self.runtime.precision == "int8" else Runner
        self.runner = runner(self.xlmr_half(), self.runtime.precision, device)

    @property
    def awaits_refit(self) -> bool:
        """Whether the model has features that change no score until its residual is fitted."""
        return self.fuses_late and not any(curves.is_fitted for curves in self.curves.values())

    def forward(self, batch: Batch) -> Output:
        if self.training and not self.input_widths:  # no loss would read the evidence
            evidence = Evidence(torch.zeros(len(batch), 0, device=self.device), {}, {})
        else:
            evidence = self.gather(batch)
        inputs = {name: evidence.inputs[name] for name in self.input_widths} | evidence.surprises
        features = evidence.features[:, : self.curve_features]
        return Output(evidence, self.runner(batch.text.to(self.device), features, inputs))
