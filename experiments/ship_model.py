"""Turn a trained model into a shipped one: no view of its own, half-size matrices, and span thresholds chosen on dev.

.venv/bin/python experiments/ship_model.py runs/base-2/model joint_qe/models/base-v2 DATA UNSEEN

DATA holds the prepared folders mqm and synthetic. UNSEEN is as for shipped_figures.py; only its dev folder is read.
The threshold, the discount, the precision and the splitting stay the trained model's own unless they are given.
"""

import argparse
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import torch

from joint_qe import ErrorSpan, Segment
from joint_qe.evaluation.spans import span_metrics
from joint_qe.heads import span_heads
from joint_qe.model.decoder import decode
from joint_qe.model.joint import JointModel
from joint_qe.model.predictor import NeuralPredictor
from joint_qe.model.saving import load_model, read_joint_manifest, referring_to
from joint_qe.options import PRECISIONS, RuntimeOptions
from joint_qe.store.folders import read_weights, write_manifest, writing_model
from joint_qe.text.batching import Row
from shipped_figures import read_rows

THRESHOLDS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7)
BATCH_SIZE = 16


def sample(path: Path, count: int, key: str) -> list[dict]:
    rows = [row for row in read_rows(path) if key in row]
    chosen = random.Random(0).sample(rows, min(count, len(rows)))
    return sorted((row | {"spans": row[key]} for row in chosen), key=lambda row: len(row["src"]) + len(row["mt"]))


@torch.no_grad()
def f1_by_threshold(model: JointModel, head: str, rows: Sequence[dict]) -> list[float]:
    gold = [[ErrorSpan(span["start"], span["end"], span["severity"]) for span in row["spans"]] for row in rows]
    found: dict[float, list] = {threshold: [] for threshold in THRESHOLDS}
    for start in range(0, len(rows), BATCH_SIZE):
        own = [Row.of(Segment(row["src"], row["mt"])) for row in rows[start : start + BATCH_SIZE]]
        output = model(batch := model.collator(own))
        for threshold, spans in found.items():
            model.statistics.threshold(head).fill_(threshold)
            for estimate in decode(model, own, batch, output):
                spans.append([error for error in estimate.errors or () if error.side == span_heads()[head].level])
    return [span_metrics(zip(spans, gold, strict=True))["f1"] or 0.0 for spans in found.values()]


def choose_thresholds(args: argparse.Namespace) -> dict[str, float]:
    model, _ = load_model(args.model)
    NeuralPredictor(model, RuntimeOptions(), torch.device("cpu"))  # it gives the model the fastest runner
    mqm, synthetic = args.data / "mqm/valid.jsonl", args.data / "synthetic/valid.jsonl"
    others = [args.unseen / f"dev/{name}.dev.jsonl.xz" for name in ("wmt24-esa.en-cs", "wmt24-esa.en-zh")]
    sets = {
        "error": [sample(mqm, args.rows, "error_spans"), *(sample(path, args.rows, "spans") for path in others)],
        "omission": [sample(path, args.rows, "omission_spans") for path in (mqm, synthetic)],
    }
    chosen = {}
    for head, own in sets.items():
        curves = [f1_by_threshold(model, head, rows) for rows in own]
        # The experts' spans count for half. Outvoted by the other sets, they would get half their best F1.
        means = (fmean([experts, fmean(others)]) for experts, *others in zip(*curves, strict=True))
        _, chosen[head] = max(zip(means, THRESHOLDS, strict=True))
        print(head, chosen[head], *(" ".join(f"{f1:.3f}" for f1 in curve) for curve in curves), sep="\n  ")
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("model", "output", "data", "unseen"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--rows", type=int, default=300, help="of each dev set")
    parser.add_argument("--accept-from", type=float, metavar="QUALITY", help="the lowest quality that it accepts")
    parser.add_argument("--error-discount", type=float, help="as the config key model.error_discount")
    parser.add_argument("--precision", choices=PRECISIONS, help="the number format that it scores in")
    parser.add_argument("--splits-long", action=argparse.BooleanOptionalAction, help="it scores long segments in parts")
    parser.add_argument(
        "--accuracy-rank", type=float, default=0, help="base has 1 and large 2, and the highest is the default model"
    )
    args = parser.parse_args()

    manifest = read_joint_manifest(args.model)
    manifest.defaults = manifest.defaults.changed(
        accept_from=args.accept_from, precision=args.precision, splits_long=args.splits_long
    )
    if args.error_discount is not None:
        manifest.estimator_options = replace(manifest.estimator_options, error_discount=args.error_discount)
    weights = read_weights(args.model, manifest)
    weights = {name: weight.half() if weight.dim() == 2 else weight for name, weight in weights.items()}
    for head, threshold in choose_thresholds(args).items():
        weights[f"statistics.thresholds.{head}.value"] = torch.tensor(threshold)
    manifest.view_options = replace(manifest.view_options, logged=False, features="none", lang=None)
    manifest.weights_hash, manifest.accuracy_rank = "", args.accuracy_rank
    with writing_model(args.output) as scratch:
        write_manifest(scratch, referring_to(manifest, manifest.references), weights)


if __name__ == "__main__":
    main()
