"""Dropout masks that depend on the seed, the pass, the site and the position, and on nothing else.

A mask is a window into one long pool of random bits, and a hash picks the window. So a mask costs one
copy, is the same in any batch and on any device, and agrees with itself however much padding follows.
"""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

MASK_VERSION = 1
"""Saved with each model and part of each cache key. Any change to the masks needs a new version."""

_POOL_SIZE = 1 << 20
_WIDEST_LAYER = 1 << 16
_PRIME = (1 << 31) - 1


def _mix(values: np.ndarray) -> np.ndarray:
    """The SplitMix64 hash. Unlike a library's generator, it cannot change under us."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


@lru_cache(maxsize=16)
def _pool(rate: float, dtype: torch.dtype, device: torch.device) -> Tensor:
    uniform = _mix(np.arange(_POOL_SIZE + _WIDEST_LAYER, dtype=np.uint64)) / 2.0**64
    return torch.from_numpy((uniform >= rate) / (1 - rate)).to(device, dtype)


@lru_cache(maxsize=4096)
def _multipliers(site: str, count: int, device: torch.device) -> Tensor:
    state = np.zeros(1, dtype=np.uint64)
    for byte in site.encode():
        state = _mix(state ^ np.uint64(byte))
    hashes = _mix(state + np.arange(count, dtype=np.uint64))
    return torch.from_numpy((hashes % np.uint64(_PRIME - 1) + np.uint64(1)).astype(np.int64)).to(device)


def token_keys(seed: int, update: int, passes: Tensor, positions: Tensor) -> Tensor:
    """A key for each token from its pass and position, which are CPU tensors of one shape."""
    state = _mix(_mix(np.array([seed], dtype=np.uint64)) ^ np.uint64(update))
    hashes = _mix(_mix(state ^ passes.numpy().astype(np.uint64)) ^ positions.numpy().astype(np.uint64))
    return torch.from_numpy((hashes % np.uint64(_PRIME)).astype(np.int64))


def draw(keys: Tensor, site: str, rate: float, width: int, dtype: torch.dtype, heads: int = 1) -> Tensor:
    """Masks of zeros and `1 / (1 - rate)`.

    Args:
        keys: [sequences, length], or [tokens].

    Returns:
        [sequences, heads, length, width], or [heads, tokens, width].
    """
    starts = keys.unsqueeze(-2) * _multipliers(site, heads, keys.device).unsqueeze(-1) % _PRIME % _POOL_SIZE
    windows = _pool(rate, dtype, keys.device).unfold(0, width, 1)
    return windows.index_select(0, starts.flatten()).view(*starts.shape, width)
