"""Measure calibrate, filter, rerank and label on MLQE-PE's dev rows.

.venv/bin/python experiments/check_decisions.py path/to/mlqe-pe runs/ro-en/model
"""

import argparse
import json
import random
import tarfile
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from joint_qe import Scorer, cli
from joint_qe.decisions.calibration import Calibration
from joint_qe.decisions.policy import Policy
from joint_qe.documents.opening import document_of
from joint_qe.documents.reading import Reading
from joint_qe.options import CalibrationOptions
from joint_qe.records import Example
from joint_qe.training.datasets.mlqe_pe import read_mlqe_pe

SPLITS = 100


def run(*args: object) -> None:
    if cli.main([str(arg) for arg in args]):
        raise SystemExit(1)


def write_lines(path: Path, lines: Sequence[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def calibration(examples: Sequence[Example], model: Path) -> None:
    scorer, options = Scorer.load(model), CalibrationOptions()
    estimates = scorer.score([each.segment for each in examples], progress=True)
    labels = np.array([each.labels.da_raw for each in examples])
    results = []
    for seed in range(SPLITS):
        known, new = np.array_split(np.random.default_rng(seed).permutation(len(examples)), 2)
        fitted = Calibration.fit([estimates[row] for row in known], labels[known].tolist(), options, scorer.signature)
        decided = [Policy(calibration=fitted).decided(each) for each in estimates]
        low, high = np.array([each.interval for each in decided]).T
        accepted = np.array([each.decision == "accept" for each in decided])
        holds = (labels[accepted] < 70).sum() <= options.risk * accepted.sum()
        covered = ((low <= labels) & (labels <= high))[new].mean()
        results.append((covered, fitted.radius, holds, accepted.mean(), not accepted.any()))
    covered, radius, holds, share, none = np.mean(results, 0)
    print(f"calibrate: intervals of ±{radius:.1f} cover {covered:.1%}; the guarantee holds in {holds:.0%} of splits")
    print(f"  {share:.1%} of segments are accepted; {none:.0%} of splits accept none")


def filtering(examples: Sequence[Example], model: Path, folder: Path) -> None:
    rng, mts = random.Random(0), [each.segment.mt for each in examples]
    chosen = rng.sample(range(len(examples)), round(0.3 * len(examples)))
    kinds = {row: ("misaligned", "cut short", "copied", "emptied")[place % 4] for place, row in enumerate(chosen)}
    for row, kind in kinds.items():
        segment, other = examples[row].segment, examples[(row + rng.randrange(1, len(examples))) % len(examples)]
        words = segment.mt.split()
        spoiled = {"misaligned": other.segment.mt, "cut short": " ".join(words[: len(words) // 2])}
        mts[row] = (spoiled | {"copied": segment.src, "emptied": ""})[kind]
    sources = write_lines(folder / "src", [each.segment.src for each in examples])
    outputs = ["-o", folder / "kept.src", folder / "kept.mt", "--rejected", folder / "rejected.jsonl"]
    run("filter", "-s", sources, "-t", write_lines(folder / "mt", mts), "--model", model, "--best-share", 0.7, *outputs)
    rejected = [json.loads(line)["id"] for line in (folder / "rejected.jsonl").read_bytes().splitlines()]
    removed, spoiled_rows = Counter(kinds[row] for row in rejected if row in kinds), Counter(kinds.values())
    by_kind = ", ".join(f"{kind} {removed[kind]}/{count}" for kind, count in spoiled_rows.items())
    print(f"filter: removes {removed.total() / len(kinds):.1%} of the spoiled rows ({by_kind})")


def reranking(root: Path, model: Path, folder: Path) -> None:
    """Post-edits exist only tokenised, so the MT is taken tokenised too, and spacing gives nothing away."""
    files = post_editing_files(root, "ro-en")
    rows = [row for row, hter in enumerate(files["hter"]) if float(hter) > 0.3]
    src, mt, pe = (write_lines(folder / name, [files[name][row] for row in rows]) for name in ("src", "mt", "pe"))
    run("rerank", "-s", src, "-t", mt, pe, "--model", model, "-o", folder / "best")
    best = (folder / "best").read_bytes().decode().split("\n")
    wins = sum(line == files["pe"][row] for line, row in zip(best, rows, strict=False))
    print(f"rerank: prefers the post-edit in {wins} of {len(rows)} rows with HTER over 0.3 ({wins / len(rows):.1%})")


def labelling(root: Path, lang: str, folder: Path) -> None:
    files = post_editing_files(root, lang)
    src, mt, pe = (write_lines(folder / name, files[name]) for name in ("src", "mt", "pe"))
    run("label", "-s", src, "-t", mt, "-p", pe, "--pretokenized", "-o", folder / "labelled.jsonl")
    same: Counter[str] = Counter()
    source_tags = []
    ours = document_of(folder / "labelled.jsonl", Reading(labelled=True)).units()
    for made, given in zip(ours, read_mlqe_pe(root, lang, "valid"), strict=True):
        same["HTER"] += abs(made.labels.of("hter") - given.labels.of("hter")) < 1e-5
        same.update(head for head in ("mt", "gap") if list(made.labels.of(head)) == list(given.labels.of(head)))
        source_tags += list(zip(made.labels.of("src"), given.labels.of("src"), strict=True))
    print(f"label, {lang}: rows that agree: {dict(same)}; source MCC {np.corrcoef(np.array(source_tags).T)[0, 1]:.3f}")


def post_editing_files(root: Path, lang: str) -> dict[str, list[str]]:
    with tarfile.open(root / f"data/post-editing/dev/{lang}-dev.tar.gz") as archive:
        members = {name: archive.extractfile(f"{lang}-dev/dev.{name}") for name in ("src", "mt", "pe", "hter")}
        return {name: file.read().decode().removesuffix("\n").split("\n") for name, file in members.items() if file}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="a clone of sheffieldnlp/mlqe-pe")
    parser.add_argument("model", type=Path, help="a model trained on ro-en")
    args = parser.parse_args()
    examples = list(read_mlqe_pe(args.root, "ro-en", "valid"))
    with tempfile.TemporaryDirectory() as name:
        for lang in ("ro-en", "en-de"):
            labelling(args.root, lang, Path(name))
        calibration(examples, args.model)
        filtering(examples, args.model, Path(name))
        reranking(args.root, args.model, Path(name))


if __name__ == "__main__":
    main()
