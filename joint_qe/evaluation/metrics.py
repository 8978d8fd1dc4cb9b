"""Predictions against labels."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import stats

from joint_qe.data.predictions import TAG_KEYS, Prediction
from joint_qe.errors import JointQeError
from joint_qe.records import SENTENCE_HEADS, TAG_HEADS, Example

Metrics = dict[str, float | None]
"""None where a metric is undefined, as a correlation with a constant is."""


def evaluate(predictions: Sequence[Prediction], examples: Sequence[Example]) -> dict[str, Metrics]:
    """Metrics for each kind of label that both sides have. `target` is MT words and gaps together."""
    if len(predictions) != len(examples):
        raise JointQeError(f"{len(predictions):,} predictions for {len(examples):,} rows; give one for each row")
    for row, (prediction, example) in enumerate(zip(predictions, examples, strict=True), 1):
        if prediction.mt not in (None, example.segment.mt):
            raise JointQeError(f"row {row} has another translation in each; score the labelled file itself")

    results = {}
    for head in SENTENCE_HEADS:
        pairs = [(p.scores, e.labels.of(head)) for p, e in zip(predictions, examples, strict=True)]
        pairs = [(scores, gold) for scores, gold in pairs if gold is not None]
        if pairs:
            # A bare score is not on the label's scale, and rises where HTER falls.
            on_scale = all(head in scores for scores, _ in pairs)
            sign = 1 if head == "da" else -1
            predicted = [scores[head] if on_scale else sign * scores["score"] for scores, _ in pairs]
            results[head] = score_metrics(predicted, [gold for _, gold in pairs], on_scale)

    counts = {head: _confusion(predictions, examples, head) for head in TAG_HEADS}
    results |= {TAG_KEYS[head]: tag_metrics(each) for head, each in counts.items() if each}
    if counts["mt"] and counts["gap"]:
        results["target"] = tag_metrics(counts["mt"] + counts["gap"])
    if not results:
        raise JointQeError("the labels are tags and the predictions have none; use a trained model's JSONL")
    return results


def score_metrics(predicted: Sequence[float], gold: Sequence[float], on_scale: bool) -> Metrics:
    x, y = np.array(predicted), np.array(gold)
    varies = np.ptp(x) > 0 and np.ptp(y) > 0
    metrics: Metrics = {
        "pearson": float(stats.pearsonr(x, y).statistic) if varies else None,
        "spearman": float(stats.spearmanr(x, y).statistic) if varies else None,
    }
    if on_scale:
        metrics |= {"mae": float(np.abs(x - y).mean()), "rmse": float(np.sqrt(np.square(x - y).mean()))}
    return metrics | {"n": len(gold)}


def tag_metrics(counts: Counter[tuple[bool, bool]]) -> Metrics:
    """From the counts of (predicted BAD, labelled BAD)."""
    true_bad, true_ok = counts[True, True], counts[False, False]
    wrong = counts[True, False] + counts[False, True]
    bad, ok = true_bad + counts[False, True], true_ok + counts[True, False]
    return {
        "mcc": float(mcc(*map(np.float64, (true_bad, counts[True, False], bad, ok)))),
        "f1_bad": 2 * true_bad / max(2 * true_bad + wrong, 1),
        "f1_ok": 2 * true_ok / max(2 * true_ok + wrong, 1),
        "n": counts.total(),
    }


def mcc(true_bad: Any, false_bad: Any, bad: Any, ok: Any) -> Any:
    """Matthews' correlation from counts, or from arrays of them. It is 0 where a margin is empty."""
    called_bad = true_bad + false_bad
    spread = np.sqrt(called_bad * (bad + ok - called_bad) * bad * ok)
    return (true_bad * ok - false_bad * bad) / np.maximum(spread, 1)


def _confusion(predictions: Sequence[Prediction], examples: Sequence[Example], head: str) -> Counter[tuple[bool, bool]]:
    """A word that got no verdict counts as not flagged, so leaving words out earns nothing."""
    counts: Counter[tuple[bool, bool]] = Counter()
    if all(tag is None for prediction in predictions for tag in prediction.tags.get(head, ())):
        return counts
    for row, (prediction, example) in enumerate(zip(predictions, examples, strict=True), 1):
        predicted, gold = prediction.tags.get(head, []), example.labels.of(head)
        if gold is None:
            continue
        if len(predicted) != len(gold):
            raise JointQeError(
                f"row {row} has {len(predicted)} predicted and {len(gold)} labelled {TAG_KEYS[head]}; "
                "score the prepared file, or tokenised text with --pretokenized"
            )
        counts.update(zip(map(bool, predicted), gold, strict=True))
    return counts
