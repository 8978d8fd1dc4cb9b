"""Carries the MT words' verdicts to the source words, since a source word is BAD when its translation is."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from joint_qe.model.encoder import UNSEEN, Layout

_SHARPNESS = 30.0


@torch.no_grad()  # the source loss must not bend the alignment, or the MT head
def aligned_logits(states: Tensor, layouts: Sequence[Layout], mt_logits: Tensor) -> Tensor:
    """For each source word, the mean of the MT's logits under a softmax of its cosines with their words.

    Args:
        states: [rows, positions, width], standardised.
        mt_logits: The rows' MT words, end to end. The result has their source words likewise, with 0 for an empty MT.
    """
    directions = F.normalize(states.float(), dim=2)
    by_row = mt_logits.float().split([len(layout.mt_words) for layout in layouts])
    carried = []
    for vectors, layout, logits in zip(directions, layouts, by_row, strict=True):
        seen = [word for word, position in enumerate(layout.mt_words) if position != UNSEEN]
        cosines = vectors[layout.src_words] @ vectors[[layout.mt_words[word] for word in seen]].T
        carried.append((_SHARPNESS * cosines).softmax(1) @ logits[seen])
    return torch.cat(carried).to(mt_logits)
