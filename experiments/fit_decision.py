"""Choose a model's threshold, and the confidence from which a major error means review, on dev rows.

.venv/bin/python experiments/fit_decision.py runs/large-shipped runs/large-decided DATA UNSEEN

DATA holds the prepared folders pairs and synthetic, and UNSEEN has interface/spree-wrong.dev.jsonl.xz. The choice sends
the most wrong translations to review, and few enough right short strings and right sentences. Spree's right strings set
no limit, because its volunteers translated many of them loosely. The span heads' odds are then shifted, so that the
chosen confidence reads as 50%. The same words are marked as before. The shift changes what expected errors take off a
score, so the threshold is chosen again after it.
"""

import argparse
import math
import random
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch

from joint_qe import Estimate
from joint_qe.heads import span_heads
from joint_qe.model.saving import JointManifest, read_joint_manifest, referring_to
from joint_qe.records import LIKELY
from joint_qe.store.folders import read_weights, write_changed
from joint_qe.store.weights import Weights
from shipped_figures import read_rows, right_and_wrong_strings, scored, table

FALSE_ALARMS = {"short strings": 0.11, "sentences": 0.12, "Spree": 1.0}
"""With 8% for short strings, large's threshold falls to 65, and people rate a third of what it accepts under 70."""
SHORTEST_SENTENCE = 40
CONFIDENCES = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


def dev_rows(args: argparse.Namespace) -> dict[str, list[dict]]:
    """Right and wrong in turn."""
    rows = [row for name in ("synthetic", "pairs") for row in read_rows(args.data / name / "valid.jsonl")]
    made = [
        (right, wrong)
        for right, wrong in pairwise(rows)
        if right["id"] == wrong["id"] and right["quality_100"] > wrong["quality_100"]
    ]
    pairs = {
        "short strings": [pair for pair in made if len(pair[0]["src"]) < SHORTEST_SENTENCE],
        "sentences": [pair for pair in made if len(pair[0]["src"]) >= SHORTEST_SENTENCE],
        "Spree": right_and_wrong_strings(args.unseen / "interface/spree-wrong.dev.jsonl.xz"),
    }
    chosen = {kind: random.Random(0).sample(own, min(args.rows, len(own))) for kind, own in pairs.items()}
    return {kind: [row for pair in own for row in pair] for kind, own in chosen.items()}


def evidence(estimates: Sequence[Estimate]) -> np.ndarray:
    """[pairs, right and wrong, 2]: the score, and the confidence of the likeliest error that is not minor."""

    def surest(estimate: Estimate) -> float:
        return max((error.confidence or 0 for error in estimate.errors or () if error.severity != "minor"), default=0)

    return np.array([(estimate.score, surest(estimate)) for estimate in estimates]).reshape(-1, 2, 2)


def reviewed(own: np.ndarray, threshold: float, confidence: float) -> np.ndarray:
    """The shares of the right rows and of the wrong ones."""
    return ((own[..., 0] < threshold) | (own[..., 1] >= confidence)).mean(0)


def evidence_by_kind(model: Path, args: argparse.Namespace) -> dict[str, np.ndarray]:
    by_kind = {}
    for kind, rows in dev_rows(args).items():
        path = args.work / f"{read_joint_manifest(model).weights_hash[:12]}-{kind.split()[0]}-{args.rows}.jsonl"
        by_kind[kind] = evidence([estimate for _, estimate in scored(model, path, rows, "--no-rules")])
    return by_kind


def best_decision(by_kind: Mapping[str, np.ndarray], confidences: Sequence[float]) -> tuple[float, float]:
    allowed = [
        (sum(reviewed(own, threshold, confidence)[1] for own in by_kind.values()), threshold, confidence)
        for threshold in range(100)
        for confidence in confidences
        if all(reviewed(own, threshold, confidence)[0] <= FALSE_ALARMS[kind] for kind, own in by_kind.items())
    ]
    if not allowed:
        raise SystemExit("no decision has so few false alarms; train the model further")
    return max(allowed)[1:]


def shifted(weights: Weights, head: str, confidence: float) -> Weights:
    odds, threshold = math.log(confidence / (1 - confidence)), f"statistics.thresholds.{head}.value"
    bias = max(name for name in weights if name.startswith(f"estimator.heads.{head}.") and name.endswith(".bias"))
    return {bias: weights[bias] - odds, threshold: torch.sigmoid(weights[threshold].logit() - odds)}


def write(model: Path, output: Path, manifest: JointManifest, weights: Weights) -> None:
    manifest.weights_hash = ""
    write_changed(model, output, referring_to(manifest, manifest.references), weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("model", "output", "data", "unseen"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--work", type=Path, default=Path("runs/decision"), help="keeps the scores")
    parser.add_argument("--rows", type=int, default=1100, help="the most pairs of each kind")
    args = parser.parse_args()

    manifest = read_joint_manifest(args.model)
    weights = read_weights(args.model, manifest)
    args.work.mkdir(parents=True, exist_ok=True)
    by_kind = evidence_by_kind(args.model, args)
    marked_from = min(float(weights[f"statistics.thresholds.{head}.value"]) for head in span_heads())
    threshold, confidence = best_decision(by_kind, [own for own in CONFIDENCES if own >= marked_from - 1e-6])
    if confidence != LIKELY:
        for head in span_heads():
            weights |= shifted(weights, head, confidence)
        write(args.model, args.work / "shifted", manifest, weights)
        by_kind = evidence_by_kind(args.work / "shifted", args)
        threshold, _ = best_decision(by_kind, [LIKELY])
    print(f"threshold {threshold}, confidence {confidence}")
    shares = (
        [kind, len(own), *map("{:.1%}".format, reviewed(own, threshold, LIKELY))] for kind, own in by_kind.items()
    )
    table(["", "Pairs", "Right, sent to review", "Wrong, sent to review"], shares)
    manifest.defaults = manifest.defaults.changed(accept_from=threshold)
    write(args.model, args.output, manifest, weights)


if __name__ == "__main__":
    main()
