"""Confidence from cross-attention (Yankovskaya et al. 2018). Each is 0 where a side has no subwords."""

import torch
from torch import Tensor

from joint_qe.features.glass_box import Feature, required
from joint_qe.nmt.trace import Needs, Trace

_TINY = 1e-30


def cdp(trace: Trace, power: float) -> Tensor:
    """Coverage deviation penalty: each given subword should draw one unit of attention in all."""
    weights = required(trace.attention)
    return -(1 - weights.sum(0)).abs().pow(power).log1p().mean() if weights.numel() else weights.sum()


def ap_out(trace: Trace) -> Tensor:
    """Absent-mindedness of the output: each scored subword should attend to few."""
    return _minus_mean_entropy(required(trace.attention))


def ap_in(trace: Trace) -> Tensor:
    """Absent-mindedness of the input: each given subword should be attended to by few."""
    return _minus_mean_entropy(required(trace.attention).T)


def ap_ratio(trace: Trace) -> Tensor:
    outward = ap_out(trace)
    is_zero = outward.abs() < 1e-6
    return torch.where(is_zero, 0.0, ap_in(trace) / outward.masked_fill(is_zero, 1.0))


def _minus_mean_entropy(rows: Tensor) -> Tensor:
    shares = rows / rows.sum(1, keepdim=True).clamp(min=_TINY)
    return (shares * shares.clamp(min=_TINY).log()).sum() / max(len(rows), 1)


def attention_features(cdp_power: float) -> dict[str, Feature]:
    needs = Needs(attention=True)
    return {
        "cdp": Feature(lambda trace: cdp(trace, cdp_power), needs),
        "ap_in": Feature(ap_in, needs),
        "ap_out": Feature(ap_out, needs),
        "att_total": Feature(lambda trace: cdp(trace, cdp_power) + ap_in(trace) + ap_out(trace), needs),
        "ap_ratio": Feature(ap_ratio, needs, torch.asinh),
    }
