"""Train a small English-German Transformer on Tatoeba, with the stock fairseq-preprocess and fairseq-train.

.venv/bin/python experiments/train_engine.py deu-eng.zip -o engine

The zip is manythings.org's, with a source, a tab and a translation on each line of deu.txt. The same command goes on
after an interruption. --nmt takes the folder as it is, and its data-bin has held-out sources as the test split.
"""

import argparse
import hashlib
import io
import json
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

import sentencepiece as spm

from joint_qe.documents.tables.json_text import json_line
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import read_lines
from joint_qe.files.outputs import writing_file, writing_folder

SUBWORDS = "sentencepiece.bpe.model"
HELD_OUT = "held-out.jsonl"
"""The test split's sources in order, each with all its references."""

_SETTINGS = "settings.json"
_TRAINED = "trained"

Group = dict[str, list[str]]
"""Sources that differ only in case and punctuation, with their translations."""


def stock(command: str, *words: object) -> None:
    """Run a command of this environment, with what it prints sent to standard error."""
    if subprocess.run([Path(sys.executable).with_name(command), *map(str, words)], stdout=sys.stderr).returncode:
        raise JointQeError(f"{command} failed; see its output above")


def read_groups(corpus: Path) -> list[Group]:
    """In an order that is as good as random, so that a smaller share of the corpus lies inside a larger one."""
    try:
        with zipfile.ZipFile(corpus) as archive:
            lines = archive.read("deu.txt").decode("utf-8-sig").split("\n")
    except (OSError, KeyError, UnicodeError, zipfile.BadZipFile):
        raise JointQeError(f"{corpus} is not a zip with a UTF-8 deu.txt; give manythings.org's deu-eng.zip") from None
    groups: dict[bytes, Group] = {}
    for number, line in enumerate(lines, 1):
        source, *rest = (" ".join(cell.split()) for cell in line.split("\t"))
        if source and rest and rest[0]:
            key = hashlib.sha256("".join(filter(str.isalnum, source.casefold())).encode()).digest()
            groups.setdefault(key, {}).setdefault(source, []).append(rest[0])
        elif line.strip():
            raise JointQeError(f"{corpus}, deu.txt, line {number}: write a source, a tab and its translation")
    return [groups[key] for key in sorted(groups)]


def prepare(args: argparse.Namespace, folder: Path) -> None:
    groups = read_groups(args.corpus)
    kept_out = args.held_out + args.valid
    test, valid, rest = groups[: args.held_out], groups[args.held_out : kept_out], groups[kept_out:]
    if not (train := rest[: round(args.share * len(rest))]):
        raise JointQeError(f"{args.corpus} leaves no source to train on; lower --held-out, or raise --share")
    held_out = {name: [next(iter(group.items())) for group in own] for name, own in (("valid", valid), ("test", test))}
    pairs = {name: [(source, targets[0]) for source, targets in rows] for name, rows in held_out.items()}
    pairs["train"] = [(source, each) for group in train for source, targets in group.items() for each in targets]
    with writing_file(folder / HELD_OUT) as stream:
        stream.writelines(json_line({"src": source, "references": targets}) for source, targets in held_out["test"])

    model = io.BytesIO()
    spm.SentencePieceTrainer.train(
        sentence_iterator=(text for pair in pairs["train"] for text in pair), model_writer=model, model_type="bpe",
        vocab_size=args.vocabulary, hard_vocab_limit=False, character_coverage=1.0, minloglevel=2,
    )  # fmt: skip
    (folder / SUBWORDS).write_bytes(model.getvalue())
    subwords = spm.SentencePieceProcessor(model_proto=model.getvalue())
    (text := folder / "text").mkdir()
    _write_lines(text / "dict.txt", [f"{subwords.id_to_piece(index)} 1" for index in range(3, len(subwords))])
    for split, rows in pairs.items():
        for lang, side in zip(("en", "de"), zip(*rows, strict=True), strict=True):
            _write_lines(
                text / f"{split}.{lang}", [" ".join(each) for each in subwords.encode(list(side), out_type=str)]
            )
    stock(
        "fairseq-preprocess", "-s", "en", "-t", "de", "--joined-dictionary", "--srcdict", text / "dict.txt",
        "--destdir", folder / "data-bin", *(f"--{split}pref={text / split}" for split in pairs),
    )  # fmt: skip
    for lang in ("en", "de"):
        shutil.copy(folder / "data-bin" / f"dict.{lang}.txt", folder)


def _write_lines(path: Path, lines: Sequence[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def train(args: argparse.Namespace, folder: Path) -> None:
    # A smaller corpus gets more epochs, but not so many that it is learnt by heart.
    updates = round(args.updates * args.share**0.5)
    shape = {"embed-dim": args.width, "ffn-embed-dim": 4 * args.width, "layers": args.layers, "attention-heads": 4}
    stock(
        "fairseq-train", folder / "data-bin", "-s", "en", "-t", "de", "--save-dir", folder, "--arch", "transformer",
        *(f"--{stack}-{name}={value}" for stack in ("encoder", "decoder") for name, value in shape.items()),
        "--encoder-normalize-before", "--decoder-normalize-before", "--share-all-embeddings", "--dropout", 0.1,
        "--criterion", "label_smoothed_cross_entropy", "--label-smoothing", 0.1, "--clip-norm", 1,
        "--optimizer", "adam", "--adam-betas", "(0.9, 0.98)", "--lr", args.lr, "--lr-scheduler", "polynomial_decay",
        "--warmup-updates", updates // 10, "--total-num-update", updates, "--max-update", updates,
        "--max-tokens", 2000, "--num-workers", 0, "--log-format", "simple", "--log-interval", 50,
        "--save-interval-updates", 250, "--keep-interval-updates", 1, "--no-epoch-checkpoints",
    )  # fmt: skip
    (folder / _TRAINED).touch()


def read_held_out(folder: Path) -> list[dict]:
    return [json.loads(line) for line in read_lines(folder / HELD_OUT)]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="deu-eng.zip")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
    for flag, default, meaning in (
        ("--share", 1.0, "of the training sources to use"),
        ("--held-out", 9000, "sources for the test split"),
        ("--valid", 1000, "sources that choose the checkpoint"),
        ("--updates", 4500, "for the whole corpus; a share takes its square root's part"),
        ("--lr", 2e-3, "the peak rate"),
        ("--vocabulary", 6000, "subwords"),
        ("--width", 256, "of the model"),
        ("--layers", 3, "of the encoder, and of the decoder"),
    ):
        parser.add_argument(flag, type=type(default), default=default, help=f"{meaning} (default: {default})")
    args = parser.parse_args(argv)
    settings = {name: value for name, value in vars(args).items() if not isinstance(value, Path)}
    if not all(value > 0 for value in settings.values()) or args.share > 1:
        parser.error("every number must be above 0, and --share at most 1")

    if not (args.output / _SETTINGS).exists():
        with writing_folder(args.output, _SETTINGS) as scratch:
            prepare(args, scratch)
            (scratch / _SETTINGS).write_text(json.dumps(settings))
    elif json.loads((args.output / _SETTINGS).read_bytes()) != settings:
        raise JointQeError(
            f"{args.output} holds an engine with other flags; see its {_SETTINGS}, or choose a new output"
        )
    if not (args.output / _TRAINED).exists():
        train(args, args.output)


if __name__ == "__main__":
    try:
        main()
    except JointQeError as error:
        sys.exit(f"error: {error}")
