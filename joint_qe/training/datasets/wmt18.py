"""WMT18's sentence-level task (Specia et al. 2018): tokenised text, with post-edits and HTER."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from joint_qe.documents.opening import read_labelled
from joint_qe.documents.reading import Reading
from joint_qe.documents.rows import parse_row
from joint_qe.errors import JointQeError, located
from joint_qe.language_pairs import split_pair
from joint_qe.records import Example
from joint_qe.training.datasets.archives import Archive

ENGINES = ("nmt", "smt")
SPLITS = {"train": "train", "valid": "dev"}


def read_wmt18(root: Path, lang: str, engine: str, split: str) -> Iterator[Example]:
    """`root` has files such as `en_de/train.nmt.src`, as they are or inside `en-de.tar.xz`."""
    prefix = f"{'_'.join(split_pair(lang))}/{SPLITS[split]}.{engine}"
    archives = sorted(root.glob(f"{lang}.tar*"))
    if (root / f"{prefix}.src").is_file():
        examples = read_labelled(str(root / prefix), Reading(pretokenized=True, labelled=True))
    elif archives:
        examples = _archived(Archive(archives[0], "get it again"), prefix)
    else:
        raise JointQeError(f"{root} has neither {prefix}.src nor {lang}.tar.xz; check --from, --lang and --engine")
    return (replace(example, segment=replace(example.segment, lang=lang, system=engine)) for example in examples)


def _archived(archive: Archive, prefix: str) -> Iterator[Example]:
    if not archive.has(f"{prefix}.src"):
        raise JointQeError(f"{archive.name} has no {prefix}.src; check --engine")
    columns = {name: archive.lines(f"{prefix}.{name}") for name in ("src", "mt", "pe", "hter")}
    if len({len(lines) for lines in columns.values()}) > 1:
        counts = ", ".join(f"{len(lines):,} of {name}" for name, lines in columns.items())
        raise JointQeError(f"{archive.name}: {prefix} has unequal lines, {counts}; get it again")
    for index, cells in enumerate(zip(*columns.values(), strict=True)):
        with located(f"{archive.name}, {prefix}, line {index + 1}"):
            example = parse_row({"id": index, **dict(zip(columns, cells, strict=True))}, True, labelled=True)
        yield example
