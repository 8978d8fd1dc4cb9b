"""The number format of matrix products."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from joint_qe.errors import JointQeError
from joint_qe.nmt.products import HAS_ONEDNN

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16, "int8": torch.float32}
"""In int8, the states are floats between one product and the next."""
# All but cuDNN's, which makes a plan for each new shape, and our shapes seldom come back.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def has_int8(device: torch.device) -> bool:
    return device.type == "cpu" and HAS_ONEDNN


def resolve_precision(precision: str, device: torch.device) -> str:
    """`auto` is bf16 only where the processor has instructions for it: emulation is slower than fp32."""
    if precision == "int8" and not has_int8(device):
        raise JointQeError("int8 runs only on an x86 CPU with AVX2; use --precision auto")
    if precision != "auto":
        return precision
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    return "bf16" if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else "fp32"


@contextmanager
def autocast(precision: str, device: torch.device) -> Iterator[None]:
    is_cast = DTYPES[precision] != torch.float32
    casting = torch.autocast(device.type, DTYPES[precision] if is_cast else None, is_cast)
    with casting, nullcontext() if device.type == "cpu" else sdpa_kernel(_ATTENTION_KERNELS):
        yield
