"""Turns a model's output into estimates. The CLI, the API and fairseq's commands all come through here."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import torch

from joint_qe.errors import JointQeError
from joint_qe.features.word_level import word_logprobs
from joint_qe.model.evidence import SCORED_SIDE, Evidence
from joint_qe.model.joint import JointModel, Output, UntrainedModel
from joint_qe.records import TAG_HEADS, Estimate, Gap, Span, Word
from joint_qe.text.batching import Batch, Row

TRAINED_FLOOR = -10.0
UNTRAINED_FLOOR = -30.0
"""The score of an empty translation of a real source. Every other score is kept above it."""

Verdict = tuple[float | None, str | None]


@torch.no_grad()
def estimate(model: UntrainedModel, batch: Batch) -> list[Estimate]:
    output: Output = model(batch)
    columns = model.gatherer.columns
    features = [dict(zip(columns, row, strict=True)) for row in output.evidence.features.tolist()]
    da = output.scores["da"].tolist() if "da" in output.scores else None
    hter = output.scores["hter"].clamp(0, 1).tolist() if "hter" in output.scores else None
    verdicts = _verdicts(model, output) if isinstance(model, JointModel) else {}
    floor = TRAINED_FLOOR if isinstance(model, JointModel) else UNTRAINED_FLOOR

    estimates = []
    for index, row in enumerate(batch):
        segment = row.segment
        tags = {head: by_row[index] for head, by_row in verdicts.items()}
        if da or hter:
            score = da[index] if da else 1 - hter[index]  # type: ignore[index]
        else:
            score = _share_ok(tags) if tags else _mean_confidence(features[index])
        if not all(map(math.isfinite, [score, *features[index].values()])):
            raise JointQeError(
                f"row {segment.id} got a score that is not finite in {model.runtime.precision}; "
                "use --precision fp32, and if that fails too, the model's weights are broken"
            )
        words: dict[str, Sequence[tuple]] = {
            side: tags.get(side) or [(None, None, each) for each in _confidence(output.evidence, index, row, side)]
            for side in ("mt", "src")
        }
        estimates.append(
            Estimate(
                id=segment.id,
                system=segment.system,
                src=segment.src,
                mt=segment.mt,
                score=floored(score, row, floor),
                da=da[index] if da else None,
                hter=hter[index] if hter else None,
                flags=sorted(output.evidence.flags[index] | _text_flags(row)),
                features=features[index],
                mt_words=_words(segment.mt, row.mt.given_spans, words["mt"]),
                src_words=_words(segment.src, row.src.given_spans, words["src"]),
                gaps=[Gap(*each) for each in tags.get("gap") or [(None, None)] * (len(row.mt.spans) + 1)],
            )
        )
    return estimates


def rescored(estimate: Estimate, row: Row, labels: Mapping[str, float]) -> Estimate:
    """The estimate with another model's `da`, `hter` or both in place of its own."""
    da, hter = labels.get("da"), min(max(labels["hter"], 0.0), 1.0) if "hter" in labels else None
    return replace(estimate, da=da, hter=hter, score=floored(1 - (hter or 0.0) if da is None else da, row))


def floored(score: float, row: Row, floor: float = TRAINED_FLOOR) -> float:
    return floor if row.mt.is_empty and not row.src.is_empty else max(score, floor + 0.001)


def _confidence(evidence: Evidence, index: int, row: Row, side: str) -> list[float | None]:
    """Each word's probability: the geometric mean over the views that saw it."""
    spans = getattr(row, side).spans
    views = [word_logprobs(each[index], spans) for view, each in evidence.traces.items() if SCORED_SIDE[view] == side]
    known = ([view[word] for view in views if view[word] is not None] for word in range(len(spans)))
    return [math.exp(min(fmean(logprobs), 0)) if logprobs else None for logprobs in known]  # type: ignore[arg-type]


def _mean_confidence(features: dict[str, float]) -> float:
    """The mean over views of D-TP, or of TP where a view has no passes. 0 where it has neither."""
    by_view = {name.partition(".")[0]: value for name, value in features.items() if name.endswith((".tp", ".d_tp"))}
    return sum(by_view.values()) / max(len(by_view), 1)


def _share_ok(tags: dict[str, list[Verdict]]) -> float:
    """The score of a model with tag heads only: the share of tags that it expects to be OK."""
    known = [p_bad for verdicts in tags.values() for p_bad, _ in verdicts if p_bad is not None]
    return 1 - sum(known) / max(len(known), 1)


def _verdicts(model: JointModel, output: Output) -> dict[str, list[list[Verdict]]]:
    verdicts = {}
    for head, tags in output.tags.items():
        threshold = model.statistics.thresholds[TAG_HEADS.index(head)].item()
        items: list[Verdict] = [
            (p_bad, "BAD" if p_bad >= threshold else "OK") if seen else (None, None)
            for p_bad, seen in zip(tags.logits.float().sigmoid().tolist(), tags.seen.tolist(), strict=True)
        ]
        remaining = iter(items)
        verdicts[head] = [[next(remaining) for _ in range(count)] for count in tags.counts]
    return verdicts


def _words(text: str, spans: Sequence[Span], verdicts: Sequence[tuple]) -> list[Word]:
    return [Word(text[start:end], start, end, *each) for (start, end), each in zip(spans, verdicts, strict=True)]


def _text_flags(row: Row) -> set[str]:
    if row.src.is_empty or row.mt.is_empty:
        return {"empty"}
    src, mt = ("".join(side.text.casefold().split()) for side in (row.src, row.mt))
    # A line of figures or symbols is rightly copied.
    return {"copy"} if src == mt and any(map(str.isalpha, src)) else set()
