"""What every kind of NMT model provides: text goes to its reader, and its tracer turns what was read into traces."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, Self

import torch
from torch import nn

from joint_qe.errors import JointQeError
from joint_qe.nmt.cache import TraceCache
from joint_qe.nmt.cached_tracing import trace_through
from joint_qe.nmt.masks import MASK_VERSION
from joint_qe.nmt.precision import DTYPES, autocast
from joint_qe.nmt.trace import Needs, Trace
from joint_qe.nmt.tracing import Pair, Settings
from joint_qe.options import ViewOptions, split_indices
from joint_qe.store.weights import hash_weights
from joint_qe.text.batching import Row


@dataclass(frozen=True)
class Runtime:
    """The runtime options, resolved for a device."""

    precision: str = "fp32"
    token_budget: int = 2048
    cache: TraceCache | None = None


class Reader(Protocol):
    """A view's work on text. The collator calls it, perhaps in another process, so it holds no weights."""

    def __call__(self, row: Row) -> Any:
        """The row's token ids, in the form that the tracer takes. Raises `JointQeError` for a wrong language."""


class Tracer(nn.Module, ABC):
    """An NMT model that runs as one view: `forward` scores the MT given the source, and `reverse` the opposite.

    Args:
        layers, heads: How many the decoder has, for the options that choose among them.

    Attributes:
        options_in_use: Which it follows, of the options that only some kinds of model can.
        update: The number of training updates so far, for a model that draws new dropout masks as it trains.
    """

    reader: Reader
    options_in_use: Sequence[str] = ()

    def __init__(self, name: str, options: ViewOptions, layers: int = 1, heads: int = 1) -> None:
        super().__init__()
        self.name, self.options = name, options
        self.runtime = Runtime()
        self.update = 0
        self.settings = Settings(
            options.passes,
            options.mask_seed,
            options.dropout,
            beam=options.beam,
            layers=split_indices("attention_layers", options.attention_layers, layers),
            heads=split_indices("attention_heads", options.attention_heads, heads),
        )
        self.register_load_state_dict_post_hook(lambda view, _: view.forget_hash())

    @classmethod
    @abstractmethod
    def opens(cls, model: str) -> bool:
        """Whether this kind of tracer runs the model with this name or path."""

    @classmethod
    @abstractmethod
    def from_pretrained(cls, name: str, model: str, options: ViewOptions) -> Self: ...

    @classmethod
    @abstractmethod
    def restore(cls, name: str, folder: Path, settings: dict[str, Any], options: ViewOptions) -> Self:
        """The tracer that `save` described. Its weights are loaded afterwards."""

    @abstractmethod
    def save(self, folder: Path) -> dict[str, Any]:
        """Write all but the weights, and return the settings for `restore`."""

    @abstractmethod
    def forward(self, rows: Sequence[Any], needs: Needs) -> list[Trace]:
        """A trace, with at least the needed parts, for each row that `reader` gave."""

    @property
    def is_frozen(self) -> bool:
        return self.options.nmt_mode == "frozen"

    @cached_property
    def weights_hash(self) -> str:
        return hash_weights(self.state_dict())

    def forget_hash(self) -> None:
        vars(self).pop("weights_hash", None)

    def prepare(self, runtime: Runtime) -> None:
        """Take the runtime, and hold a frozen model's matrices in the format that it multiplies in."""
        self.runtime = runtime
        if self.is_frozen:
            for name, weight in self.named_parameters():
                is_multiplied = weight.dim() == 2 and "relative_bias" not in name
                weight.data = weight.data.to(DTYPES[runtime.precision] if is_multiplied else torch.float32)
            self.forget_hash()

    def trace_rows(
        self,
        rows: Sequence[Any],
        needs: Needs,
        compute: Callable[[list[Pair], Needs, Settings], list[Trace]],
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
                return compute(some, parts, settings)

        if runtime.cache is None or not self.is_frozen:
            traces = in_precision(pairs, needs)
        else:
            model_key = repr((self.weights_hash, architecture, MASK_VERSION, runtime.precision, device.type))
            traces = trace_through(runtime.cache, in_precision, model_key, pairs, needs, settings, device)
        by_pair = dict(zip(pairs, traces, strict=True))
        return [replace(by_pair[row.pair], spans=row.spans, flags=row.flags) for row in rows]

    @property
    def state_width(self) -> int:
        """The width of a trace's `states`."""
        raise JointQeError(f"the {self.name} model gives no hidden states; drop hidden_states")

    @property
    def lora_targets(self) -> list[str]:
        """The names of the layers that get LoRA adapters."""
        raise JointQeError(f"the {self.name} model cannot train with LoRA; choose another nmt_mode")

    def recompute_activations(self) -> None:
        """Keep less for the backward pass, if this kind of model can."""

    def activation_bytes(self, rows: int, length: int, value_bytes: int) -> float:
        """Roughly what a training batch holds in memory, where that is known."""
        return 0
