"""How does the size of an NMT model's training corpus change what its features are worth? (Moura 2021, section 5.2)

.venv/bin/python experiments/corpus_size.py deu-eng.zip -o runs/corpus-size

It trains engines on shares of Tatoeba. Each translates the same held-out sources, and each translation gets automatic
labels from its closest reference. XLM-R base trains for one epoch on 6,000 of those rows, and is tested on 2,000.
An engine's updates go by the square root of its share, so its size and its training time change together.

Every step is skipped once it is done. An engine that is trained again can translate differently, even with the same
seed, so its figures are then measured again. They go to experiments/results/corpus-size, with each feature's own
correlation and the word tags' MCC, and experiments/results_page.py makes the table from them.
"""

import argparse
import hashlib
import json
import shutil
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import sacrebleu
import sentencepiece as spm
import torch

import train_engine
from joint_qe import Scorer, Segment
from joint_qe.documents.opening import document_of
from joint_qe.documents.reading import Reading
from joint_qe.documents.rows import parse_row, row_of
from joint_qe.documents.tables.json_text import json_line
from joint_qe.documents.tables.predictions import read_predictions
from joint_qe.errors import JointQeError
from joint_qe.evaluation.metrics import evaluate, score_metrics
from joint_qe.files.outputs import writing_file
from joint_qe.model.saving import load_model
from joint_qe.nmt.trace import Needs
from joint_qe.options import RuntimeOptions
from joint_qe.records import Example
from joint_qe.text.batching import Row
from joint_qe.training.datasets.post_edits import PostEdit, hter
from joint_qe.training.datasets.prepared import read_split
from train_engine import stock

_SIX = ["--features", "tp,softmax_ent,sent_std,d_tp,d_var,d_combo", "--passes", 4]
MODELS: dict[str, list[Any]] = {
    "no-features": ["--features", "none"],
    "features": _SIX,
    "nmt-full": [*_SIX, "--nmt-mode", "full", "--translation-weight", 0.5, "--scaler-rows", 512],
    "all-seven": ["--features", "glass_box", "--passes", 30],
}
"""Only the whole corpus's engine gets the last two."""

_PLUGIN = ["--user-dir", Path(__file__).parents[1] / "fairseq_plugins", "--task", "joint_qe"]
_BATCH_SIZE, _EPOCHS = 16, 1


def translate(engine: Path, folder: Path) -> list[Segment]:
    """The held-out sources with the engine's translations, and the log-probabilities that it printed."""
    printed = folder / "generate-test.txt"
    if not printed.exists():
        checkpoint, scratch = engine / "checkpoint_best.pt", folder / "generating"
        stock("fairseq-generate", engine / "data-bin", "--path", checkpoint, "--results-path", scratch)
        (scratch / printed.name).rename(printed)
    generated = (each.segment for each in document_of(printed, Reading(format="fairseq")).units())
    return [
        Segment(row["src"], each.mt, tokens=each.tokens, logprobs=each.logprobs)
        for row, each in zip(train_engine.read_held_out(engine), generated, strict=True)
    ]


def bleu(translations: list[str], references: list[list[str]]) -> float:
    """Against all of a source's references."""
    columns = [[own[n] if n < len(own) else None for own in references] for n in range(max(map(len, references)))]
    return sacrebleu.corpus_bleu(translations, columns).score  # type: ignore[arg-type]


def agreement(engine: Path, segments: list[Segment], folder: Path) -> dict[str, float]:
    """Our `forward.tp` against the `H-` score, where our subwords are the engine's own."""
    lines = (line.split("\t") for line in (folder / "generate-test.txt").read_text(encoding="utf-8").split("\n"))
    printed = {int(cells[0][2:]): float(cells[1]) * np.log(2) for cells in lines if cells[0].startswith("H-")}
    subwords = spm.SentencePieceProcessor(str(engine / train_engine.SUBWORDS))
    kept = [row for row, each in enumerate(segments) if subwords.encode(each.mt, out_type=str) == each.tokens]
    scorer = Scorer.untrained("en-de", nmt=engine, passes=0, precision="fp32", cache=False)
    ours = [each.features["forward.tp"] for each in scorer.score([segments[row] for row in kept], progress=True)]
    difference = float(np.abs(np.array(ours) - [printed[row] for row in kept]).max())
    return {"share": len(kept) / len(segments), "largest_difference": difference}


def labelled_data(segments: list[Segment], references: list[list[str]], folder: Path) -> Path:
    """Two thirds of the rows train, a ninth is `valid`, and the rest is `test`."""
    if (folder / "data").exists():
        return folder / "data"
    with writing_file(folder / "closest.jsonl") as stream:
        for each, own in zip(segments, references, strict=True):
            rows = (
                PostEdit.of(parse_row({"src": each.src, "mt": each.mt, "pe": pe}, labelled=True), False) for pe in own
            )
            stream.write(json_line(row_of(min(rows, key=lambda row: hter(row.mt, row.pe)).example)))
    stock("joint-qe", "label", "-i", folder / "closest.jsonl", "-o", folder / "labelled.jsonl")
    lines, ninth = (folder / "labelled.jsonl").read_bytes().splitlines(keepends=True), len(segments) // 9
    splits = {"train": lines[: 6 * ninth], "valid": lines[6 * ninth : 7 * ninth], "test": lines[7 * ninth :]}
    for split, own_lines in splits.items():
        (folder / f"{split}.jsonl").write_bytes(b"".join(own_lines))
    files = (f"--{split}={folder / split}.jsonl" for split in splits)
    stock("joint-qe", "prepare", *files, "--lang", "en-de", "-o", folder / "data")
    return folder / "data"


def feature_correlations(engine: Path, examples: list[Example]) -> dict[str, Any]:
    estimates = Scorer.untrained("en-de", nmt=engine, features="all").score(
        [e.segment for e in examples], progress=True
    )
    gold = np.array([each.labels.hter for each in examples])
    return {
        name.removeprefix("forward."): score_metrics(np.array([e.features[name] for e in estimates]), gold, False)
        for name in estimates[0].features
    }


def joint_model(name: str, engine: Path, data: Path, test: list[Example], encoder: str) -> dict[str, Any]:
    """Its metrics, and its HTER estimates, from which any two models' difference gets a paired interval."""
    run, start = data.parent / name, time.monotonic()
    if not (run / "test.jsonl").exists():
        best = run / "checkpoints" / "checkpoint_best.pt"
        stock(
            "fairseq-train", data, *_PLUGIN, "--arch", "joint_qe", "--criterion", "joint_qe", "--encoder", encoder,
            "--nmt", engine, *MODELS[name], "--optimizer", "joint_qe_adamw", "--lr", 3e-4, "--clip-norm", 1,
            "--batch-size", _BATCH_SIZE, "--max-epoch", _EPOCHS, "--lr-scheduler", "polynomial_decay",
            "--warmup-updates", 50, "--total-num-update", 0, "--num-workers", 0,
            "--best-checkpoint-metric", "pearson", "--maximize-best-checkpoint-metric", "--no-epoch-checkpoints",
            "--save-dir", best.parent,
        )  # fmt: skip
        stock("joint-qe", "export", best, "-o", run / "model")
        stock(
            "fairseq-generate", data, *_PLUGIN, "--path", best, "--batch-size", _BATCH_SIZE, "--quiet",
            "--estimates-out", run / "test.jsonl",
        )  # fmt: skip
    shutil.rmtree(run / "checkpoints", ignore_errors=True)
    predictions = read_predictions(str(run / "test.jsonl"))
    return {
        "metrics": evaluate(predictions, test),
        "seconds": round(time.monotonic() - start),
        "estimates": [round(each.scores["hter"], 4) for each in predictions],
    }


@torch.no_grad()
def bleu_inside(model_folder: Path, sources: list[str], references: list[list[str]]) -> float:
    """Of the NMT model that a joint model holds, by our own beam search with dropout off."""
    model, _ = load_model(model_folder, passes=1, dropout=0.0, beam=5)
    model.prepare(RuntimeOptions(precision="fp32", no_cache=True), torch.device("cpu"))
    (view,) = model.gatherer.nmt_views
    rows = [view.reader(Row.of(Segment(source, ""))) for source in sources]
    return bleu([text for trace in view(rows, Needs(samples=True)) for text in trace.samples or ()], references)


def study(share: float, args: argparse.Namespace, engine_flags: list[str]) -> None:
    name = f"{100 * share:g}"
    folder, path = args.output / name, args.results / f"{name}.json"
    engine, figures = folder / "engine", json.loads(path.read_bytes()) if path.exists() else {}
    models = [each for each in list(MODELS)[: None if share == 1 else 2] if each in args.models]
    if all(each in figures for each in models):
        return

    def keep(**new: Any) -> None:
        figures.update(new)
        with writing_file(path) as stream:
            stream.write(json_line(figures))

    train_engine.main([str(args.corpus), "-o", str(engine), "--share", str(share), *engine_flags])
    segments, references = translate(engine, folder), [row["references"] for row in train_engine.read_held_out(engine)]
    data = labelled_data(segments, references, folder)
    test, translations = read_split(data, "test"), [each.mt for each in segments]
    # An engine that was trained again keeps its figures only if it translates as it did.
    digest = hashlib.sha256("\n".join(translations).encode()).hexdigest()[:12]
    if figures.get("translations_hash") != digest:
        figures.clear()
        keep(
            share=share,
            translations_hash=digest,
            pairs=(engine / "text" / "train.en").read_bytes().count(b"\n"),
            bleu=bleu(translations, references),
            agreement=agreement(engine, segments, folder),
            correlations=feature_correlations(engine, test),
            hter=[round(each.labels.of("hter"), 4) for each in test],
        )
    for model in (each for each in models if each not in figures):
        outcome = joint_model(model, engine, data, test, args.encoder)
        if share == 1 and model in ("features", "nmt-full"):
            sources = [each.segment.src for each in test]
            outcome["bleu"] = bleu_inside(folder / model / "model", sources, references[-len(test) :])
        keep(**{model: outcome})


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="Other flags go to train_engine.py.",
    )
    parser.add_argument("corpus", type=Path, help="deu-eng.zip")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="for the engines and models")
    parser.add_argument("--results", type=Path, default=Path("experiments/results/corpus-size"), metavar="DIR")
    parser.add_argument("--shares", nargs="+", type=float, default=[1.0, 0.3, 0.1], help="default: 1 0.3 0.1")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS), help="default: all")
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-base")
    args, engine_flags = parser.parse_known_args()
    for share in args.shares:
        study(share, args, engine_flags)


if __name__ == "__main__":
    try:
        main()
    except JointQeError as error:
        sys.exit(f"error: {error}")
