"""Carries the MT words' verdicts to the source words, since a source word is BAD when its translation is."""

import torch.nn.functional as F
from torch import Tensor

_SHARPNESS = 30.0


def aligned_logits(src_states: Tensor, mt_states: Tensor, mt_seen: Tensor, mt_logits: Tensor) -> Tensor:
    """For each source word, the mean of the MT's logits under a softmax of its cosines with their words.

    Args:
        src_states, mt_states: [rows, slots, width], standardised.
        mt_seen: [rows, slots]. A row with no MT word gets 0.
        mt_logits: [rows, slots, classes - 1].
    """
    # The source loss must not bend the alignment, or the MT head.
    src, mt = (F.normalize(states.detach().float(), dim=2) for states in (src_states, mt_states))
    is_word = mt_seen.unsqueeze(1)
    weights = (_SHARPNESS * src @ mt.mT).masked_fill(~is_word, -1e4).softmax(2) * is_word
    return (weights @ mt_logits.detach().float()).to(mt_logits)
