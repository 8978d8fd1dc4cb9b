"""Text to ids as a fairseq model's training data was made: Moses with subword-nmt, or SentencePiece."""

import io
import logging
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import regex

from joint_qe.errors import JointQeError
from joint_qe.nmt.backend import Direction, Frame, refuse_direction
from joint_qe.text.languages import is_same_language
from joint_qe.text.preprocessing import tokenizer
from joint_qe.text.subwords import Subwords
from joint_qe.text.words import lay_subwords

_CONTROL_TOKENS = ("<s>", "<pad>", "</s>", "<unk>")

logger = logging.getLogger(__name__)


def _subword_nmt_codes(content: bytes) -> str:
    """fastBPE's codes have a count after each merge, and no header. It merges as subword-nmt's version 0.2 does."""
    lines = content.decode().rstrip("\n").split("\n")
    header = lines[:1] if lines[0].startswith("#version:") else []
    merges = [line.strip("\r ").split(" ") for line in lines[len(header) :]]
    is_fast_bpe = not header and len(merges[0]) == 3
    for number, merge in enumerate(merges, 1 + len(header)):
        if len(merge) != 2 + is_fast_bpe:  # subword-nmt would end the process
            raise JointQeError(
                f"line {number} of the BPE codes is not a merge; give the file that subword-nmt or fastBPE wrote"
            )
    return "\n".join([*(["#version: 0.2"] if is_fast_bpe else header), *(" ".join(merge[:2]) for merge in merges)])


class Splitter:
    """One language's subword model, from the content of its file.

    Attributes:
        preprocessing: None for the usual: Moses with its hyphens split before BPE, and nothing before SentencePiece.
    """

    def __init__(self, lang: str, content: bytes, is_bpe: bool, preprocessing: str | None = None) -> None:
        self.lang, self.content, self.is_bpe, self.preprocessing = lang, content, is_bpe, preprocessing
        self._has_warned = False

    def __reduce__(self) -> tuple[Any, ...]:
        """A data-loader worker gets the file's content, and builds its own tokenisers."""
        return Splitter, (self.lang, self.content, self.is_bpe, self.preprocessing)

    @cached_property
    def _model(self) -> Any:
        if not self.is_bpe:
            from sentencepiece import SentencePieceProcessor

            return SentencePieceProcessor(model_proto=self.content)
        from subword_nmt.apply_bpe import BPE

        return BPE(io.StringIO(_subword_nmt_codes(self.content)))

    def split(self, text: str) -> list[str]:
        if not self._has_warned and (doubt := self._doubt(text)):
            self._has_warned = True
            logger.warning("the engine's %s text looks wrongly tokenised: %s", self.lang, doubt)
        if self.is_bpe:
            return self._model.segment_tokens(tokenizer(self.preprocessing or "moses_hyphens", self.lang)(text))
        words = " ".join(tokenizer(self.preprocessing, self.lang)(text)) if self.preprocessing else text
        return self._model.encode(words, out_type=str)

    def join(self, pieces: list[str]) -> str:
        if not self.is_bpe:
            return "".join(pieces).replace("▁", " ").strip()
        return _detokenizer(self.lang).detokenize((" ".join(pieces) + " ").replace("@@ ", "").split())

    def _doubt(self, text: str) -> str | None:
        if regex.search(r"\w@@ |▁", text):
            return "it is split into subwords already; give the raw text"
        if self.preprocessing:
            return None
        if self.is_bpe and regex.search(r"&apos;|&quot;| @-@ ", text):
            return f"it has been through Moses already; give the raw text, or --preprocessing {self.lang}=none"
        if self.is_bpe and regex.search(r"\p{Han}{10}", text):
            return f"it has no spaces between words; say how they were split, as in --preprocessing {self.lang}=jieba"
        if self.lang in ("ne", "si") and text:
            return (
                f"MLQE's and FLORES's engines need --preprocessing {self.lang}=indic; for others, give {self.lang}=none"
            )
        return None


@cache
def _detokenizer(lang: str) -> Any:
    from sacremoses import MosesDetokenizer

    return MosesDetokenizer(lang)


class FairseqCodec:
    """
    Args:
        splitters, symbols: For the source and for the target. Symbols are in the order of their ids.
    """

    kind = "fairseq"
    pad, eos, unk = 1, 2, 3

    def __init__(self, splitters: list[Splitter], symbols: list[list[str]]) -> None:
        self._splitters, self._symbols = splitters, symbols
        self._ids = [
            {symbol: index for index, symbol in enumerate(side) if symbol not in _CONTROL_TOKENS} for side in symbols
        ]

    @classmethod
    def load(cls, folder: Path, langs: list[str], is_bpe: bool) -> "FairseqCodec":
        sides = ("source", "target")
        splitters = [
            Splitter(lang, (folder / f"{side}.subwords").read_bytes(), is_bpe)
            for side, lang in zip(sides, langs, strict=True)
        ]
        return cls(splitters, [(folder / f"{s}.symbols").read_bytes().decode().split("\n") for s in sides])

    def save(self, folder: Path) -> dict[str, Any]:
        for side, splitter, symbols in zip(("source", "target"), self._splitters, self._symbols, strict=True):
            (folder / f"{side}.subwords").write_bytes(splitter.content)
            (folder / f"{side}.symbols").write_bytes("\n".join(symbols).encode())
        return {"langs": [splitter.lang for splitter in self._splitters], "is_bpe": self._splitters[0].is_bpe}

    def preprocess(self, by_language: Mapping[str, str]) -> None:
        for splitter in self._splitters:
            named = (name for lang, name in by_language.items() if is_same_language(lang, splitter.lang))
            splitter.preprocessing = next(named, None)

    def frame(self, direction: Direction | None) -> Frame:
        own = tuple(splitter.lang for splitter in self._splitters)
        if direction and not all(map(is_same_language, direction, own)):
            raise refuse_direction(direction, "-".join(own))
        return Frame([], [self.eos], [self.eos])

    def encode_source(self, text: str) -> Subwords:
        return self._encode(text, 0)

    def encode_target(self, text: str) -> Subwords:
        return self._encode(text, 1)

    def decode_target(self, ids: list[int]) -> str:
        return self._splitters[1].join([self._symbols[1][index] for index in ids])

    def look_up_target(self, text: str, pieces: Sequence[str]) -> Subwords:
        """For a translation whose subwords are known."""
        return self._look_up(text, pieces, 1)

    def _encode(self, text: str, side: int) -> Subwords:
        return self._look_up(text, self._splitters[side].split(text), side)

    def _look_up(self, text: str, pieces: Sequence[str], side: int) -> Subwords:
        return Subwords([self._ids[side].get(piece, self.unk) for piece in pieces], lay_subwords(text, pieces))
