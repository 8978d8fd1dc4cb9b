"""Named tensors."""

import hashlib
from collections.abc import Mapping

import torch
from torch import Tensor, nn

Weights = dict[str, Tensor]


def hash_weights(weights: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name, weight in sorted(weights.items()):
        digest.update(f"{name} {weight.dtype} {tuple(weight.shape)}".encode())
        digest.update(weight.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def load_weights(model: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Give a model exactly these weights, in fp32 and without a copy, and make it ready to score."""
    in_fp32 = {name: weight.float() if weight.is_floating_point() else weight for name, weight in weights.items()}
    model.load_state_dict(in_fp32, assign=True)
    model.requires_grad_(False).eval()
