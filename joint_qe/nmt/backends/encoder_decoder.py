"""The tracer for encoder-decoder Transformers, whose weights are copied into our own implementation."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from torch import Tensor

from joint_qe.errors import located
from joint_qe.nmt.backend import Backend, Codec, Frame, direction_of
from joint_qe.nmt.backends.fairseq_codec import FairseqCodec
from joint_qe.nmt.backends.loading import load_backend, restore_backend, save_backend
from joint_qe.nmt.layers import layer_bytes
from joint_qe.nmt.pair_tracer import PairTracer
from joint_qe.nmt.trace import Needs, Trace
from joint_qe.nmt.tracer import Runtime
from joint_qe.nmt.tracing import Pair, Settings, trace_pairs
from joint_qe.nmt.transformer import Architecture
from joint_qe.options import ViewOptions
from joint_qe.records import Span
from joint_qe.store.weights import hash_weights
from joint_qe.text.batching import Row
from joint_qe.text.preprocessing import by_language

UNKNOWN_SHARE = 0.1
"""A text is flagged when at least this share of its characters is outside the NMT vocabulary."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class EncodedRow:
    """The ids are tuples, not tensors: they are the cache's keys, and only what it lacks goes to the device."""

    pair: Pair
    frame: Frame
    spans: list[Span | None]
    flags: set[str]


class PairReader:
    def __init__(self, view: str, codec: Codec, architecture: Architecture, options: ViewOptions) -> None:
        self._view, self._codec, self._architecture, self._options = view, codec, architecture, options
        self._frames: dict[str | None, Frame] = {}
        self._takes_own_subwords = options.own_subwords and view == "forward"

    def frame(self, lang: str | None) -> Frame:
        if lang not in self._frames:
            with located(self._options.reverse_nmt if self._view == "reverse" else self._options.nmt):
                self._frames[lang] = self._codec.frame(direction_of(self._view, lang or self._options.lang))
        return self._frames[lang]

    def __call__(self, row: Row) -> EncodedRow:
        frame, architecture, codec = self.frame(row.segment.lang), self._architecture, self._codec
        texts = (row.mt.text, row.src.text) if self._view == "reverse" else (row.src.text, row.mt.text)
        if self._takes_own_subwords and isinstance(codec, FairseqCodec) and any(row.segment.tokens or ()):
            whole = codec.encode_source(texts[0]), codec.look_up_target(texts[1], row.segment.tokens or ())
        else:
            whole = codec.encode_source(texts[0]), codec.encode_target(texts[1])
        source = whole[0].cut(architecture.encoder.max_positions - len(frame.source_prefix + frame.source_suffix))
        target = whole[1].cut(architecture.decoder.max_positions - len(frame.decoder_start))
        flags = {"truncated"} if (source, target) != whole else set()
        for text, subwords in zip(texts, whole, strict=True):
            pieces = zip(subwords.ids, subwords.spans, strict=True)
            unknown = sum(span[1] - span[0] for index, span in pieces if span and index == codec.unk)
            if unknown >= max(UNKNOWN_SHARE * len(text), 2):  # one letter, such as Ö, is no sign of a wrong language
                flags.add("unknown_tokens")
        pair = Pair(
            (*frame.source_prefix, *source.ids, *frame.source_suffix),
            tuple(frame.decoder_start),
            (*target.ids, codec.eos),
        )
        return EncodedRow(pair, frame, target.spans, flags)


class EncoderDecoder(PairTracer):
    def __init__(self, name: str, backend: Backend, options: ViewOptions) -> None:
        architecture = backend.transformer.architecture
        super().__init__(name, options, architecture.decoder.layers, architecture.decoder.heads)
        self.transformer, self.codec = backend.transformer, backend.codec
        if isinstance(self.codec, FairseqCodec):
            self.codec.preprocess(by_language(options.preprocessing))
            self.options_in_use = ["preprocessing", *["own_subwords"] * (name == "forward")]
        self.reader = PairReader(name, self.codec, architecture, options)
        if options.passes and options.dropout is None and not architecture.has_dropout:
            logger.warning("the %s model has no dropout, so all passes agree and d_var is 0; set --dropout 0.1", name)

    @classmethod
    def opens(cls, model: str) -> bool:
        return True

    @classmethod
    def from_pretrained(cls, name: str, model: str, options: ViewOptions) -> Self:
        return cls(name, load_backend(model, direction_of(name, options.lang)), options)

    @classmethod
    def restore(cls, name: str, folder: Path, settings: dict[str, Any], options: ViewOptions) -> Self:
        return cls(name, restore_backend(folder, settings), options)

    def save(self, folder: Path) -> dict[str, Any]:
        return save_backend(self.backend, folder)

    def prepare(self, runtime: Runtime) -> None:
        super().prepare(runtime)
        if runtime.precision == "int8":
            self.transformer.quantise()

    @property
    def backend(self) -> Backend:
        return Backend(self.transformer, self.codec)

    @cached_property
    def weights_hash(self) -> str:
        return hash_weights(self.transformer.state_dict())

    def forward(self, rows: Sequence[EncodedRow], needs: Needs) -> list[Trace]:
        def compute(pairs: list[Pair], parts: Needs, settings: Settings) -> list[Trace]:
            return trace_pairs(self.backend, pairs, parts, settings, self.runtime.token_budget)

        traces = self.trace_rows(rows, needs, compute, self.transformer.architecture)
        for row, trace in zip(rows, traces, strict=True):
            if trace.attention is not None:
                trace.attention = _on_text(trace.attention, row.frame)
        return traces

    @property
    def state_width(self) -> int:
        return self.transformer.architecture.decoder.width

    @property
    def lora_targets(self) -> list[str]:
        return ["q_proj", "k_proj", "v_proj", "out_proj"]

    def recompute_activations(self) -> None:
        """Our masks are hashes, so they come out the same the second time."""
        self.transformer.encoder.checkpoint_activations = self.transformer.decoder.checkpoint_activations = True

    def activation_bytes(self, rows: int, length: int, value_bytes: int) -> float:
        tokens = rows * (self.options.passes + 1) * length
        at_once = min(tokens, self.runtime.token_budget // 2)
        total = 0.0
        for stack, blocks in ((self.transformer.encoder, 1.0), (self.transformer.decoder, 1.5)):
            shape = stack.shape
            layer = blocks * layer_bytes(shape.width, shape.inner_width, shape.heads * length, value_bytes)
            if self.is_frozen:
                total += at_once * layer / 2
            elif stack.checkpoint_activations:
                total += tokens * shape.layers * shape.width * 4 + at_once * layer
            else:
                total += tokens * shape.layers * layer
        return total


def _on_text(attention: Tensor, frame: Frame) -> Tensor:
    """Drop the control tokens, which draw much of the attention and say nothing of the text."""
    kept = attention[:-1, len(frame.source_prefix) : attention.size(1) - len(frame.source_suffix)]
    return kept / kept.sum(1, keepdim=True).clamp(min=1e-30)
