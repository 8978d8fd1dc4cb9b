"""Runs an NMT model over encoded pairs. Every pass of every pair is a sequence of one packed batch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import torch
from torch import Tensor

from joint_qe.data.batching import under_budget
from joint_qe.nmt.backend import Backend
from joint_qe.nmt.layers import LayerCache, Memory
from joint_qe.nmt.packing import Noise, Packed
from joint_qe.nmt.trace import Needs, Trace
from joint_qe.nmt.transformer import Transformer
from joint_qe.nmt.vocabulary import best_tokens, score_tokens


@dataclass(frozen=True)
class Pair:
    """Ids with all their control tokens. `start` is forced, and `target`, which ends in EOS, is scored."""

    source: tuple[int, ...]
    start: tuple[int, ...]
    target: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.source) + len(self.start) + len(self.target) - 1


@dataclass(frozen=True)
class Sampling:
    """How dropout passes are drawn. `update` is 0, except while the NMT model trains."""

    passes: int
    seed: int
    rate: float | None = None
    update: int = 0


def trace_pairs(backend: Backend, pairs: Sequence[Pair], needs: Needs, sampling: Sampling, budget: int) -> list[Trace]:
    """Trace each pair, holding at most about `budget` source and target tokens at once."""
    traces = [Trace() for _ in pairs]
    model = backend.transformer
    if needs.logprobs or needs.entropy or (needs.states and not sampling.passes):
        for group in under_budget([len(pair) for pair in pairs], budget):
            chunk = [pairs[index] for index in group]
            forced = _force(model, chunk, _encode(model, chunk, None), None, needs.entropy)
            for index, (logprobs, entropy, states) in zip(group, forced, strict=True):
                traces[index].logprobs, traces[index].entropy = logprobs, entropy
                if needs.states and not sampling.passes:
                    traces[index].states = _across_passes(states[None])
    if sampling.passes and (needs.pass_logprobs or needs.states or needs.samples):
        _add_passes(backend, pairs, traces, needs, sampling, budget)
    return traces


def _add_passes(
    backend: Backend, pairs: Sequence[Pair], traces: list[Trace], needs: Needs, sampling: Sampling, budget: int
) -> None:
    model, passes = backend.transformer, sampling.passes
    logprobs: list[list[Tensor]] = [[] for _ in pairs]
    states: list[list[Tensor]] = [[] for _ in pairs]
    samples: list[list[str]] = [[] for _ in pairs]
    # The sort is stable, so each pair's passes arrive in order.
    for group in under_budget([len(pair) for pair in pairs for _ in range(passes)], budget):
        owners = [sequence // passes for sequence in group]
        chunk = [pairs[owner] for owner in owners]
        noise = Noise(sampling.seed, sampling.update, torch.tensor(group) % passes, sampling.rate)
        memory = _encode(model, chunk, noise)
        if needs.pass_logprobs or needs.states:
            for owner, forced in zip(owners, _force(model, chunk, memory, noise, False), strict=True):
                logprobs[owner].append(forced[0])
                if needs.states:
                    states[owner].append(forced[2])
                if len(states[owner]) == passes:
                    traces[owner].states = _across_passes(torch.stack(states[owner]))
                    states[owner].clear()
        if needs.samples:
            for owner, ids in zip(owners, _translate(backend, chunk, memory, noise), strict=True):
                samples[owner].append(backend.codec.decode_target(ids))
    for trace, rows, texts in zip(traces, logprobs, samples, strict=True):
        trace.pass_logprobs = torch.stack(rows) if rows else None
        trace.samples = texts or None


def _across_passes(states: Tensor) -> Tensor:
    """[passes, tokens, width] to [2, width]."""
    mean = states.mean(0)
    return torch.stack([mean.mean(0), (states - mean).square().mean((0, 1))])


def _flat(sequences: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    return torch.tensor(list(chain.from_iterable(sequences)), device=device)


def _encode(model: Transformer, pairs: Sequence[Pair], noise: Noise | None) -> Memory:
    sources = [pair.source for pair in pairs]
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


@torch.no_grad()
def _translate(backend: Backend, pairs: Sequence[Pair], memory: Memory, noise: Noise) -> list[list[int]]:
    """Decode greedily with a key-value cache. A sequence leaves the batch when it ends."""
    model, codec, device = backend.transformer, backend.codec, backend.transformer.device
    room = model.architecture.decoder.max_positions
    limits = [min(2 * len(pair.source) + 10, room - len(pair.start)) for pair in pairs]
    outputs: list[list[int]] = [[] for _ in pairs]
    caches = [LayerCache() for _ in model.decoder.layers]
    active = list(range(len(pairs)))
    inputs, step = [pair.start for pair in pairs], 0
    while True:
        width = len(inputs[0])  # a model forces the same number of tokens for every language
        layout = Packed([width] * len(active), device, replace(noise, passes=noise.passes[active]), step)
        states = model.decode(_flat(inputs, device), layout, memory, caches)[width - 1 :: width]
        going = []
        for place, token in enumerate(best_tokens(model, states, codec.pad).tolist()):
            output = outputs[active[place]]
            if token != codec.eos:
                output.append(token)
                if len(output) < limits[active[place]]:
                    going.append(place)
        if not going:
            return outputs
        if len(going) < len(active):
            kept = torch.tensor(going, device=device)
            for cache in caches:
                cache.keep(kept)
            memory = replace(memory, bias=None if memory.bias is None else memory.bias[kept])
            active = [active[place] for place in going]
        inputs, step = [(outputs[index][-1],) for index in active], step + width
