"""What the rest of the model must know about a pretrained encoder."""

from dataclasses import dataclass
from typing import Any, ClassVar

from torch import Tensor, nn


@dataclass(frozen=True)
class LayerPaths:
    """Where each part of a layer is, inside that layer. The defaults are BERT's.

    Attributes:
        mix: The matrix after the attention.
        widen, activation, narrow: The feed-forward block.
        norms: Those that follow the attention and the feed-forward block. None if the layer has its norms elsewhere,
            and so cannot run in int8.
    """

    query: str = "attention.self.query"
    key: str = "attention.self.key"
    value: str = "attention.self.value"
    mix: str = "attention.output.dense"
    widen: str = "intermediate.dense"
    activation: str = "intermediate.intermediate_act_fn"
    narrow: str = "output.dense"
    norms: tuple[str, str] | None = ("attention.output.LayerNorm", "output.LayerNorm")


class Family:
    """A stock transformer as its family lays it out. This class has BERT's layout, and a family overrides the rest.

    Every family takes its padding and its separators from its tokeniser.

    Attributes:
        title: What a message calls it.
        settings: What transformers is told when it builds the model.
    """

    title: ClassVar[str]
    settings: ClassVar[dict[str, Any]] = {"add_pooling_layer": False}
    paths: ClassVar[LayerPaths] = LayerPaths()

    def __init__(self, transformer: Any, tokenizer: Any) -> None:
        self.transformer = transformer
        self.pad_id: int = tokenizer.pad_token_id

    @classmethod
    def opens(cls, config: Any, tokenizer: Any) -> bool:
        raise NotImplementedError

    @property
    def first_position(self) -> int:
        """The position number of a row's first token."""
        return 0

    @property
    def positions(self) -> int:
        """The most subwords in a row."""
        return self.transformer.config.max_position_embeddings - self.first_position

    @property
    def embeddings(self) -> nn.Module:
        """It takes `inputs`, and gives what the lowest layer reads."""
        return self.transformer.embeddings

    @property
    def layers(self) -> nn.ModuleList:
        return self.transformer.encoder.layer

    def inputs(self, ids: Tensor) -> dict[str, Tensor]:
        """Without position numbers and token types, transformers makes the model's own, with one type for all."""
        return {"input_ids": ids}
