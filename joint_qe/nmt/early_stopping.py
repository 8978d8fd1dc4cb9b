"""Fewer dropout passes for a pair whose D-TP has settled."""

from collections.abc import Callable
from dataclasses import replace

import torch

from joint_qe.nmt.trace import Needs, Trace
from joint_qe.nmt.tracing import Pair, Settings

PASSES_A_ROUND = 4

Compute = Callable[[list[Pair], Needs, Settings], list[Trace]]


def stopping_early(compute: Compute, pairs: list[Pair], needs: Needs, settings: Settings) -> list[Trace]:
    """As `compute`, but a pair's `pass_logprobs` end once the standard error of their mean is under the tolerance.

    Masks depend on the pass alone, so those that are run are the first passes of a full run.
    """
    if settings.tolerance is None or not (needs.pass_logprobs and settings.passes):
        return compute(pairs, needs, settings)
    traces = compute(pairs, replace(needs, pass_logprobs=False), settings)
    unsettled = list(zip(pairs, traces, strict=True))
    for first in range(0, settings.passes, PASSES_A_ROUND):
        some = replace(settings, first_pass=first, passes=min(PASSES_A_ROUND, settings.passes - first))
        new = compute([pair for pair, _ in unsettled], Needs(pass_logprobs=True), some)
        for (_, trace), more in zip(unsettled, new, strict=True):
            parts = (trace.pass_logprobs, more.pass_logprobs)
            trace.pass_logprobs = torch.cat([part for part in parts if part is not None])
        unsettled = [(pair, trace) for pair, trace in unsettled if not _has_settled(trace, settings.tolerance)]
        if not unsettled:
            break
    return traces


def _has_settled(trace: Trace, tolerance: float) -> bool:
    assert trace.pass_logprobs is not None
    by_pass = trace.pass_logprobs.detach().mean(1)
    return len(by_pass) > 1 and bool(by_pass.var() / len(by_pass) < tolerance**2)
