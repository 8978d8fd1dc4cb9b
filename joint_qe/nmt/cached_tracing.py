"""Tracing through the cache. Each part has its own key, so runs with different features share what they can."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Sequence

import safetensors.torch
import torch
from torch import Tensor

from joint_qe.nmt.cache import TraceCache
from joint_qe.nmt.trace import Needs, Trace, on_host
from joint_qe.nmt.tracing import Pair, Settings


def trace_through(
    cache: TraceCache,
    compute: Callable[[list[Pair], Needs], list[Trace]],
    model_key: str,
    pairs: Sequence[Pair],
    needs: Needs,
    settings: Settings,
    device: torch.device,
) -> list[Trace]:
    """Compute only the parts that the cache lacks, and add them to it."""

    def key(pair: Pair, part: str) -> bytes:
        text = (pair.source, pair.start) if part == "samples" else pair
        return hashlib.sha256(f"{model_key} {part} {settings.behind(part)} {text}".encode()).digest()

    keys = {pair: {part: key(pair, part) for part in needs.parts} for pair in pairs}
    stored = cache.read([digest for by_part in keys.values() for digest in by_part.values()])
    lacking: dict[Needs, list[Pair]] = defaultdict(list)
    for pair, by_part in keys.items():
        lacking[Needs(**{part: digest not in stored for part, digest in by_part.items()})].append(pair)
    lacking.pop(Needs(), None)

    values = {
        keys[pair][part]: getattr(trace, part)
        for lacked, group in lacking.items()
        for pair, trace in zip(group, compute(group, lacked), strict=True)
        for part in lacked.parts
    }
    tensors = {digest: value for digest, value in values.items() if isinstance(value, Tensor)}
    values |= zip(tensors, on_host(list(tensors.values())), strict=True)
    computed = {digest: _dump(value) for digest, value in values.items()}
    cache.write(computed)
    stored |= computed
    traces = [Trace() for _ in pairs]
    for pair, trace in zip(pairs, traces, strict=True):
        for part, digest in keys[pair].items():
            content = stored[digest]
            value = json.loads(content) if part == "samples" else safetensors.torch.load(content)[""].to(device)
            setattr(trace, part, value)
    return traces


def _dump(value: Tensor | list[str]) -> bytes:
    if isinstance(value, Tensor):
        return safetensors.torch.save({"": value})
    return json.dumps(value).encode()
