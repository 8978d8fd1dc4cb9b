"""`result.json`: all that a table needs of a finished run, without its data or its model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from joint_qe.documents.tables.predictions import Prediction
from joint_qe.evaluation.metrics import evaluate
from joint_qe.files.versions import read_versioned
from joint_qe.heads import HEADS, score_heads
from joint_qe.records import Estimate, Example, output_of

FORMAT_VERSION = 1
RESULT = "result.json"

Result = dict[str, Any]


def read_result(path: Path) -> Result:
    return read_versioned(path, "run of joint-qe ablate", FORMAT_VERSION, "remove the run's folder to train it again")


def outcomes(estimates: Sequence[Estimate], examples: Sequence[Example]) -> dict[str, dict[str, Any]]:
    """By language pair: `evaluate`'s metrics, and the first sentence head's estimates for Williams' test."""
    by_lang: dict[str, list[tuple[Estimate, Example]]] = {}
    for estimate, example in zip(estimates, examples, strict=True):
        if any(example.labels.of(head) is not None for head in HEADS):
            by_lang.setdefault(example.segment.lang or "", []).append((estimate, example))
    return {lang: _outcome(rows) for lang, rows in by_lang.items()}


def _outcome(rows: list[tuple[Estimate, Example]]) -> dict[str, Any]:
    predictions = [Prediction.from_row(estimate.to_dict()) for estimate, _ in rows]
    metrics = evaluate(predictions, [example for _, example in rows])
    # `evaluate` would stand another head's score in for a head that the model lacks.
    lacking = [head for head in score_heads() if output_of(rows[0][0], head) is None]
    metrics = {name: own for name, own in metrics.items() if name not in lacking}
    label = next((head for head in score_heads() if head in metrics), None)
    kept = [
        round(output_of(estimate, label), 4)
        for estimate, example in rows
        if label and example.labels.of(label) is not None
    ]
    return {"metrics": metrics, "label": label, "estimates": kept}
