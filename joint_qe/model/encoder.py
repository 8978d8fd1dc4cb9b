"""The pretrained encoder, which is XLM-R or one of the other families in `encoders/`."""

from functools import reduce
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from joint_qe.errors import JointQeError, located
from joint_qe.model.bare_transformer import BareTransformer
from joint_qe.model.collator import PairTokenizer
from joint_qe.model.encoders.family import Family, LayerPaths
from joint_qe.model.encoders.registry import family_of
from joint_qe.model.sides import MT, PADDING, Meeting, places_in_side, sides_of
from joint_qe.nmt.backends.loading import load_pretrained, opening_pretrained
from joint_qe.nmt.int8 import CentredWeight
from joint_qe.text.subwords import MAX_SUBWORDS


class Encoder(nn.Module):
    """
    Attributes:
        family: All that differs between encoders: the pad id, the positions, and where the layers are.
        quantised: For the int8 runner, layers whose weights are converted already, with their adapters merged.
    """

    def __init__(self, transformer: Any, tokenizer: Any, family: type[Family]) -> None:
        super().__init__()
        self.transformer, self.family = transformer, family(transformer, tokenizer)
        self.quantised: dict[nn.Linear, CentredWeight] = {}
        self.width: int = transformer.config.hidden_size
        self.pair_tokenizer = PairTokenizer(tokenizer, min(MAX_SUBWORDS, self.family.positions))

    @classmethod
    def from_pretrained(cls, name: str, int8_only: bool = False) -> "Encoder":
        """With `int8_only`, it opens sooner, and no other runner may take it."""
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        with located(name), opening_pretrained(name):
            config, tokenizer = AutoConfig.from_pretrained(name), AutoTokenizer.from_pretrained(name)
            family = family_of(config, tokenizer)
            bare = BareTransformer.read(Path(name), config) if int8_only and family.paths == LayerPaths() else None
            return cls(bare or load_pretrained(AutoModel, name, **family.settings), tokenizer, family)

    @classmethod
    def restore(cls, folder: Path) -> "Encoder":
        """The encoder without its weights."""
        from transformers import AutoConfig, AutoModel, AutoTokenizer
        from transformers.initialization import no_init_weights

        config, tokenizer = AutoConfig.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
        family = family_of(config, tokenizer)
        with no_init_weights():
            transformer = AutoModel.from_config(config, dtype=torch.float32, **family.settings)
        return cls(transformer, tokenizer, family)

    @property
    def runs_in_int8(self) -> bool:
        return self.family.paths.norms is not None

    def keep_layers(self, count: int) -> None:
        """Drop the layers above the lowest `count`."""
        if count > (layers := self.transformer.config.num_hidden_layers):
            raise JointQeError(f"encoder_layers is {count}, and the encoder has {layers}; give at most {layers}")
        del self.family.layers[count:]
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
        mask = self._mask((ids == self.family.pad_id)[:, None])
        output = self.transformer(**self.family.inputs(ids), attention_mask=mask, output_hidden_states=True)
        mixed = output.hidden_states[1:][-self.mixed_layers(top_layers) :]
        return reduce(torch.add, mixed) / len(mixed)

    def read_apart(self, ids: Tensor, apart_layers: int, meeting: Meeting, top_layers: int | None) -> Tensor:
        """As `forward`, but the lowest layers read each side as a text of its own."""
        sides = self.sides(ids)
        own_side, whole_row = self._mask(sides[:, :, None] != sides[:, None]), self._mask((sides == PADDING)[:, None])
        states, outputs = self.embedded(ids, sides), []
        for index, layer in enumerate(self.family.layers):
            if index == apart_layers:
                states = meeting(states, sides)
            states = layer(states, own_side if index < apart_layers else whole_row)
            outputs.append(states)
        mixed = outputs[-self.mixed_layers(top_layers) :]
        return reduce(torch.add, mixed) / len(mixed)

    def sides(self, ids: Tensor) -> Tensor:
        return sides_of(ids, self.pair_tokenizer.tokenizer.sep_token_id, self.family.pad_id)

    def embedded(self, ids: Tensor, sides: Tensor | None = None) -> Tensor:
        """What the lowest layer reads. With `sides`, each side has its own position numbers."""
        places = places_in_side(torch.full_like(ids, MT) if sides is None else sides)
        return self.family.embeddings(**self.family.inputs(ids), position_ids=self.family.first_position + places)

    def _mask(self, is_hidden: Tensor) -> Tensor:
        """[rows, 1 or positions, positions] to what attention adds to its logits."""
        dtype = self.transformer.dtype
        return is_hidden[:, None].to(dtype) * torch.finfo(dtype).min

    def mixed_layers(self, top_layers: int | None) -> int:
        layers: int = self.transformer.config.num_hidden_layers
        return min(top_layers or (layers + 1) // 2, layers)
