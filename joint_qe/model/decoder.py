"""Turns a model's output into estimates. The CLI, the API and fairseq's commands all come through here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from joint_qe.errors import JointQeError
from joint_qe.features.word_level import word_logprobs
from joint_qe.heads import TagHead, classifying_heads, score_heads, span_heads, tag_heads
from joint_qe.model.collator import Batch
from joint_qe.model.error_spans import error_spans
from joint_qe.model.estimator import error_probability
from joint_qe.model.evidence import Evidence
from joint_qe.model.joint import JointModel, Output, UntrainedModel
from joint_qe.options import SCORED_SIDE
from joint_qe.records import ErrorSpan, Estimate, Gap, Word, with_extra
from joint_qe.text.batching import Row
from joint_qe.text.copies import is_copy
from joint_qe.text.loops import find_loop

TRAINED_FLOOR = -10.0
UNTRAINED_FLOOR = -30.0
"""The score of an empty translation of a real source, unless scores run from 0 to 100. All others are above it."""

_SIDES = ("mt", "src")

Verdict = dict[str, Any]
"""An item's `p_bad` and `tag`, or nothing where the model did not see the item."""


@torch.no_grad()
def estimate_rows(model: UntrainedModel, rows: Sequence[Row]) -> list[Estimate]:
    batch = model.collator(rows)
    return decode(model, rows, batch, model(batch))


def decode(model: UntrainedModel, rows: Sequence[Row], batch: Batch, output: Output) -> list[Estimate]:
    heads = model.heads if isinstance(model, JointModel) else {}
    features = [dict(zip(model.gatherer.columns, row, strict=True)) for row in output.evidence.features.tolist()]
    if model.gatherer.options.optional_views:  # a row may lack its logged view
        features = [{name: value for name, value in row.items() if not math.isnan(value)} for row in features]
    scores = {name: output.heads[name].clamp(*head.bounds).tolist() for name, head in score_heads(heads).items()}
    verdicts = _verdicts(model, batch, output) if isinstance(model, JointModel) else {}

    # A side's words take the verdicts of its tag head, or else of its span head, or else the NMT models' confidence.
    judges = {head.level: name for name, head in span_heads(heads).items()} | {s: s for s in _SIDES if s in heads}
    confidence = {side: _confidence(output.evidence, batch, side) for side in _SIDES if side not in judges}
    odds = {name: F.pad(output.heads[name].float(), (1, 0)).softmax(2).cpu() for name in span_heads(heads)}

    estimates = []
    for index, row in enumerate(rows):
        own_scores = {name: values[index] for name, values in scores.items()}
        tags = {
            name: verdicts[name][index][: _item_count(head, row)] for name, head in classifying_heads(heads).items()
        }
        score = _quality(own_scores) if own_scores else _share_ok(tags) if tags else _mean_confidence(features[index])
        if not all(map(math.isfinite, [score, *own_scores.values(), *features[index].values()])):
            raise JointQeError(
                f"row {row.segment.id} got a score that is not finite in {model.runtime.precision}; "
                "use --precision fp32, and if that fails too, the model's weights are broken"
            )
        outputs: dict[str, Any] = {heads[name].output: value for name, value in {**own_scores, **tags}.items()}
        for side in _SIDES:
            outputs[f"{side}_words"] = _words(
                row, side, tags[judges[side]] if side in judges else confidence[side][index]
            )
        outputs["gaps"] = [Gap(**verdict) for verdict in tags.get("gap") or [{}] * (len(row.mt.spans) + 1)]
        if odds:
            outputs["errors"] = _errors(row, tags, {name: values[index] for name, values in odds.items()})
        flags = {flag for traces in output.evidence.traces.values() for flag in traces[index].flags}
        flags |= _text_flags(row) | ({"truncated"} if batch.truncated[index] else set())
        floor = _floor(own_scores) if heads else UNTRAINED_FLOOR
        if "quality" in own_scores:
            outputs["quality"] = _floored(own_scores["quality"], row, 0.0)
        estimates.append(
            Estimate(
                id=row.segment.id,
                system=row.segment.system,
                src=row.segment.src,
                mt=row.segment.mt,
                score=_floored(score, row, floor),
                flags=sorted(flags),
                features=features[index],
                **with_extra(Estimate, outputs),
            )
        )
    return estimates


def rescored(estimate: Estimate, row: Row, scores: Mapping[str, float]) -> Estimate:
    """The estimate with another model's scores, by head, in place of all its own."""
    heads = score_heads()
    clamped = {name: head.clamp(scores[name]) for name, head in heads.items() if name in scores}
    outputs = estimate.extra | {head.output: clamped.get(name) for name, head in heads.items()}
    values = with_extra(Estimate, outputs)
    values["extra"] = {name: value for name, value in values["extra"].items() if value is not None}
    return replace(estimate, score=_floored(_quality(clamped), row, _floor(clamped)), **values)


def _quality(scores: Mapping[str, float]) -> float:
    """The first score head speaks for the model."""
    name, value = next(iter(scores.items()))
    return score_heads()[name].quality(value)


def _floor(scores: Mapping[str, float]) -> float:
    return 0.0 if next(iter(scores), None) == "quality" else TRAINED_FLOOR


def _errors(row: Row, tags: Mapping[str, Sequence[Verdict]], odds: Mapping[str, Tensor]) -> list[ErrorSpan]:
    if row.mt.is_empty and not row.src.is_empty:
        return [ErrorSpan(0, len(row.segment.src), "critical", "src", row.segment.src, 1.0)]
    errors = []
    for name, own in odds.items():
        side, marks = span_heads()[name].level, [verdict.get("tag") == "BAD" for verdict in tags[name]]
        errors += error_spans(side, getattr(row.segment, side), getattr(row, side).given_spans, marks, own)
    return errors


def _floored(score: float, row: Row, floor: float) -> float:
    return floor if row.mt.is_empty and not row.src.is_empty else max(score, floor + 0.001)


def _item_count(head: TagHead, row: Row) -> int:
    words = len(row.mt.spans)
    return {"sentence": 1, "mt": words, "gap": words + 1, "src": len(row.src.spans)}[head.level]


def _verdicts(model: JointModel, batch: Batch, output: Output) -> dict[str, list[list[Verdict]]]:
    """For each tag head, row and slot. An item that passes the threshold gets its likeliest class of error."""
    verdicts = {}
    for name, head in classifying_heads(model.heads).items():
        logits = output.heads[name]
        # A span has one severity, so its words are only marked.
        names = head.classes if name in tag_heads() else ("OK", *["BAD"] * len(head.classes))
        p_bad = error_probability(logits)
        classes = (1 + logits.argmax(2)) * (p_bad >= model.statistics.threshold(name))
        verdicts[name] = [
            [{"p_bad": p, "tag": names[tag]} if is_seen else {} for p, tag, is_seen in zip(*row, strict=True)]
            for row in zip(p_bad.tolist(), classes.tolist(), batch.text.seen(head.level).tolist(), strict=True)
        ]
    return verdicts


def _confidence(evidence: Evidence, batch: Batch, side: str) -> list[list[Verdict]]:
    """Each row's words' probabilities: the geometric mean over the views that saw the word."""
    words = batch.words[side]
    views = [word_logprobs(traces, words) for view, traces in evidence.traces.items() if SCORED_SIDE[view] == side]

    def verdict(row: int, word: int) -> Verdict:
        known = [value for view in views if (value := view[row][word]) is not None]
        return {"confidence": math.exp(min(fmean(known), 0))} if known else {}

    return [[verdict(row, word) for word in range(len(spans))] for row, spans in enumerate(words)]


def _mean_confidence(features: dict[str, float]) -> float:
    """The mean over views of D-TP, or of TP where a view has no passes. 0 where it has neither."""
    by_view = {name.partition(".")[0]: value for name, value in features.items() if name.endswith((".tp", ".d_tp"))}
    return sum(by_view.values()) / max(len(by_view), 1)


def _share_ok(tags: dict[str, list[Verdict]]) -> float:
    """The score of a model with tag heads only: the share of tags that it expects to be OK."""
    known = [verdict["p_bad"] for verdicts in tags.values() for verdict in verdicts if verdict]
    return 1 - sum(known) / max(len(known), 1)


def _words(row: Row, side: str, verdicts: Sequence[Verdict]) -> list[Word]:
    text, spans = getattr(row.segment, side), getattr(row, side).given_spans
    return [Word(text[start:end], start, end, **verdict) for (start, end), verdict in zip(spans, verdicts, strict=True)]


def _text_flags(row: Row) -> set[str]:
    if row.src.is_empty or row.mt.is_empty:
        return {"empty"}
    if is_copy(row.src.text, row.mt.text):
        return {"copy"}
    return {"loop"} if find_loop(row.src.text, row.mt.text) else set()
