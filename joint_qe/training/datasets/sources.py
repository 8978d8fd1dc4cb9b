"""The table of what `joint-qe prepare` reads. A source's parameters are the flags that it takes."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import regex

from joint_qe.documents.opening import read_labelled
from joint_qe.documents.reading import Reading
from joint_qe.errors import JointQeError
from joint_qe.options import split_names
from joint_qe.records import Example
from joint_qe.training.datasets import wmt18
from joint_qe.training.datasets.mixing import mix_split
from joint_qe.training.datasets.mlqe_pe import PAIRS, SPLITS, read_mlqe_pe
from joint_qe.training.datasets.mqm import read_mqm
from joint_qe.training.datasets.prepared import list_splits, read_split
from joint_qe.training.datasets.rated import read_rated
from joint_qe.training.datasets.taught import taught_rows

Splits = dict[str, Iterable[Example]]

_SYNTHETIC_HELD_OUT = 0.08
_MIXED_VALID_ROWS = 600


def _mlqe_pe(lang: str | None, root: Path | None, post_edits_from: Path | None) -> Splits:
    if not lang:
        raise JointQeError(f"give --lang: all, or any of {', '.join(PAIRS)}")
    pairs = PAIRS if lang == "all" else split_names("--lang", lang, PAIRS)

    def rows(split: str) -> Iterator[Example]:
        for pair in pairs:
            yield from read_mlqe_pe(root, pair, split, post_edits_from)

    return {split: rows(split) for split in SPLITS}


def _wmt18(lang: str | None, root: Path | None, engine: str) -> Splits:
    if not (lang and root):
        raise JointQeError("give --lang, such as en-de, and the data's folder with --from")
    return {split: wmt18.read_wmt18(root, lang, engine, split) for split in wmt18.SPLITS}


def _mqm(root: Path | None) -> Splits:
    if not root:
        raise JointQeError("give the folder of the MQM ratings with --from")
    return dict(read_mqm(root))


def _synthetic(root: Path | None, rows: int, seed: int, tatoeba: Path | None) -> Splits:
    from joint_qe.training.datasets.synthetic.corpus import read_multiparallel, read_tatoeba
    from joint_qe.training.datasets.synthetic.rows import TEST_LANGUAGES, Spoiler

    if not root:
        raise JointQeError("give the parallel text with --from, as JSONL rows with doc and a text for each language")
    short = read_tatoeba(tatoeba) if tatoeba else []
    spoiler = Spoiler(read_multiparallel(root), short, TEST_LANGUAGES, seed)
    held_out = 2 * math.ceil(rows * _SYNTHETIC_HELD_OUT / 2)  # a test row is never parted from its original
    return {split: spoiler.rows(split, rows if split == "train" else held_out) for split in SPLITS}


def _pairs(
    root: Path | None,
    rows: int,
    seed: int,
    without_languages: list[str],
    without_kinds: list[str],
    masked_model: str,
    masked_words: int,
) -> Splits:
    from joint_qe.training.datasets.synthetic.masked_words import WordProposer
    from joint_qe.training.datasets.synthetic.minimal_pairs import KINDS, PairMaker

    if not root:
        raise JointQeError("give the folder that holds parallel/ and lexicon/ with --from")
    if masked_words < 0:
        raise JointQeError("--masked-words must be at least 0")
    kinds = split_names("--without-kinds", ",".join(without_kinds), list(KINDS)) if without_kinds else []
    proposer = WordProposer(masked_model, masked_words) if masked_words else None
    maker = PairMaker(root, seed, without_languages, kinds, proposer)
    held_out = math.ceil(rows * _SYNTHETIC_HELD_OUT)
    return {split: maker.rows(split, rows if split == "train" else held_out) for split in SPLITS}


def _rated(root: Path | None) -> Splits:
    if not root:
        raise JointQeError("give the folder of the rated files with --from")
    return dict(read_rated(root))


def _mix(
    rows: int, seed: int, share: list[str], stage: int, without: list[str], without_languages: list[str], groups: bool
) -> Splits:
    shares = {}
    for item in share or [""]:
        if not (match := regex.fullmatch(r"(.+)=([0-9]*\.?[0-9]+)", item)) or not float(match[2]):
            raise JointQeError("give each folder to mix with a weight above 0, such as --share data/mqm=0.25")
        shares[Path(match[1])] = float(match[2])
    choices = seed, without, without_languages, groups
    return {
        "train": mix_split(shares, "train", rows, stage, *choices),
        "valid": mix_split(shares, "valid", _MIXED_VALID_ROWS, 1, *choices),
    }


def _taught(root: Path | None, scored: str | None, teacher_weight: float) -> Splits:
    if not (root and scored):
        raise JointQeError("give a prepared folder with --from, and the teacher's JSONL of its train.jsonl as --scored")
    if not 0 <= teacher_weight <= 1:
        raise JointQeError(f"--teacher-weight must be from 0 to 1, not {teacher_weight}")
    splits: Splits = {split: read_split(root, split) for split in list_splits(root) if split != "train"}
    return {"train": taught_rows(read_split(root, "train"), scored, teacher_weight)} | splits


def _own_files(lang: str | None, train: str | None, valid: str | None, test: str | None, reading: Reading) -> Splits:
    if not (train and valid):
        raise JointQeError("give --train and --valid, or a data set such as mlqe-pe")

    def rows(path: str) -> Iterator[Example]:
        for example in read_labelled(path, reading):
            yield replace(example, segment=replace(example.segment, lang=example.segment.lang or lang))

    return {split: rows(path) for split, path in zip(SPLITS, (train, valid, test), strict=True) if path}


SOURCES: dict[str, Callable[..., Splits]] = {
    "mlqe-pe": _mlqe_pe,
    "wmt18": _wmt18,
    "mqm": _mqm,
    "synthetic": _synthetic,
    "pairs": _pairs,
    "rated": _rated,
    "mix": _mix,
    "taught": _taught,
    "files": _own_files,
}
