"""XLM-R, reading `<s> mt </s> <s> src </s>`."""

from dataclasses import dataclass
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from joint_qe.errors import JointQeError, located
from joint_qe.nmt.backends.loading import opening_pretrained
from joint_qe.nmt.products import PackedLinear, can_pack
from joint_qe.text.batching import Batch, Row, Side
from joint_qe.text.subwords import MAX_SUBWORDS, PlainTextTokenizer, Subwords
from joint_qe.text.words import subwords_of_words

UNSEEN = -1


@dataclass(frozen=True)
class Layout:
    """Where a row's parts are among the encoder's positions.

    Attributes:
        mt, src: The side's subwords.
        mt_words, src_words: Each word's first subword, or `UNSEEN`.
        mt_end: The MT's `</s>`, or `UNSEEN` if the MT was cut.
    """

    ids: list[int]
    mt: range
    src: range
    mt_words: list[int]
    src_words: list[int]
    mt_end: int
    truncated: bool


class Encoder(nn.Module):
    def __init__(self, transformer: Any, tokenizer: Any) -> None:
        super().__init__()
        self.transformer, self._tokenizer = transformer, tokenizer
        # A window of rows is laid out twice: to sort it, and to read it.
        self._subwords = lru_cache(maxsize=1024)(PlainTextTokenizer(tokenizer))
        config = transformer.config
        self.width: int = config.hidden_size
        self._room = min(MAX_SUBWORDS, config.max_position_embeddings - config.pad_token_id - 1) - 4

    @classmethod
    def from_pretrained(cls, name: str) -> "Encoder":
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        with located(name), opening_pretrained(name):
            kind = AutoConfig.from_pretrained(name).model_type
            if kind not in ("xlm-roberta", "xlm-roberta-xl"):
                raise JointQeError(f"it is a {kind} model, and the encoder must be an XLM-R")
            transformer = AutoModel.from_pretrained(name, add_pooling_layer=False, dtype=torch.float32)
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

    def save(self, folder: Path) -> None:
        """Write all but the weights."""
        self.transformer.config.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def tune_for_scoring(self, dtype: torch.dtype, device: torch.device) -> None:
        """Not for training. Left to itself, autocast would cast every matrix again for each batch."""
        for name, module in list(self.transformer.named_modules()):
            if isinstance(module, nn.Linear):
                module.to(dtype)
                if can_pack(dtype, device):
                    with_gelu = name.endswith("intermediate.dense") and self.transformer.config.hidden_act == "gelu"
                    self.transformer.set_submodule(name, PackedLinear(module, with_gelu))
                    if with_gelu:
                        self.transformer.get_submodule(name.removesuffix(".dense")).intermediate_act_fn = nn.Identity()
        if device.type == "cpu" and dtype == torch.bfloat16:
            self.transformer.set_attn_implementation("eager")  # twice as fast there as the fused kernel

    def length(self, row: Row) -> int:
        return len(self._subwords(row.mt.text).ids) + len(self._subwords(row.src.text).ids)

    def lay_out(self, row: Row) -> Layout:
        mt, src = self._subwords(row.mt.text), self._subwords(row.src.text)
        # A side may use what the other leaves of its half.
        mt_length = min(len(mt.ids), max(self._room // 2, self._room - len(src.ids)))
        src_length = min(len(src.ids), self._room - mt_length)
        start, end = self._tokenizer.bos_token_id, self._tokenizer.eos_token_id
        mt_range, src_range = range(1, 1 + mt_length), range(mt_length + 3, mt_length + 3 + src_length)
        return Layout(
            ids=[start, *mt.ids[:mt_length], end, start, *src.ids[:src_length], end],
            mt=mt_range,
            src=src_range,
            mt_words=_first_subwords(row.mt, mt, mt_range),
            src_words=_first_subwords(row.src, src, src_range),
            mt_end=mt_range.stop if mt_length == len(mt.ids) else UNSEEN,
            truncated=mt_length + src_length < len(mt.ids) + len(src.ids),
        )

    def forward(self, batch: Batch, top_layers: int | None = None) -> tuple[Tensor, list[Layout]]:
        """The [rows, positions, width] mean of the top layers, and where each row's parts are in it.

        XLM-R base's last layer alone varies four times less between tokens than those below it.
        """
        layouts = [self.lay_out(row) for row in batch]
        pad = self.transformer.config.pad_token_id
        ids = pad_sequence([torch.tensor(layout.ids) for layout in layouts], True, pad).to(self.transformer.device)
        output = self.transformer(input_ids=ids, attention_mask=ids != pad, output_hidden_states=True)
        layers = output.hidden_states[1:]
        mixed = layers[-(top_layers or (len(layers) + 1) // 2) :]
        return reduce(torch.add, mixed) / len(mixed), layouts


def _first_subwords(side: Side, subwords: Subwords, positions: range) -> list[int]:
    members = subwords_of_words(side.spans, subwords.spans[: len(positions)])
    return [positions[each[0]] if each else UNSEEN for each in members]
