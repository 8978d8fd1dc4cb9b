"""Copies from the host to the device."""

import torch
from torch import Tensor


def sent(tensor: Tensor, device: torch.device) -> Tensor:
    """A plain copy waits for the GPU's queued work. One from pinned memory joins the queue, and the host goes on."""
    if device.type == "cuda" and tensor.is_cpu:
        return tensor.contiguous().pin_memory().to(device, non_blocking=True)
    return tensor.to(device)
