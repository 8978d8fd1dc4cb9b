"""The output projection and softmax, a block of the vocabulary at a time, so that logits stay small."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint

from joint_qe.nmt.int8 import Quantised
from joint_qe.nmt.layers import for_products
from joint_qe.nmt.products import linear
from joint_qe.nmt.transformer import INT8_BLOCK, Transformer

# A CPU is fastest when a block of logits stays in its cache, and a GPU when launches are few.
_LOGITS_AT_ONCE = {"cpu": 1 << 20}
_LOGITS_AT_ONCE_ELSEWHERE = 1 << 26

Logits = Callable[[], Tensor]


def _blocks(model: Transformer, states: Tensor) -> list[tuple[int, Logits]]:
    """Each block's first id, and the call that gives its [rows, block] logits."""
    if model.int8_output:
        quantised = Quantised.of(states)
        return [(index * INT8_BLOCK, partial(matrix, quantised)) for index, matrix in enumerate(model.int8_output)]
    size = max(256, _LOGITS_AT_ONCE.get(model.device.type, _LOGITS_AT_ONCE_ELSEWHERE) // len(states) // 64 * 64)
    states = for_products(states)
    return [(index * size, partial(linear, states, *block)) for index, block in enumerate(model.output_blocks(size))]


def _reduce(block: Logits, places: Tensor, entropy: bool) -> Tensor:
    """[2 or 3, rows]: the logit at `places`, the block's log-sum-exp, and its softmax's mean logit."""
    logits = block()
    logits = logits.to(torch.promote_types(logits.dtype, torch.float32))
    picked = logits.gather(1, places.clamp(0, logits.size(1) - 1).unsqueeze(1)).squeeze(1)
    peak = logits.detach().amax(1, keepdim=True)
    weights = (logits - peak).exp_()
    total = weights.sum(1)
    parts = [picked * ((places >= 0) & (places < logits.size(1))), total.log() + peak.squeeze(1)]
    return torch.stack([*parts, (weights * logits).sum(1) / total] if entropy else parts)


def score_tokens(model: Transformer, states: Tensor, ids: Tensor, entropy: bool) -> tuple[Tensor, Tensor | None]:
    """Each of the [rows] ids' log-probability, and on request each row's entropy."""
    blocks = torch.stack(
        [
            # Recomputing a block in the backward pass is what keeps training free of whole logits too.
            checkpoint(_reduce, block, ids - first, entropy, use_reentrant=False)
            if torch.is_grad_enabled()
            else _reduce(block, ids - first, entropy)
            for first, block in _blocks(model, states)
        ]
    )
    normaliser = blocks[:, 1].logsumexp(0)
    logprobs = blocks[:, 0].sum(0) - normaliser
    if not entropy:
        return logprobs, None
    return logprobs, normaliser - ((blocks[:, 1] - normaliser).exp() * blocks[:, 2]).sum(0)


def top_tokens(model: Transformer, states: Tensor, banned: int, count: int) -> tuple[Tensor, Tensor]:
    """The [rows, count] log-probabilities and ids of each row's most likely ids, other than `banned`."""
    peaks, ids, totals = [], [], []
    for first, block in _blocks(model, states):
        logits = block().float()
        totals.append(logits.logsumexp(1))
        if first <= banned < first + logits.size(1):
            logits[:, banned - first] = -torch.inf
        peak, place = logits.topk(min(count, logits.size(1)))
        peaks.append(peak)
        ids.append(place + first)
    peak, place = torch.cat(peaks, 1).topk(count)
    return peak - torch.stack(totals).logsumexp(0).unsqueeze(1), torch.cat(ids, 1).gather(1, place)


def best_tokens(model: Transformer, states: Tensor, banned: int) -> Tensor:
    """Each row's most likely id, other than `banned`."""
    peaks, ids = [], []
    for first, block in _blocks(model, states):
        logits = block()
        if first <= banned < first + logits.size(1):
            logits[:, banned - first] = -torch.inf
        peak, place = logits.max(1)
        peaks.append(peak)
        ids.append(place + first)
    return torch.stack(ids).gather(0, torch.stack(peaks).argmax(0, keepdim=True)).squeeze(0)
