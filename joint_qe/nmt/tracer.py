"""What every kind of NMT model provides: text goes to its reader, and its tracer turns what was read into traces."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, Self

from torch import nn

from joint_qe.errors import JointQeError
from joint_qe.nmt.cache import TraceCache
from joint_qe.nmt.trace import Needs, Trace
from joint_qe.options import ViewOptions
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

    Attributes:
        options_in_use: Which it follows, of the options that only some kinds of model can.
        update: The number of training updates so far, for a model that draws new dropout masks as it trains.
    """

    reader: Reader
    options_in_use: Sequence[str] = ()

    def __init__(self, name: str, options: ViewOptions) -> None:
        super().__init__()
        self.name, self.options = name, options
        self.runtime = Runtime()
        self.update = 0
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
        self.runtime = runtime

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
