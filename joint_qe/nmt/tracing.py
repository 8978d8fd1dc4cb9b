"""Runs an NMT model over encoded pairs. Every pass of every pair is a sequence of one packed batch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import torch
from torch import Tensor

from joint_qe.nmt.backend import Backend
from joint_qe.nmt.boosting import CANDIDATES, boosted_probabilities
from joint_qe.nmt.decoding import Ids, translate
from joint_qe.nmt.layers import Memory
from joint_qe.nmt.packing import Noise, Packed
from joint_qe.nmt.trace import Needs, Trace
from joint_qe.nmt.transfers import sent
from joint_qe.nmt.transformer import Transformer
from joint_qe.nmt.vocabulary import score_tokens, top_tokens
from joint_qe.text.batching import under_budget

_DECODING_ROOM = 4
"""A step of free decoding has one token a sequence, so it needs, and can afford, this many budgets."""


@dataclass(frozen=True)
class Pair:
    """Ids with all their control tokens. `start` is forced, and `target`, which ends in EOS, is scored."""

    source: Ids
    start: Ids
    target: Ids

    def __len__(self) -> int:
        return len(self.source) + len(self.start) + len(self.target) - 1


@dataclass(frozen=True)
class Settings:
    """All that a trace depends on besides the weights and the text.

    Attributes:
        update: 0, except while the NMT model trains.
        layers, heads: Those whose attention is averaged.
        longest: A translation has at most `a * source length + b` tokens.
        tolerance: The standard error of D-TP at which a pair's passes may stop early.
        first_pass: The number of the first of the `passes`, for a run that goes on from an earlier one.
    """

    passes: int
    seed: int
    rate: float | None = None
    update: int = 0
    beam: int = 1
    layers: tuple[int, ...] = ()
    heads: tuple[int, ...] = ()
    longest: tuple[int, int] = (2, 10)
    tolerance: float | None = None
    first_pass: int = 0

    @property
    def pass_numbers(self) -> range:
        return range(self.first_pass, self.first_pass + self.passes)

    def behind(self, part: str) -> tuple[object, ...]:
        """Those that one part of a trace depends on."""
        masks = (self.passes, self.seed, self.rate, self.update)
        by_part = {
            "logprobs": (),
            "entropy": (),
            "boosted": (),
            "attention": (self.layers, self.heads),
            "pass_logprobs": masks if self.tolerance is None else (*masks, self.tolerance),
            "states": masks,
            "samples": (*masks, self.beam, self.longest),
        }
        return by_part[part]


def trace_pairs(backend: Backend, pairs: Sequence[Pair], needs: Needs, settings: Settings, budget: int) -> list[Trace]:
    """Trace each pair, holding at most about `budget` source and target tokens at once.

    Here `attention` still has a row for EOS and a column for each control token.
    """
    traces = [Trace() for _ in pairs]
    if needs.without_dropout(settings.passes):
        _add_plain(backend.transformer, pairs, traces, needs, settings, budget)
    if settings.passes and (needs.pass_logprobs or needs.states or needs.samples):
        _DropoutPasses(backend, pairs, traces, needs, settings).run(budget)
    return traces


def _add_plain(
    model: Transformer, pairs: Sequence[Pair], traces: list[Trace], needs: Needs, settings: Settings, budget: int
) -> None:
    for group in under_budget([len(pair) for pair in pairs], budget):
        chunk = [pairs[index] for index in group]
        memory = replace(
            _encode(model, [pair.source for pair in chunk], None), attention=[] if needs.attention else None
        )
        forced = list(_force(model, chunk, memory, None, needs.entropy))
        for index, boosted in zip(group, _boosted(model, chunk, forced), strict=True) if needs.boosted else ():
            traces[index].boosted = boosted
        for index, (logprobs, entropy, states) in zip(group, forced, strict=True):
            traces[index].logprobs, traces[index].entropy = logprobs, entropy
            if needs.states and not settings.passes:
                traces[index].states = across_passes(states[None])
        if memory.attention:
            chosen = [memory.attention[layer][:, list(settings.heads)].mean(1) for layer in settings.layers]
            for index, pair, weights in zip(group, chunk, torch.stack(chosen).mean(0), strict=True):
                traces[index].attention = weights[len(pair.start) - 1 :][: len(pair.target), : len(pair.source)]


def _boosted(
    model: Transformer, pairs: Sequence[Pair], forced: Sequence[tuple[Tensor, Tensor | None, Tensor]]
) -> Sequence[Tensor]:
    logprobs, states = torch.cat([own for own, _, _ in forced]), torch.cat([own for _, _, own in forced])
    likeliest = top_tokens(model, states, banned=-1, count=min(CANDIDATES, len(model.output_table)))
    boosted = boosted_probabilities(*likeliest, logprobs, _flat([pair.target for pair in pairs], model.device))
    return boosted.split([len(pair.target) for pair in pairs])


@dataclass(frozen=True)
class _SourcePass:
    """One dropout pass over one source. Every pair with that source shares its encoding."""

    pass_index: int
    source: Ids
    start: Ids
    pair_indices: list[int]
    length: int


class _DropoutPasses:
    """Fills in the parts of the traces that need dropout on."""

    def __init__(
        self, backend: Backend, pairs: Sequence[Pair], traces: list[Trace], needs: Needs, settings: Settings
    ) -> None:
        self._backend, self._model, self._needs, self._settings = backend, backend.transformer, needs, settings
        self._pairs, self._traces = pairs, traces
        self._logprobs: list[list[Tensor]] = [[] for _ in pairs]
        self._states: list[list[Tensor]] = [[] for _ in pairs]
        self._samples: list[list[str]] = [[] for _ in pairs]

    def run(self, budget: int) -> None:
        needs = self._needs
        block_budget = budget * _DECODING_ROOM // self._settings.beam if needs.samples else budget
        for block in _grouped(self._source_passes(), block_budget):
            encodings: list[Tensor] = []
            for group in _grouped(block, budget):
                memory = _encode(self._model, [item.source for item in group], self._noise(group))
                by_pass = memory.states.split([len(item.source) for item in group])
                if needs.pass_logprobs or needs.states:
                    self._force_decode(group, memory, by_pass)
                encodings += by_pass
            if needs.samples:
                self._sample(block, self._model.memory_of(encodings))
        for trace, logprobs, samples in zip(self._traces, self._logprobs, self._samples, strict=True):
            trace.pass_logprobs = torch.stack(logprobs) if logprobs else None
            trace.samples = samples or None

    def _source_passes(self) -> list[_SourcePass]:
        by_source: dict[tuple[Ids, Ids], list[int]] = defaultdict(list)
        for index, pair in enumerate(self._pairs):
            by_source[pair.source, pair.start].append(index)
        return [
            _SourcePass(pass_index, source, start, indices, max(len(self._pairs[index]) for index in indices))
            for (source, start), indices in by_source.items()
            for pass_index in self._settings.pass_numbers
        ]

    def _noise(self, group: Sequence[_SourcePass]) -> Noise:
        settings = self._settings
        return Noise(settings.seed, settings.update, torch.tensor([item.pass_index for item in group]), settings.rate)

    def _force_decode(self, group: Sequence[_SourcePass], memory: Memory, encodings: Sequence[Tensor]) -> None:
        """Score the first translation of every source, then the second of those that have one, and so on."""
        for rank in range(max(len(item.pair_indices) for item in group)):
            places = [place for place, item in enumerate(group) if rank < len(item.pair_indices)]
            if len(places) < memory.layout.count:
                memory = self._model.memory_of([encodings[place] for place in places])
            remaining = [group[place] for place in places]
            indices = [item.pair_indices[rank] for item in remaining]
            pairs = [self._pairs[index] for index in indices]
            forced = _force(self._model, pairs, memory, self._noise(remaining), entropy=False)
            for index, (logprobs, _, states) in zip(indices, forced, strict=True):
                self._logprobs[index].append(logprobs)
                if self._needs.states:
                    self._keep_states(index, states)

    def _keep_states(self, index: int, states: Tensor) -> None:
        """States are large, so a pair's are reduced as soon as its last pass is in."""
        self._states[index].append(states)
        if len(self._states[index]) == self._settings.passes:
            self._traces[index].states = across_passes(torch.stack(self._states[index]))
            self._states[index].clear()

    def _sample(self, block: Sequence[_SourcePass], memory: Memory) -> None:
        """Translate each source freely, once a pass."""
        room, (ratio, extra) = self._model.architecture.decoder.max_positions, self._settings.longest
        limits = [min(ratio * len(item.source) + extra, room - len(item.start)) for item in block]
        starts = [item.start for item in block]
        outputs = translate(self._backend, memory, self._noise(block), starts, limits, self._settings.beam)
        texts = {ids: self._backend.codec.decode_target(list(ids)) for ids in set(outputs)}
        for item, ids in zip(block, outputs, strict=True):
            for index in item.pair_indices:
                self._samples[index].append(texts[ids])


def _grouped(items: Sequence[_SourcePass], budget: int) -> Iterator[list[_SourcePass]]:
    """The sort by length is stable, so a pair's passes stay in order."""
    for positions in under_budget([item.length for item in items], budget):
        yield [items[position] for position in positions]


def across_passes(states: Tensor) -> Tensor:
    """[passes, tokens, width] to [2, width]."""
    mean = states.mean(0)
    return torch.stack([mean.mean(0), (states - mean).square().mean((0, 1))])


def _flat(sequences: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    return sent(torch.tensor(list(chain.from_iterable(sequences))), device)


def _encode(model: Transformer, sources: Sequence[Ids], noise: Noise | None) -> Memory:
    return model.encode(_flat(sources, model.device), Packed([len(ids) for ids in sources], model.device, noise))


def _force(
    model: Transformer, pairs: Sequence[Pair], memory: Memory, noise: Noise | None, entropy: bool
) -> Iterator[tuple[Tensor, Tensor | None, Tensor]]:
    """For each pair, its target's log-probabilities, entropy and decoder states."""
    device = model.device
    inputs = [pair.start + pair.target[:-1] for pair in pairs]
    states = model.decode(_flat(inputs, device), Packed([len(ids) for ids in inputs], device, noise), memory)
    if any(len(pair.start) > 1 for pair in pairs):
        states = states[_flat([[False] * (len(p.start) - 1) + [True] * len(p.target) for p in pairs], device)]
    logprobs, entropies = score_tokens(model, states, _flat([pair.target for pair in pairs], device), entropy)
    lengths = [len(pair.target) for pair in pairs]
    split_entropies = [None] * len(pairs) if entropies is None else entropies.split(lengths)
    return zip(logprobs.split(lengths), split_entropies, states.split(lengths), strict=True)
