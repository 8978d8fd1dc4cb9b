"""What a view saw of one segment. Every feature is a function of this."""

from dataclasses import dataclass, field

from torch import Tensor

from joint_qe.records import Span


@dataclass(frozen=True)
class Needs:
    """The parts of a trace that something will use. Nothing else is computed."""

    logprobs: bool = False
    entropy: bool = False
    pass_logprobs: bool = False
    states: bool = False
    samples: bool = False

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(**{name: mine or getattr(other, name) for name, mine in vars(self).items()})


@dataclass
class Trace:
    """Tokens are the scored text's subwords and its EOS, without a forced language tag.

    Attributes:
        logprobs, entropy: [tokens], with dropout off.
        pass_logprobs: [passes, tokens], with dropout on.
        states: [2, width]: the decoder states' mean and variance across passes, averaged over tokens.
        samples: A translation for each pass, decoded freely with dropout on.
        spans: Where each subword is in the scored text.
        flags: `truncated` and `unknown_tokens`, where they hold.
    """

    logprobs: Tensor | None = None
    entropy: Tensor | None = None
    pass_logprobs: Tensor | None = None
    states: Tensor | None = None
    samples: list[str] | None = None
    spans: list[Span | None] = field(default_factory=list)
    flags: set[str] = field(default_factory=set)

    def tensors(self) -> dict[str, Tensor]:
        return {name: value for name, value in vars(self).items() if isinstance(value, Tensor)}
