"""The last stage of a model with optional views. It fits the doubts alone, on states that XLM-R gives once."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from joint_qe.errors import JointQeError
from joint_qe.heads import span_heads
from joint_qe.model.collator import collate_labels
from joint_qe.model.doubts import Doubts, ViewDoubts, row_ramps, side_states, word_ramps
from joint_qe.model.evidence import EvidenceGatherer
from joint_qe.model.joint import JointModel
from joint_qe.model.saving import JointManifest, load_unmerged, read_joint_manifest, referring_to
from joint_qe.options import DEFAULT_BATCH_SIZE, SCORED_SIDE
from joint_qe.records import Example
from joint_qe.store.folders import read_weights, write_changed
from joint_qe.store.weights import Weights, hash_weights
from joint_qe.text.batching import Row

JITTER = 0.25
"""The deviation of the logarithm of a factor that multiplies a row's surprises, since engines differ in scale."""
UPDATES = 600

_BATCH_ROWS = 128
_PREFIX = "doubts."


class Seen(NamedTuple):
    """What the model made of one row's text and one view, or of a batch. NaN stands for a missing label.

    Attributes:
        states, surprises: The row's and then its words', on the side that the view scores.
        log_odds, is_wrong: For each word, from the text alone and from its label.
    """

    quality: Tensor
    label: Tensor
    states: Tensor
    surprises: Tensor
    log_odds: Tensor
    is_wrong: Tensor


def with_first_doubts(folder: Path, output: Path, passes: int) -> None:
    """Copy a trained model, with doubts in place of its estimator's features. Text alone scores the same."""
    model, manifest, _ = load_unmerged(folder)
    if not model.gatherer.options.optional_views or model.gatherer.nmt_views or "quality" not in model.heads:
        raise JointQeError(f"{folder} cannot take doubts; give a model with a quality head and only optional views")
    weights = read_weights(folder, manifest)
    manifest.view_options = replace(manifest.view_options, doubts=True, logged=False, features="none", passes=passes)
    shapes = JointModel(EvidenceGatherer(manifest.view_options, []), model.encoder, model.options).state_dict()
    weights = {name: weight for name, weight in weights.items() if not name.startswith("statistics.inputs.")}
    for name, weight in weights.items():
        if name.startswith("estimator.") and weight.shape != shapes[name].shape:
            weights[name] = weight[:, : shapes[name].size(1)].contiguous()  # the features came last, and were 0
    _write(folder, output, manifest, weights | {name: own for name, own in shapes.items() if name.startswith(_PREFIX)})


def save_doubts(folder: Path, doubts: Doubts, output: Path) -> None:
    manifest = read_joint_manifest(folder)
    _write(folder, output, manifest, read_weights(folder, manifest) | doubts.state_dict(prefix=_PREFIX))


def _write(folder: Path, output: Path, manifest: JointManifest, weights: Weights) -> None:
    manifest.weights_hash = hashlib.sha256(f"{manifest.weights_hash} {hash_weights(weights)}".encode()).hexdigest()
    write_changed(folder, output, referring_to(manifest, manifest.references), weights)


@torch.no_grad()
def seen_rows(model: JointModel, view: str, examples: Sequence[Example]) -> list[Seen]:
    """The rows that have the view, in their order. Their labels are a `quality_100` and spans."""
    side, half, seen = SCORED_SIDE[view], model.runner.half, dict[int, Seen]()
    head = _head_of(view)
    rows = [Row.of(example.segment) for example in examples]
    order = sorted(range(len(rows)), key=lambda index: model.collator.length(rows[index]))
    for start in tqdm(range(0, len(rows), DEFAULT_BATCH_SIZE), view, unit="batch", delay=2, mininterval=10):
        indices = order[start : start + DEFAULT_BATCH_SIZE]
        batch = model.collator([rows[index] for index in indices])
        surprises, text = model.gather(batch).surprises[view].cpu(), batch.text.to(model.device)
        encoded = model.runner.encode(text.ids)
        outputs = half.estimate(encoded, text, torch.zeros(len(batch), 0, device=model.device), {})
        states = side_states(half.centred(encoded), text)[side].half().cpu()
        labels = collate_labels([examples[index].labels for index in indices], model.heads, batch)
        quality, log_odds = outputs["quality"].cpu(), outputs[head].logsumexp(2).cpu()
        whole = Seen(quality, labels["quality"], states, surprises, log_odds, labels[head].clamp(max=1))
        seen |= {index: _unpadded(whole, row, len(batch.words[side][row])) for row, index in enumerate(indices)}
    return [seen[index] for index in sorted(seen) if not seen[index].surprises[0].isnan()]


def fit_view(doubts: Doubts, view: str, groups: Sequence[Sequence[Seen]]) -> None:
    """A group's rows have labels on one scale, as one language pair of one corpus has.

    Each group has a level of its own, so a view learns which rows and words are worse, and on average moves nothing.
    """
    torch.manual_seed(0)
    groups = [group for group in groups if group]
    doubts.put(view, own := ViewDoubts(groups[0][0].states.size(1)))
    _measure_usual(own, [row for group in groups for row in group])
    links = nn.Parameter(torch.tensor([[1.0, 0.0]] * len(groups)))
    weighings = own.row, own.words
    gates = [weight for each in weighings for weight in (*each.reduce.parameters(), each.expand.weight)]
    rest = [links, *(weighing.expand.bias for weighing in weighings)]
    optimizer = torch.optim.AdamW(rest, lr=0.02, weight_decay=0)
    optimizer.add_param_group({"params": gates, "lr": 1e-3, "weight_decay": 1})
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, UPDATES)
    for update in range(UPDATES):
        group = groups[place := update % len(groups)]
        batch = stacked([group[index] for index in torch.randperm(len(group))[:_BATCH_ROWS]])
        jittered = batch.surprises * (JITTER * torch.randn(len(batch.quality), 1)).exp()
        quality, log_odds = moved(doubts, view, batch._replace(surprises=jittered))
        loss = _word_loss(links[place, 0] * log_odds + links[place, 1], batch.is_wrong) - _pearson(quality, batch.label)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    own.requires_grad_(False)


def stacked(rows: Sequence[Seen]) -> Seen:
    quality, label, states, surprises, log_odds, is_wrong = zip(*rows, strict=True)
    return Seen(
        torch.stack(quality),
        torch.stack(label),
        pad_sequence([*states], batch_first=True).float(),
        pad_sequence([*surprises], batch_first=True, padding_value=torch.nan),
        pad_sequence([*log_odds], batch_first=True),
        pad_sequence([*is_wrong], batch_first=True, padding_value=torch.nan),
    )


def moved(doubts: Doubts, view: str, batch: Seen) -> tuple[Tensor, Tensor]:
    """A batch's qualities and log-odds with the view."""
    outputs = {"quality": batch.quality, _head_of(view): batch.log_odds.unsqueeze(2)}
    outputs = doubts(outputs, {SCORED_SIDE[view]: batch.states}, {view: batch.surprises})
    return outputs["quality"], outputs[_head_of(view)].squeeze(2)


def _unpadded(batch: Seen, row: int, words: int) -> Seen:
    return Seen(
        batch.quality[row].clone(),
        batch.label[row].clone(),
        batch.states[row, : 1 + words].clone(),
        batch.surprises[row, : 1 + words].clone(),
        batch.log_odds[row, :words].clone(),
        batch.is_wrong[row, :words].clone(),
    )


def _head_of(view: str) -> str:
    return next(name for name, head in span_heads().items() if head.level == SCORED_SIDE[view])


def _measure_usual(own: ViewDoubts, rows: Sequence[Seen]) -> None:
    surprises = pad_sequence([row.surprises for row in rows], batch_first=True, padding_value=torch.nan)
    own.usual_surprise.copy_(surprises[:, 0].median())
    own.row.usual.copy_(row_ramps(surprises[:, 0]).mean(0))
    own.words.usual.copy_(word_ramps(surprises[:, 1:]).nanmean((0, 1)))


def _word_loss(log_odds: Tensor, is_wrong: Tensor) -> Tensor:
    is_labelled = ~is_wrong.isnan()
    losses = F.binary_cross_entropy_with_logits(log_odds[is_labelled], is_wrong[is_labelled], reduction="sum")
    return losses / is_labelled.sum().clamp(min=1)


def _pearson(estimates: Tensor, labels: Tensor) -> Tensor:
    """0 with no labels, or with labels that are all the same."""
    estimates, labels = estimates[~labels.isnan()], labels[~labels.isnan()]
    return F.cosine_similarity(estimates - estimates.mean(), labels - labels.mean(), dim=0)
