"""MLQE-PE (Fomicheva et al. 2020), from the archives in github.com/sheffieldnlp/mlqe-pe."""

from collections.abc import Iterator
from pathlib import Path

from joint_qe.documents.rows import parse_row
from joint_qe.errors import JointQeError, located
from joint_qe.records import Example
from joint_qe.text.words import lay_words, split_words
from joint_qe.training.datasets.archives import Archive

PAIRS = ("en-de", "en-zh", "ro-en", "et-en", "ne-en", "si-en", "ru-en")
SPLITS = {"train": "train", "valid": "dev", "test": "test"}
"""fairseq's name for each split, and the data set's."""

REPOSITORY = "https://raw.githubusercontent.com/sheffieldnlp/mlqe-pe/2a670a1"


def read_mlqe_pe(root: Path | None, lang: str, split: str, edits_root: Path | None = None) -> Iterator[Example]:
    """A split's rows with all their labels, from a clone of the data set, or for None by download.

    `edits_root` is another clone, for the post-edits and their labels.
    """
    assessed = _archive(root, "direct-assessments", lang, SPLITS[split])
    edited = _archive(edits_root or root, "post-editing", lang, SPLITS[split])
    header, *table = (line.split("\t") for line in assessed.lines("*.tsv"))
    columns = {
        "tokens": assessed.lines("word-probas/mt.*"),
        "logprobs": assessed.lines("word-probas/word_probas.*"),
        "mt_tags": edited.lines("*.tags"),
        "src_tags": edited.lines("*.source_tags"),
        **{name: edited.lines(f"*.{name}") for name in ("src", "mt", "pe", "hter")},
    }
    # The two halves are tokenised differently and ru-en's ids are shuffled: only position joins them.
    for name, lines in columns.items():
        if len(lines) != len(table):
            raise JointQeError(
                f"{assessed.name} and {edited.name} have {len(table)} scores "
                f"and {len(lines)} lines of {name}; get the archives again"
            )
    for index, cells in enumerate(table):
        assessment = dict(zip(header, cells, strict=False))
        row: dict[str, object] = {name: lines[index] for name, lines in columns.items()}
        for side, raw in (("src", assessment["original"]), ("mt", assessment["translation"])):
            tokenised = columns[side][index]
            spans = lay_words(raw, tokenised.split())
            row[side] = tokenised if spans is None else raw
            row[f"{side}_spans"] = split_words(tokenised, pretokenized=True) if spans is None else spans
        row |= {"id": index, "lang": lang, "da": assessment["z_mean"], "da_raw": assessment["mean"]}
        with located(f"{edited.name}, line {index + 1}"):
            example = parse_row(row, labelled=True)
        yield example


def _archive(root: Path | None, half: str, lang: str, split: str) -> Archive:
    place = f"{half}/{split}/{lang}-{split}.tar.gz"
    hint = "clone github.com/sheffieldnlp/mlqe-pe and give its folder with --from"
    if root is None:
        return Archive(f"{REPOSITORY}/data/{place}", hint)
    return Archive((root / "data" if (root / "data").is_dir() else root) / place, hint)
