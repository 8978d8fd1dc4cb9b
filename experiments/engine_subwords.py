"""How many MLQE-PE dev rows get the subwords that their engine logged, by each route in docs/fairseq.md.

.venv/bin/python experiments/engine_subwords.py path/to/mlqe-pe

The engines' own files are not needed. The subwords that an engine logged in any split stand in for its dictionary.
Without its BPE codes, named preprocessing can be compared only as far as the words, which decide the subwords.
"""

import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from joint_qe.language_pairs import split_pair
from joint_qe.nmt.backends.encoder_decoder import PairReader
from joint_qe.nmt.backends.fairseq_codec import FairseqCodec, Splitter
from joint_qe.options import ViewOptions
from joint_qe.records import Segment
from joint_qe.text.batching import Row
from joint_qe.text.preprocessing import tokenizer
from joint_qe.text.subwords import MAX_SUBWORDS
from joint_qe.text.words import join_subwords
from joint_qe.training.datasets.mlqe_pe import PAIRS, SPLITS, read_mlqe_pe


def same_subwords(lang: str, segments: list[Segment], logged: set[str]) -> int:
    symbols = ["<s>", "<pad>", "</s>", "<unk>", *sorted(logged - {"<unk>"})]
    splitters = [Splitter(side, b"#version: 0.2\na b\n", True, "none") for side in split_pair(lang)]
    stack = SimpleNamespace(max_positions=MAX_SUBWORDS)
    architecture: Any = SimpleNamespace(encoder=stack, decoder=stack)
    reader = PairReader("forward", FairseqCodec(splitters, [symbols] * 2), architecture, ViewOptions(own_subwords=True))
    scored = ([symbols[index] for index in reader(Row.of(segment)).pair.target[:-1]] for segment in segments)
    return sum(subwords == segment.tokens for subwords, segment in zip(scored, segments, strict=True))


def same_words(lang: str, segments: list[Segment], preprocessing: str) -> int:
    tokenize = tokenizer(preprocessing, split_pair(lang)[1])
    return sum(tokenize(segment.mt) == join_subwords(" ".join(segment.tokens or ())).split() for segment in segments)


def main(root: Path) -> None:
    print("| Pair | `--own-subwords` | `moses_hyphens` | `jieba` |\n| --- | --- | --- | --- |")
    for lang in PAIRS:
        splits = {split: [example.segment for example in read_mlqe_pe(root, lang, split)] for split in SPLITS}
        logged = {token for segments in splits.values() for segment in segments for token in segment.tokens or ()}
        is_bpe, dev = any(token.endswith("@@") for token in logged), splits["valid"]
        cells = [
            same_subwords(lang, dev, logged),
            same_words(lang, dev, "moses_hyphens") if is_bpe else "",
            same_words(lang, dev, "jieba") if lang.endswith("zh") else "",
        ]
        print(f"| {lang} | {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
