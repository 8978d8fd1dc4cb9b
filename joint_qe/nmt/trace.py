"""What a view saw of one segment. Every feature is a function of this."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from joint_qe.records import Span


@dataclass(frozen=True)
class Needs:
    """The parts of a trace that something will use. Nothing else is computed."""

    logprobs: bool = False
    entropy: bool = False
    attention: bool = False
    pass_logprobs: bool = False
    states: bool = False
    samples: bool = False
    boosted: bool = False

    def without_dropout(self, passes: int) -> bool:
        """Whether a pass with dropout off is needed."""
        return self.logprobs or self.entropy or self.attention or self.boosted or (self.states and not passes)

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(**{name: mine or getattr(other, name) for name, mine in vars(self).items()})

    @property
    def parts(self) -> list[str]:
        return [name for name, is_needed in vars(self).items() if is_needed]


@dataclass
class Trace:
    """Tokens are the scored text's subwords and its EOS, without a forced language tag.

    Attributes:
        logprobs, entropy: [tokens], with dropout off.
        boosted: [tokens], each token's BoostedProb, with dropout off.
        attention: [scored subwords, given subwords], with dropout off: the chosen layers' and heads' mean
            cross-attention. It has no prompt, language tag or EOS, and each row sums to 1.
        pass_logprobs: [passes, tokens], with dropout on.
        states: [2, width]: the decoder states' mean and variance across passes, averaged over tokens.
        samples: A translation for each pass, decoded freely with dropout on.
        spans: Where each subword is in the scored text.
        flags: `truncated` and `unknown_tokens`, where they hold.
    """

    logprobs: Tensor | None = None
    entropy: Tensor | None = None
    attention: Tensor | None = None
    pass_logprobs: Tensor | None = None
    states: Tensor | None = None
    samples: list[str] | None = None
    boosted: Tensor | None = None
    spans: list[Span | None] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)

    def tensors(self) -> dict[str, Tensor]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Tensor)}


def on_host(tensors: Sequence[Tensor]) -> list[Tensor]:
    """Copies on the CPU. They travel together, since each transfer waits for the device."""
    if not tensors:
        return []
    pieces = torch.cat([tensor.flatten() for tensor in tensors]).cpu().split([tensor.numel() for tensor in tensors])
    return [piece.view(tensor.shape).to(tensor.dtype, copy=True) for piece, tensor in zip(pieces, tensors, strict=True)]
