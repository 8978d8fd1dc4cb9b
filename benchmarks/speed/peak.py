"""How fast these cores multiply matrices, which bounds any runner."""

import timeit
from collections.abc import Sequence
from functools import partial

_ROWS, _INPUTS, _OUTPUTS = 1024, 1024, 4096


def operations_a_pair(encoder: str, layers: int | None, pairs: Sequence[tuple[str, str]]) -> float:
    """Those of the encoder's matrix products."""
    from transformers import AutoConfig, AutoTokenizer

    config = AutoConfig.from_pretrained(encoder)
    width, inner = config.hidden_size, config.intermediate_size
    tokens = sum(map(len, AutoTokenizer.from_pretrained(encoder)(*map(list, zip(*pairs, strict=True))).input_ids))
    return 2 * (layers or config.num_hidden_layers) * (4 * width * width + 2 * width * inner) * tokens / len(pairs)


def describe_cores() -> tuple[str, dict[str, float]]:
    """The processor, and its most operations a second in each precision that it has."""
    import cpuinfo
    import torch

    from joint_qe.nmt.int8 import Int8Matrix, Quantised, _multiply
    from joint_qe.nmt.precision import DTYPES, resolve_precision

    weight, states = torch.randn(_OUTPUTS, _INPUTS), torch.randn(_ROWS, _INPUTS)
    products = {}
    for name in dict.fromkeys(["fp32", resolve_precision("auto", torch.device("cpu"))]):
        packed, cast = torch.ops.mkldnn._reorder_linear_weight(weight.to(DTYPES[name]), _ROWS), states.to(DTYPES[name])
        products[name] = partial(torch.ops.mkldnn._linear_pointwise, cast, packed, None, "none", [], "")
    matrix, levels = Int8Matrix(weight, None), Quantised.of(states).levels
    products["int8"] = partial(_multiply, levels, matrix._packed, matrix._steps)
    peaks = {n: 2 * _ROWS * weight.numel() / min(timeit.repeat(p, number=1, repeat=100)) for n, p in products.items()}

    cpu, rates = cpuinfo.get_cpu_info(), ", ".join(f"{name} {peak / 1e9:.0f}" for name, peak in peaks.items())
    cores = f"{cpu['brand_raw']} (family {cpu.get('family')}), {torch.get_num_threads()} threads"
    return f"{cores}; peak G operations a second: {rates}", peaks
