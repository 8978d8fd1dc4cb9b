"""Runs an NMT model over encoded pairs. Every pass of every pair is a sequence of one packed batch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import torch
from torch import Tensor

from joint_qe.nmt.backend import Backend
from joint_qe.nmt.decoding import Ids, translate
from joint_qe.nmt.layers import Memory
from joint_qe.nmt.packing import Noise, Packed
from joint_qe.nmt.trace import Needs, Trace
from joint_qe.nmt.transformer import Transformer
from joint_qe.nmt.vocabulary import score_tokens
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
    """

    passes: int
    seed: int
    rate: float | None = None
    update: int = 0
    beam: int = 1
    layers: tuple[int, ...] = ()
    heads: tuple[int, ...] = ()
    longest: tuple[int, int] = (2, 10)

    def behind(self, part: str) -> tuple[object, ...]:
        """Those that one part of a trace depends on."""
        masks = (self.passes, self.seed, self.rate, self.update)
        by_part = {
            "logprobs": (),
            "entropy": (),
            "attention": (self.layers, self.heads),
            "pass_logprobs": masks,
            "states": masks,
            "samples": (*masks, self.beam, self.longest),
        }
        return by_part[part]


def trace_pairs(backend: Backend, pairs: Sequence[Pair], needs: Needs, settings: Settings, budget: int) -> list[Trace]:
    """Trace each pair, holding at most about `budget` source and target tokens at once.

    Here `attention` still has a row for EOS and a column for each control token.
    """
    traces = [Trace() for _ in pairs]
    if needs.logprobs or needs.entropy or needs.attention or (needs.states and not settings.passes):
        _add_plain(backend.transformer, pairs, traces, needs, settings, budget)
    if settings.passes and (needs.pass_logprobs or needs.states or needs.samples):
        _add_passes(backend, pairs, traces, needs, settings, budget)
    return traces


def _add_plain(
    model: Transformer, pairs: Sequence[Pair], traces: list[Trace], needs: Needs, settings: Settings, budget: int
) -> None:
    for group in under_budget([len(pair) for pair in pairs], budget):
        chunk = [pairs[index] for index in group]
        memory = replace(
            _encode(model, [pair.source for pair in chunk], None), attention=[] if needs.attention else None
        )
        forced = _force(model, chunk, memory, None, needs.entropy)
        for index, (logprobs, entropy, states) in zip(group, forced, strict=True):
            traces[index].logprobs, traces[index].entropy = logprobs, entropy
            if needs.states and not settings.passes:
                traces[index].states = _across_passes(states[None])
        if memory.attention:
            chosen = [memory.attention[layer][:, list(settings.heads)].mean(1) for layer in settings.layers]
            for index, pair, weights in zip(group, chunk, torch.stack(chosen).mean(0), strict=True):
                traces[index].attention = weights[len(pair.start) - 1 :][: len(pair.target), : len(pair.source)]


def _add_passes(
    backend: Backend, pairs: Sequence[Pair], traces: list[Trace], needs: Needs, settings: Settings, budget: int
) -> None:
    """The encoder runs once for each source and pass, however many pairs have that source."""
    model, passes = backend.transformer, settings.passes
    by_source: dict[tuple[Ids, Ids], list[int]] = defaultdict(list)
    for index, pair in enumerate(pairs):
        by_source[pair.source, pair.start].append(index)
    # A sequence is a pass and the pairs of one source. The sorts are stable, so passes arrive in order.
    sequences = [(index, owners) for owners in by_source.values() for index in range(passes)]
    lengths = [max(len(pairs[owner]) for owner in owners) for _, owners in sequences]
    logprobs: list[list[Tensor]] = [[] for _ in pairs]
    states: list[list[Tensor]] = [[] for _ in pairs]
    samples: list[list[str]] = [[] for _ in pairs]

    def noise_of(group: list[int]) -> Noise:
        return Noise(settings.seed, settings.update, torch.tensor([sequences[n][0] for n in group]), settings.rate)

    for block in under_budget(lengths, budget * _DECODING_ROOM // settings.beam if needs.samples else budget):
        encoded: list[Tensor] = []
        for places in under_budget([lengths[n] for n in block], budget):
            group = [block[place] for place in places]
            sources = [pairs[sequences[n][1][0]].source for n in group]
            memory = _encode(model, sources, noise_of(group))
            by_sequence = memory.states.split([len(ids) for ids in sources])
            encoded += by_sequence
            for turn in range(max(len(sequences[n][1]) for n in group) if needs.pass_logprobs or needs.states else 0):
                kept = [place for place, n in enumerate(group) if turn < len(sequences[n][1])]
                if len(kept) < memory.layout.count:
                    memory = model.memory_of([by_sequence[place] for place in kept])
                owners = [sequences[group[place]][1][turn] for place in kept]
                noise = noise_of([group[place] for place in kept])
                forced = _force(model, [pairs[owner] for owner in owners], memory, noise, False)
                for owner, (own_logprobs, _, own_states) in zip(owners, forced, strict=True):
                    logprobs[owner].append(own_logprobs)
                    states[owner] += [own_states] * needs.states
                    if len(states[owner]) == passes:
                        traces[owner].states = _across_passes(torch.stack(states[owner]))
                        states[owner].clear()
        if needs.samples:
            firsts = [pairs[sequences[n][1][0]] for n in block]
            texts = _sample(backend, firsts, model.memory_of(encoded), noise_of(block), settings)
            for n, text in zip(block, texts, strict=True):
                for owner in sequences[n][1]:
                    samples[owner].append(text)
    for trace, rows, texts in zip(traces, logprobs, samples, strict=True):
        trace.pass_logprobs = torch.stack(rows) if rows else None
        trace.samples = texts or None


def _sample(backend: Backend, pairs: Sequence[Pair], memory: Memory, noise: Noise, settings: Settings) -> list[str]:
    room, (ratio, extra) = backend.transformer.architecture.decoder.max_positions, settings.longest
    limits = [min(ratio * len(pair.source) + extra, room - len(pair.start)) for pair in pairs]
    outputs = translate(backend, memory, noise, [pair.start for pair in pairs], limits, settings.beam)
    texts = {ids: backend.codec.decode_target(list(ids)) for ids in set(outputs)}
    return [texts[ids] for ids in outputs]


def _across_passes(states: Tensor) -> Tensor:
    """[passes, tokens, width] to [2, width]."""
    mean = states.mean(0)
    return torch.stack([mean.mean(0), (states - mean).square().mean((0, 1))])


def _flat(sequences: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    return torch.tensor(list(chain.from_iterable(sequences)), device=device)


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
