"""What a backend provides: weights in our Transformer, and a codec between text and its ids."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from joint_qe.errors import JointQeError
from joint_qe.language_pairs import split_pair
from joint_qe.nmt.transformer import Transformer
from joint_qe.text.subwords import Subwords

Direction = tuple[str, str]
"""The languages that the NMT model reads and writes. In the reverse view they are the pair's, swapped."""


@dataclass(frozen=True)
class Frame:
    """The control tokens around a text. `decoder_start` is forced, and so is not scored."""

    source_prefix: list[int]
    source_suffix: list[int]
    decoder_start: list[int]


class Codec(Protocol):
    kind: str
    eos: int
    pad: int
    unk: int

    def frame(self, direction: Direction | None) -> Frame:
        """Raises `JointQeError` for a direction that the model does not have."""

    def encode_source(self, text: str) -> Subwords: ...

    def encode_target(self, text: str) -> Subwords: ...

    def decode_target(self, ids: list[int]) -> str: ...

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the codec's files, and return the keyword arguments that its class needs with them."""


@dataclass(frozen=True)
class Backend:
    transformer: Transformer
    codec: Codec


def direction_of(view: str, lang: str | None) -> Direction | None:
    if lang is None:
        return None
    source, target = split_pair(lang)
    return (target, source) if view == "reverse" else (source, target)


def refuse_direction(direction: Direction, available: str) -> JointQeError:
    return JointQeError(
        f"it cannot translate {'-'.join(direction)}, only {available}; check --lang, and note that "
        "--nmt goes from source to target and --reverse-nmt from target to source"
    )
