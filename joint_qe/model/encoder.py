"""XLM-R."""

from functools import reduce
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from joint_qe.errors import JointQeError, located
from joint_qe.model.collator import PairTokenizer
from joint_qe.nmt.backends.loading import load_pretrained, opening_pretrained
from joint_qe.nmt.int8 import QuantisedWeight
from joint_qe.text.subwords import MAX_SUBWORDS


class Encoder(nn.Module):
    """
    Attributes:
        quantised: For the int8 runner, layers whose weights are converted already, with their adapters merged.
    """

    def __init__(self, transformer: Any, tokenizer: Any) -> None:
        super().__init__()
        config = transformer.config
        self.transformer = transformer
        self.quantised: dict[nn.Module, QuantisedWeight] = {}
        self.width: int = config.hidden_size
        positions = min(MAX_SUBWORDS, config.max_position_embeddings - config.pad_token_id - 1)
        self.pair_tokenizer = PairTokenizer(tokenizer, positions)

    @classmethod
    def from_pretrained(cls, name: str) -> "Encoder":
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        with located(name), opening_pretrained(name):
            kind = AutoConfig.from_pretrained(name).model_type
            if kind not in ("xlm-roberta", "xlm-roberta-xl"):
                raise JointQeError(f"it is a {kind} model, and the encoder must be an XLM-R")
            transformer = load_pretrained(AutoModel, name, add_pooling_layer=False)
            return cls(transformer, AutoTokenizer.from_pretrained(name))

    @classmethod
    def restore(cls, folder: Path) -> "Encoder":
        """The encoder without its weights."""
        from transformers import AutoConfig, AutoModel, AutoTokenizer
        from transformers.initialization import no_init_weights

        with no_init_weights():
            config = AutoConfig.from_pretrained(folder)
            transformer = AutoModel.from_config(config, add_pooling_layer=False, dtype=torch.float32)
        return cls(transformer, AutoTokenizer.from_pretrained(folder))

    def keep_layers(self, count: int) -> None:
        """Drop the layers above the lowest `count`."""
        if count > (layers := self.transformer.config.num_hidden_layers):
            raise JointQeError(f"encoder_layers is {count}, and the encoder has {layers}; give at most {layers}")
        del self.transformer.encoder.layer[count:]
        self.transformer.config.num_hidden_layers = count

    def save(self, folder: Path) -> None:
        """Write all but the weights."""
        self.transformer.config.save_pretrained(folder)
        self.pair_tokenizer.tokenizer.save_pretrained(folder)

    def forward(self, ids: Tensor, top_layers: int | None = None) -> Tensor:
        """[rows, positions] to [rows, positions, width]: the mean of the top layers.

        XLM-R base's last layer alone varies four times less between tokens than those below it.
        """
        # Given a plain mask, transformers would wait for the device, to see whether any row is padded.
        dtype = self.transformer.dtype
        mask = (ids == self.transformer.config.pad_token_id)[:, None, None].to(dtype) * torch.finfo(dtype).min
        layers = self.transformer(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states[1:]
        mixed = layers[-self.mixed_layers(top_layers) :]
        return reduce(torch.add, mixed) / len(mixed)

    def mixed_layers(self, top_layers: int | None) -> int:
        layers: int = self.transformer.config.num_hidden_layers
        return min(top_layers or (layers + 1) // 2, layers)
