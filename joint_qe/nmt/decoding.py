"""Free decoding with dropout on. All the sequences advance as one batch, with a key-value cache."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import torch
from torch import Tensor

from joint_qe.nmt.backend import Backend
from joint_qe.nmt.layers import Memory
from joint_qe.nmt.packing import Noise, Packed
from joint_qe.nmt.transformer import Transformer
from joint_qe.nmt.vocabulary import best_tokens, top_tokens

Ids = tuple[int, ...]

_IDLE_SHARE = 0.15
"""Dropping finished sequences copies the caches, so it waits until this share of the batch has finished."""


class _Decoder:
    """The decoder's state for some sequences, which may be reordered, repeated or dropped between steps."""

    def __init__(self, model: Transformer, memory: Memory, noise: Noise, capacity: int) -> None:
        self._model, self._memory, self._noise = model, memory, noise
        self._caches = model.new_caches(memory, capacity)
        self._position = 0

    def step(self, inputs: Sequence[Ids]) -> Tensor:
        """Feed each sequence the same number of tokens, and return the [sequences, width] last states."""
        device, width = self._model.device, len(inputs[0])
        layout = Packed([width] * len(inputs), device, self._noise, self._position)
        self._position += width
        ids = torch.tensor(list(chain.from_iterable(inputs)), device=device)
        return self._model.decode(ids, layout, self._memory, self._caches)[width - 1 :: width]

    def keep(self, places: list[int], same_sources: bool = False) -> None:
        kept = torch.tensor(places, device=self._model.device)
        for cache in self._caches:
            cache.keep(kept, same_sources)
        self._noise = replace(self._noise, passes=self._noise.passes[places])
        if self._memory.bias is not None:
            self._memory = replace(self._memory, bias=self._memory.bias[kept])


@torch.no_grad()
def translate(
    backend: Backend, memory: Memory, noise: Noise, starts: Sequence[Ids], limits: Sequence[int], beam: int
) -> list[Ids]:
    """A translation for each sequence, without its forced start and its EOS, and no longer than its limit."""
    decoder = _Decoder(backend.transformer, memory, noise, len(starts[0]) + max(limits))
    return _greedy(backend, decoder, starts, limits) if beam == 1 else _beam(backend, decoder, starts, limits, beam)


def _greedy(backend: Backend, decoder: _Decoder, inputs: Sequence[Ids], limits: Sequence[int]) -> list[Ids]:
    outputs: list[Ids] = [()] * len(limits)
    owners, unfinished = list(range(len(limits))), set(range(len(limits)))
    while True:
        tokens = best_tokens(backend.transformer, decoder.step(inputs), backend.codec.pad).tolist()
        for owner, token in zip(owners, tokens, strict=True):
            if owner in unfinished and token != backend.codec.eos:
                outputs[owner] += (token,)
            if token == backend.codec.eos or len(outputs[owner]) >= limits[owner]:
                unfinished.discard(owner)
        if not unfinished:
            return outputs
        if len(unfinished) <= (1 - _IDLE_SHARE) * len(owners):
            going = [place for place, owner in enumerate(owners) if owner in unfinished]
            decoder.keep(going)
            owners, tokens = [owners[place] for place in going], [tokens[place] for place in going]
        inputs = [(token,) for token in tokens]


def _beam(backend: Backend, decoder: _Decoder, inputs: Sequence[Ids], limits: Sequence[int], beam: int) -> list[Ids]:
    """A search ends when `beam` hypotheses have ended, and the best mean log-probability wins.

    A pass is one thinned model, so all the hypotheses of a search share their masks.
    """
    ended: list[list[tuple[float, Ids]]] = [[] for _ in limits]
    # For each search that goes on: its hypotheses' summed log-probabilities and tokens, in the decoder's order.
    searches: dict[int, list[tuple[float, Ids]]] = {owner: [(0.0, ())] for owner in range(len(limits))}
    while True:
        top = top_tokens(backend.transformer, decoder.step(inputs), backend.codec.pad, beam + 1)
        rows = enumerate(zip(top[0].tolist(), top[1].tolist(), strict=True))
        sizes = {owner: len(hypotheses) for owner, hypotheses in searches.items()}
        parents: list[int] = []
        for owner in sizes:
            candidates = [
                (total + logprob, (*ids, token), place)
                for (total, ids), (place, row) in zip(searches.pop(owner), rows, strict=False)
                for logprob, token in zip(*row, strict=True)
            ]
            candidates.sort(key=lambda candidate: -candidate[0])
            for total, ids, _ in candidates[:beam]:
                if ids[-1] == backend.codec.eos or len(ids) >= limits[owner]:
                    ended[owner].append((total / len(ids), ids[:-1] if ids[-1] == backend.codec.eos else ids))
            if len(ended[owner]) < beam:
                going = [candidate for candidate in candidates if candidate[1][-1] != backend.codec.eos][:beam]
                searches[owner] = [(total, ids) for total, ids, _ in going]
                parents += [place for _, _, place in going]
        if not searches:
            return [max(hypotheses)[1] for hypotheses in ended]
        decoder.keep(parents, same_sources=sizes == {owner: len(hypotheses) for owner, hypotheses in searches.items()})
        inputs = [ids[-1:] for hypotheses in searches.values() for _, ids in hypotheses]
