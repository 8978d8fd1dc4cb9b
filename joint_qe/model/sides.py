"""The two sides of a pair, for an encoder whose lower layers read each of them alone."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

MT, SOURCE, PADDING = range(3)
_USUAL_MATCH, _MATCH_SCALE = 0.6, 3.0
_SHARPNESS = 20.0


def sides_of(ids: Tensor, end_id: int, pad_id: int) -> Tensor:
    """[rows, positions], each token's side. The translation's side ends with the first `</s>`."""
    is_end = ids == end_id
    is_source = is_end.cumsum(1) - is_end.long() > 0
    return is_source.long().masked_fill(ids == pad_id, PADDING)


def places_in_side(sides: Tensor) -> Tensor:
    """[rows, positions], counted from 0 again where the source begins."""
    places = torch.arange(sides.size(1), device=sides.device)
    return places - (sides == MT).sum(1, keepdim=True) * (sides == SOURCE)


class Meeting(nn.Module):
    """Tells each token its side, and how it differs from its closest tokens on the other side.

    An encoder whose languages are aligned gives a word and its translation similar states. The layers above would need
    many rows to learn to compare them.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hints, self.contrast = nn.Linear(3, width), nn.Linear(width, width)
        nn.init.normal_(self.hints.weight, std=0.1)
        for weight in (self.hints.bias, self.contrast.weight, self.contrast.bias):
            nn.init.zeros_(weight)

    def forward(self, states: Tensor, sides: Tensor) -> Tensor:
        """[rows, positions, width] to the same."""
        unit = F.normalize(states, dim=2)
        is_opposite = sides[:, :, None] + sides[:, None] == MT + SOURCE
        cosines = (unit @ unit.mT).masked_fill(~is_opposite, -1)
        match = _MATCH_SCALE * (cosines.amax(2) - _USUAL_MATCH)
        hints = self.hints(torch.stack([match, sides == MT, sides == SOURCE], 2).to(states))
        shares = (_SHARPNESS * cosines).masked_fill(~is_opposite, -1e4).softmax(2)
        return states + hints + self.contrast(states - shares.to(states) @ states)
