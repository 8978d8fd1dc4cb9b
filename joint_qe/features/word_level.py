"""Each word's share of a trace."""

from collections.abc import Sequence

import torch
from torch import Tensor

from joint_qe.features.glass_box import log_variance, required, variance
from joint_qe.nmt.trace import Needs, Trace, on_host
from joint_qe.records import Span
from joint_qe.text.words import subwords_of_words


def word_needs(view: str, passes: int) -> Needs:
    return Needs(logprobs=True, entropy=view != "logged", pass_logprobs=view != "logged" and passes > 0)


def word_width(needs: Needs) -> int:
    return 1 + needs.entropy + 2 * needs.pass_logprobs


def word_features(trace: Trace, words: Sequence[Span], needs: Needs) -> Tensor:
    """[words + 1, width]: log-probability, entropy, and the log-probability's mean and log variance by pass.

    A word's log-probability is the sum over its subwords, and its entropy their mean. The last row is the
    end of the sentence, which speaks for the last gap. A word that the view did not see is NaN.
    """
    logprobs = required(trace.logprobs)
    members = [*subwords_of_words(words, trace.spans), list(range(len(trace.spans), len(logprobs)))]
    belongs = torch.zeros(len(members), len(logprobs), dtype=logprobs.dtype)
    for word, subwords in enumerate(members):
        belongs[word, subwords] = 1
    belongs = belongs.to(logprobs.device)
    sizes = belongs.sum(1)

    columns = [belongs @ logprobs]
    if needs.entropy:
        columns.append(belongs @ required(trace.entropy) / sizes.clamp(min=1))
    if needs.pass_logprobs:
        by_pass = required(trace.pass_logprobs) @ belongs.T
        columns += [by_pass.mean(0), log_variance(variance(by_pass))]
    return torch.stack(columns, 1).masked_fill(sizes.unsqueeze(1) == 0, torch.nan)


def word_logprobs(traces: Sequence[Trace], words: Sequence[Sequence[Span]]) -> list[list[float | None]]:
    """Each row's words' log-probabilities, with dropout off if that was traced. None for a word that was not seen."""
    if traces[0].logprobs is None and traces[0].pass_logprobs is None:
        return [[None] * len(spans) for spans in words]
    tensors = [required(trace.pass_logprobs).mean(0) if trace.logprobs is None else trace.logprobs for trace in traces]
    return [
        [sum(logprobs[n] for n in members) if members else None for members in subwords_of_words(spans, trace.spans)]
        for trace, spans, logprobs in zip(traces, words, map(Tensor.tolist, on_host(tensors)), strict=True)
    ]
