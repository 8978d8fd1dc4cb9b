"""`joint-qe ablate`, sooner, for runs that train adapters on XLM-R's top layers in int8.

The layers below the adapters give a row the same states in every run, so they are computed once and kept in memory,
which takes about 1.5 GB for a pair of MLQE-PE. It takes ablate's arguments. All the runs must have the same encoder.
"""

import hashlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor

from joint_qe.cli import main as joint_qe
from joint_qe.model.runners.int8 import Int8Runner

Layer = Callable[[Tensor, list[int]], Tensor]


def remembering(layers: Sequence[Layer], known: dict[tuple[int, bytes], Tensor]) -> Layer:
    def run(states: Tensor, lengths: list[int]) -> Tensor:
        keys = [(len(layers), hashlib.sha1(row.detach().numpy()).digest()) for row in states.split(lengths)]
        if not all(key in known for key in keys):
            for layer in layers:
                states = layer(states, lengths)
            known.update(zip(keys, states.split(lengths), strict=True))
        return torch.cat([known[key] for key in keys])

    return run


@contextmanager
def sharing_frozen_layers() -> Iterator[dict[tuple[int, bytes], Tensor]]:
    known: dict[tuple[int, bytes], Tensor] = {}
    convert = Int8Runner._convert

    def convert_and_share(runner: Any) -> None:
        if not runner._layers:
            convert(runner)
            options = runner.half.options
            adapted = options.encoder_lora_layers or len(runner._layers)
            top = max(adapted, runner.half.encoder.mixed_layers(options.top_layers))
            runner._layers[:-top] = [remembering(runner._layers[:-top], known)]

    with patch.object(Int8Runner, "_convert", convert_and_share):
        yield known


if __name__ == "__main__":
    with sharing_frozen_layers():
        sys.exit(joint_qe(["ablate", *sys.argv[1:]]))
