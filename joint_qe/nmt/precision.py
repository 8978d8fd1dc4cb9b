"""The number format of matrix products."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
# All but cuDNN's, which makes a plan for each new shape, and our shapes seldom come back.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def resolve_precision(precision: str, device: torch.device) -> str:
    """`auto` is bf16 only where the processor has instructions for it: emulation is slower than fp32."""
    if precision != "auto":
        return precision
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    return "bf16" if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else "fp32"


@contextmanager
def autocast(precision: str, device: torch.device) -> Iterator[None]:
    casting = torch.autocast(device.type, None if precision == "fp32" else DTYPES[precision], precision != "fp32")
    with casting, nullcontext() if device.type == "cpu" else sdpa_kernel(_ATTENTION_KERNELS):
        yield
