"""The three sources of NMT evidence. Each turns a batch into one trace a row."""

import hashlib
import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor, nn

from joint_qe.errors import JointQeError, located
from joint_qe.nmt.backend import Backend, Direction, Frame
from joint_qe.nmt.cache import TraceCache
from joint_qe.nmt.cached_tracing import trace_through
from joint_qe.nmt.masks import MASK_VERSION
from joint_qe.nmt.precision import DTYPES, autocast
from joint_qe.nmt.trace import Needs, Trace
from joint_qe.nmt.tracing import Pair, Settings, trace_pairs
from joint_qe.options import ViewOptions, split_indices
from joint_qe.records import Span, split_pair
from joint_qe.text.batching import Batch, Row
from joint_qe.text.words import lay_subwords

UNKNOWN_SHARE = 0.1
"""A text is flagged when at least this share of its characters is outside the NMT vocabulary."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runtime:
    """The runtime options, resolved for a device."""

    precision: str = "fp32"
    token_budget: int = 2048
    cache: TraceCache | None = None


def direction_of(view: str, lang: str | None) -> Direction | None:
    if lang is None:
        return None
    source, target = split_pair(lang)
    return (target, source) if view == "reverse" else (source, target)


def hash_weights(weights: Iterable[tuple[str, Tensor]]) -> str:
    digest = hashlib.sha256()
    for name, weight in sorted(weights):
        digest.update(f"{name} {weight.dtype} {tuple(weight.shape)}".encode())
        digest.update(weight.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


class NmtView(nn.Module):
    """`forward` scores the MT given the source, and `reverse` the source given the MT."""

    def __init__(self, name: str, backend: Backend, options: ViewOptions) -> None:
        super().__init__()
        self.name, self.options = name, options
        self.transformer, self.codec = backend.transformer, backend.codec
        self.runtime = Runtime()
        self.update = 0
        decoder = self.transformer.architecture.decoder
        self.settings = Settings(
            options.passes,
            options.mask_seed,
            options.dropout,
            beam=options.beam,
            layers=split_indices("attention_layers", options.attention_layers, decoder.layers),
            heads=split_indices("attention_heads", options.attention_heads, decoder.heads),
        )
        self._frames: dict[str | None, Frame] = {}
        self.register_load_state_dict_post_hook(lambda view, _: view._forget_hash())
        if options.passes and options.dropout is None and not self.transformer.architecture.has_dropout:
            logger.warning("the %s model has no dropout, so all passes agree and d_var is 0; set --dropout 0.1", name)

    @property
    def backend(self) -> Backend:
        return Backend(self.transformer, self.codec)

    @property
    def is_frozen(self) -> bool:
        return self.options.nmt_mode == "frozen"

    @cached_property
    def weights_hash(self) -> str:
        return hash_weights(self.transformer.state_dict().items())

    def _forget_hash(self) -> None:
        vars(self).pop("weights_hash", None)

    def prepare(self, runtime: Runtime) -> None:
        """Take the runtime, and hold a frozen model's matrices in the format that it multiplies in."""
        self.runtime = runtime
        if self.is_frozen:
            for name, weight in self.transformer.named_parameters():
                is_multiplied = weight.dim() == 2 and "relative_bias" not in name
                weight.data = weight.data.to(DTYPES[runtime.precision] if is_multiplied else torch.float32)
            self._forget_hash()

    def frame(self, lang: str | None) -> Frame:
        if lang not in self._frames:
            with located(self.options.reverse_nmt if self.name == "reverse" else self.options.nmt):
                self._frames[lang] = self.codec.frame(direction_of(self.name, lang or self.options.lang))
        return self._frames[lang]

    def forward(self, batch: Batch, needs: Needs) -> list[Trace]:
        encoded = [self._encode(row) for row in batch]
        pairs = list(dict.fromkeys(pair for pair, _, _ in encoded))
        settings = replace(self.settings, update=self.update + 1 if self.training and not self.is_frozen else 0)
        with torch.set_grad_enabled(torch.is_grad_enabled() and not self.is_frozen):
            by_pair = dict(zip(pairs, self._trace(pairs, needs, settings), strict=True))
        traces = [replace(by_pair[pair], spans=spans, flags=flags) for pair, spans, flags in encoded]
        for row, trace in zip(batch, traces, strict=True):
            if trace.attention is not None:
                trace.attention = _on_text(trace.attention, self.frame(row.segment.lang))
        return traces

    def _trace(self, pairs: list[Pair], needs: Needs, settings: Settings) -> list[Trace]:
        device, runtime = self.transformer.device, self.runtime

        def compute(some: list[Pair], parts: Needs) -> list[Trace]:
            with autocast(runtime.precision, device):
                return trace_pairs(self.backend, some, parts, settings, runtime.token_budget)

        if runtime.cache is None or not self.is_frozen:
            return compute(pairs, needs)
        model_key = repr(
            (self.weights_hash, self.transformer.architecture, MASK_VERSION, runtime.precision, device.type)
        )
        return trace_through(runtime.cache, compute, model_key, pairs, needs, settings, device)

    def _encode(self, row: Row) -> tuple[Pair, list[Span | None], set[str]]:
        frame, architecture = self.frame(row.segment.lang), self.transformer.architecture
        texts = (row.mt.text, row.src.text) if self.name == "reverse" else (row.src.text, row.mt.text)
        whole = self.codec.encode_source(texts[0]), self.codec.encode_target(texts[1])
        source_room = architecture.encoder.max_positions - len(frame.source_prefix + frame.source_suffix)
        source = whole[0].cut(source_room)
        target = whole[1].cut(architecture.decoder.max_positions - len(frame.decoder_start))
        flags = {"truncated"} if (source, target) != whole else set()
        for text, subwords in zip(texts, whole, strict=True):
            pieces = zip(subwords.ids, subwords.spans, strict=True)
            unknown = sum(span[1] - span[0] for index, span in pieces if span and index == self.codec.unk)
            if unknown and unknown >= UNKNOWN_SHARE * len(text):
                flags.add("unknown_tokens")
        pair = Pair(
            (*frame.source_prefix, *source.ids, *frame.source_suffix),
            tuple(frame.decoder_start),
            (*target.ids, self.codec.eos),
        )
        return pair, target.spans, flags


def _on_text(attention: Tensor, frame: Frame) -> Tensor:
    """Drop the control tokens, which draw much of the attention and say nothing of the text."""
    kept = attention[:-1, len(frame.source_prefix) : attention.size(1) - len(frame.source_suffix)]
    return kept / kept.sum(1, keepdim=True).clamp(min=1e-30)


class LoggedView(nn.Module):
    """The log-probabilities that the producing engine wrote down. No model runs."""

    name = "logged"

    def forward(self, batch: Batch, needs: Needs) -> list[Trace]:
        traces = []
        for row in batch:
            tokens, logprobs = row.segment.tokens, row.segment.logprobs
            if not row.mt.is_empty and not logprobs:
                raise JointQeError(
                    f"row {row.segment.id} has no logged probabilities, and the model needs its logged view; "
                    "give --logprobs and --logprob-tokens, or tokens and logprobs in each row"
                )
            values = torch.tensor(logprobs or [0.0], dtype=torch.float32)
            traces.append(Trace(logprobs=values, spans=lay_subwords(row.mt.text, tokens or [])))
        return traces
