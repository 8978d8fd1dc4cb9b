"""BoostedProb (Dinh and Niehues 2025). Where several tokens are right, a model must share out its probability."""

from torch import Tensor

_RELATIVE_DROP = 0.3
_LEAST_DROP = 0.005
CANDIDATES = 201
"""Fewer tokens than this can each have a probability above the least drop."""


def boosted_probabilities(top_logprobs: Tensor, top_ids: Tensor, logprobs: Tensor, ids: Tensor) -> Tensor:
    """The dominant tokens are those before the last sharp drop in probability. One of them gets the sum of them all.

    Args:
        top_logprobs, top_ids: [tokens, candidates], the likeliest first.
        logprobs, ids: [tokens], of the tokens that were chosen.
    """
    top = top_logprobs.exp()
    drops = top[:, :-1] - top[:, 1:]
    is_sharp = (drops > _RELATIVE_DROP * top[:, :-1]) & (drops > _LEAST_DROP)
    is_dominant = is_sharp.flip(1).cumsum(1).flip(1) > 0
    is_chosen = (is_dominant & (top_ids[:, :-1] == ids.unsqueeze(1))).any(1)
    return (top[:, :-1] * is_dominant).sum(1).where(is_chosen, logprobs.exp())
