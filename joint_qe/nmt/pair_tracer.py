"""What the tracers of id pairs share: the run's precision, the dropout settings and the trace cache."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from joint_qe.nmt.cached_tracing import trace_through
from joint_qe.nmt.early_stopping import Compute, stopping_early
from joint_qe.nmt.masks import MASK_VERSION
from joint_qe.nmt.precision import DTYPES, autocast
from joint_qe.nmt.trace import Needs, Trace
from joint_qe.nmt.tracer import Runtime, Tracer
from joint_qe.nmt.tracing import Pair, Settings
from joint_qe.options import ViewOptions, split_indices


class PairTracer(Tracer):
    """`layers` and `heads` are how many the decoder has, for the options that choose among them."""

    def __init__(self, name: str, options: ViewOptions, layers: int, heads: int) -> None:
        super().__init__(name, options)
        self.settings = Settings(
            options.passes,
            options.mask_seed,
            options.dropout,
            beam=options.beam,
            tolerance=options.pass_tolerance,
            layers=split_indices("attention_layers", options.attention_layers, layers),
            heads=split_indices("attention_heads", options.attention_heads, heads),
        )

    def prepare(self, runtime: Runtime) -> None:
        """Hold a frozen model's matrices in the format that it multiplies in."""
        super().prepare(runtime)
        if self.is_frozen:
            for name, weight in self.named_parameters():
                is_multiplied = weight.dim() == 2 and "relative_bias" not in name
                weight.data = weight.data.to(DTYPES[runtime.precision] if is_multiplied else torch.float32)
            self.forget_hash()

    def trace_rows(
        self,
        rows: Sequence[Any],
        needs: Needs,
        compute: Compute,
        architecture: object,
    ) -> list[Trace]:
        """For `forward`: trace each distinct pair once, in the run's precision, unless the cache has it.

        Args:
            rows: Each has its `pair` of ids, its `spans` and its `flags`.
            architecture: All that the traces depend on besides the weights and the settings.
        """
        pairs, runtime, device = (
            list(dict.fromkeys(row.pair for row in rows)),
            self.runtime,
            next(self.parameters()).device,
        )
        settings = replace(self.settings, update=self.update + 1 if self.training and not self.is_frozen else 0)

        def in_precision(some: list[Pair], parts: Needs) -> list[Trace]:
            with (
                torch.set_grad_enabled(torch.is_grad_enabled() and not self.is_frozen),
                autocast(runtime.precision, device),
            ):
                return stopping_early(compute, some, parts, settings)

        if runtime.cache is None or not self.is_frozen:
            traces = in_precision(pairs, needs)
        else:
            model_key = repr((self.weights_hash, architecture, MASK_VERSION, runtime.precision, device.type))
            traces = trace_through(runtime.cache, in_precision, model_key, pairs, needs, settings, device)
        by_pair = dict(zip(pairs, traces, strict=True))
        return [replace(by_pair[row.pair], spans=row.spans, flags=row.flags) for row in rows]
