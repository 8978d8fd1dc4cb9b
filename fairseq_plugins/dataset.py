"""Examples as a fairseq dataset. The model reads raw text, so fairseq's tokens are only UTF-8 bytes."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from fairseq.data import Dictionary, FairseqDataset
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from joint_qe.formats.rows import parse_row, row_of
from joint_qe.model.encoder import Encoder
from joint_qe.records import Example, Segment
from joint_qe.text.batching import Row


class ByteDictionary(Dictionary):
    """Lets the stock commands print text, and carries segments through `fairseq-interactive`'s tensors."""

    def encode(self, text: str) -> Tensor:
        return torch.tensor([*(byte + self.nspecial for byte in text.encode()), self.eos()])

    def string(self, tensor: Tensor, *args: Any, **kwargs: Any) -> str:
        """The text up to the first EOS, on one line."""
        return " ".join(self._decode(tensor)[0].splitlines()).replace("\t", " ")

    def pack(self, segment: Segment) -> Tensor:
        """The source, which is what fairseq prints, and after it the whole segment."""
        return torch.cat([self.encode(segment.src), self.encode(json.dumps(row_of(Example(segment))))])

    def unpack(self, tensor: Tensor) -> Segment:
        return parse_row(json.loads(self._decode(tensor)[1])).segment

    def _decode(self, tensor: Tensor) -> list[str]:
        parts = [bytearray()]
        for index in tensor.tolist():
            if index == self.eos():
                parts.append(bytearray())
            elif index >= self.nspecial:
                parts[-1].append(index - self.nspecial)
        return [part.decode() for part in parts]


class ExampleDataset(FairseqDataset):
    """A row's size, for `--max-tokens`, is the number of subwords that XLM-R reads."""

    def __init__(self, examples: Sequence[Example], encoder: Encoder, dictionary: ByteDictionary, shuffle: bool):
        self.examples, self._dictionary, self._shuffle = examples, dictionary, shuffle
        self.rows = [Row.of(example.segment) for example in examples]
        self.sizes = np.array([len(encoder.lay_out(row).ids) for row in self.rows], dtype=np.int64)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> int:
        return int(index)

    def size(self, index: int) -> int:
        return self.sizes[index]

    def num_tokens(self, index: int) -> int:
        return self.sizes[index]

    def ordered_indices(self) -> np.ndarray:
        indices = np.random.permutation(len(self)) if self._shuffle else np.arange(len(self))
        return indices[np.argsort(self.sizes[indices], kind="stable")]

    def collater(self, samples: list[int]) -> dict[str, Any]:
        if not samples:
            return {}
        tokens = [self._dictionary.pack(self.examples[index].segment) for index in samples]
        return {
            "id": torch.tensor(samples),
            "nsentences": len(samples),
            "ntokens": int(self.sizes[samples].sum()),
            "net_input": {
                "src_tokens": pad_sequence(tokens, batch_first=True, padding_value=self._dictionary.pad()),
                "src_lengths": torch.tensor([len(each) for each in tokens]),
            },
            "rows": [self.rows[index] for index in samples],
            "labels": [self.examples[index].labels for index in samples],
            "target": None,  # turns off fairseq-generate's BLEU
        }
