"""Examples as a fairseq dataset. The model has a collator of its own, so fairseq's tokens are only UTF-8 bytes."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from fairseq.data import Dictionary, FairseqDataset
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from joint_qe.formats.rows import parse_row, row_of
from joint_qe.model.collator import Batch, Collator, collate_labels
from joint_qe.model.joint import JointModel
from joint_qe.records import Example, Labels, Segment
from joint_qe.text.batching import Row, Side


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
    """It keeps no weights, so that it can go to a data-loader worker.

    A row's size, for `--max-tokens`, is the number of subwords that XLM-R reads.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        model: JointModel,
        dictionary: ByteDictionary,
        shuffle: bool,
        mix_lengths: bool = False,
    ):
        self.examples, self._dictionary, self._shuffle, self._mix_lengths = examples, dictionary, shuffle, mix_lengths
        self._collator, self._heads = model.collator, model.heads
        self._nmt_readers = {view.name: view.reader for view in model.gatherer.nmt_views if not view.is_frozen}
        self.rows = [Row.of(example.segment) for example in examples]
        tokenizer = model.encoder.pair_tokenizer
        self.sizes = np.array([len(tokenizer.lay_out(row).ids) for row in self.rows], dtype=np.int64)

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
        return indices if self._mix_lengths else indices[np.argsort(self.sizes[indices], kind="stable")]

    def collater(self, samples: list[int]) -> dict[str, Any]:
        if not samples:
            return {}
        rows, labels = [self.rows[index] for index in samples], [self.examples[index].labels for index in samples]
        tokens, batch = [self._dictionary.pack(row.segment) for row in rows], self._collator(rows)
        return {
            "id": torch.tensor(samples),
            "nsentences": len(samples),
            "ntokens": int(self.sizes[samples].sum()),
            "net_input": {
                "src_tokens": pad_sequence(tokens, batch_first=True, padding_value=self._dictionary.pad()),
                "src_lengths": torch.tensor([len(packed) for packed in tokens]),
            },
            "rows": rows,
            "batch": batch,
            "targets": collate_labels(labels, self._heads, batch),
            "post_edits": self._post_edits(rows, labels) if self._nmt_readers else None,
            "target": None,  # turns off fairseq-generate's BLEU
        }

    def _post_edits(self, rows: Sequence[Row], labels: Sequence[Labels]) -> Batch:
        """The rows with each post-edit in the MT's place, for NMT models that train."""
        edited = [replace(row, mt=Side.of(known.pe or "")) for row, known in zip(rows, labels, strict=True)]
        return Collator(self._nmt_readers)(edited)
