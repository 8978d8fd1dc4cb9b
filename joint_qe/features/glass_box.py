"""The seven glass-box features (Fomicheva et al. 2020; Moura 2021, section 3.1), and BoostedProb."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from joint_qe.features.meteor import mean_pairwise_meteor
from joint_qe.nmt.trace import Needs, Trace

VARIANCE_FLOOR = 1e-6


def required(part: Tensor | None) -> Tensor:
    assert part is not None, "a feature uses a part of the trace that its needs do not name"
    return part


def variance(values: Tensor) -> Tensor:
    """The population variance along the first axis."""
    return (values - values.mean(0)).square().mean(0)


def tp(trace: Trace) -> Tensor:
    return required(trace.logprobs).mean()


def softmax_ent(trace: Trace) -> Tensor:
    return required(trace.entropy).mean()


def sent_std(trace: Trace) -> Tensor:
    # The root's slope is infinite at 0, which a text of one token reaches.
    return variance(required(trace.logprobs)).clamp(min=1e-20).sqrt()


def d_tp(trace: Trace) -> Tensor:
    return required(trace.pass_logprobs).mean()


def d_var(trace: Trace) -> Tensor:
    return variance(required(trace.pass_logprobs).mean(1))


def d_combo(trace: Trace) -> Tensor:
    return 1 - d_tp(trace) / d_var(trace).clamp(min=VARIANCE_FLOOR)


def d_lex_sim(trace: Trace) -> Tensor:
    assert trace.samples is not None
    return torch.tensor(mean_pairwise_meteor(trace.samples))


def log_variance(values: Tensor) -> Tensor:
    return (values + VARIANCE_FLOOR).log()


@dataclass(frozen=True)
class Feature:
    """`compress` tames a heavy tail for the scaler. What users see is the plain value."""

    compute: Callable[[Trace], Tensor]
    needs: Needs
    compress: Callable[[Tensor], Tensor] = lambda values: values


GLASS_BOX = {
    "tp": Feature(tp, Needs(logprobs=True)),
    "softmax_ent": Feature(softmax_ent, Needs(entropy=True)),
    "sent_std": Feature(sent_std, Needs(logprobs=True)),
    "d_tp": Feature(d_tp, Needs(pass_logprobs=True)),
    "d_var": Feature(d_var, Needs(pass_logprobs=True), log_variance),
    "d_combo": Feature(d_combo, Needs(pass_logprobs=True), torch.asinh),
    "d_lex_sim": Feature(d_lex_sim, Needs(samples=True)),
}
BOOSTED_PROB = Feature(lambda trace: required(trace.boosted).mean(), Needs(boosted=True))
