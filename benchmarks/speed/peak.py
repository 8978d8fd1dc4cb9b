"""How fast these cores multiply matrices, which bounds any runner."""

import timeit
from collections.abc import Sequence
from functools import partial

_ROWS = 1024


def describe_cores(encoder: str, pairs: Sequence[tuple[str, str]]) -> tuple[str, dict[str, float]]:
    """The processor, and for each precision that it has, the ms a pair that the encoder's products take at the peak."""
    import cpuinfo
    import torch
    from transformers import AutoConfig, AutoTokenizer

    from joint_qe.nmt.int8 import Int8Matrix, Quantised, _multiply
    from joint_qe.nmt.precision import DTYPES, resolve_precision

    config = AutoConfig.from_pretrained(encoder)
    width, inner = config.hidden_size, config.intermediate_size
    tokens = sum(map(len, AutoTokenizer.from_pretrained(encoder)(*map(list, zip(*pairs, strict=True))).input_ids))
    operations = 2 * config.num_hidden_layers * (4 * width * width + 2 * width * inner) * tokens / len(pairs)

    weight, states = torch.randn(inner, width), torch.randn(_ROWS, width)
    products = {}
    for name in dict.fromkeys(["fp32", resolve_precision("auto", torch.device("cpu"))]):
        packed, cast = torch.ops.mkldnn._reorder_linear_weight(weight.to(DTYPES[name]), _ROWS), states.to(DTYPES[name])
        products[name] = partial(torch.ops.mkldnn._linear_pointwise, cast, packed, None, "none", [], "")
    matrix, levels = Int8Matrix(weight, None), Quantised.of(states).levels
    products["int8"] = partial(_multiply, levels, matrix._packed, matrix._steps)
    peaks = {n: 2 * _ROWS * width * inner / min(timeit.repeat(p, number=1, repeat=100)) for n, p in products.items()}

    cpu, rates = cpuinfo.get_cpu_info(), ", ".join(f"{name} {peak / 1e9:.0f}" for name, peak in peaks.items())
    cores = f"{cpu['brand_raw']} (family {cpu.get('family')}), {torch.get_num_threads()} threads"
    return f"{cores}; peak G operations a second: {rates}", {n: 1000 * operations / peak for n, peak in peaks.items()}
