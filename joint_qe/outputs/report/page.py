"""The HTML report: one file, with its data, style, script and plots inside."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from joint_qe.evaluation.comparison import check_signatures, compare, counting_blanks
from joint_qe.evaluation.correlation import pearson
from joint_qe.evaluation.significance import without_floors
from joint_qe.heads import HEADS
from joint_qe.outputs.marks import SPAN_LEGEND, TAGGED_LEGEND, UNTRAINED_LEGEND, Piece, is_tagged, pieces
from joint_qe.outputs.report import plots
from joint_qe.outputs.wording import FIGURE_MEANINGS, FLAG_MEANINGS
from joint_qe.outputs.workload import Workload
from joint_qe.records import Estimate, Labels
from joint_qe.rules.registry import RULES

_LABEL_NAMES = {"da": "DA", "da_raw": "raw DA", "hter": "HTER", "quality_100": "quality"}
_TAG_NAMES = {"mt": "MT words", "gap": "gaps", "src": "source words"}

Labelled = Sequence[tuple[Estimate, Labels]]


def render(estimates: Sequence[Estimate], labels: Sequence[Labels] | None, title: str) -> str:
    """`labels` has one for each estimate, which may be empty."""
    labels = labels or [Labels()] * len(estimates)
    systems = list(dict.fromkeys(estimate.system or "" for estimate in estimates))
    lifted = without_floors(
        [estimate.score for estimate in estimates], ["empty" in estimate.flags for estimate in estimates]
    )
    counted = [replace(estimate, score=score) for estimate, score in zip(estimates, lifted, strict=True)]
    labelled = list(zip(counted, labels, strict=True))
    label = next((name for name in _LABEL_NAMES if any(getattr(known, name) is not None for known in labels)), None)
    scores = {s: [e.score for e in estimates if (e.system or "") == s and "empty" not in e.flags] for s in systems}
    words = {"source": [e.src_words for e in estimates], "translation": [e.mt_words for e in estimates]}
    assessed = {
        side: any(word.p_bad is not None or word.confidence is not None for row in rows for word in row)
        for side, rows in words.items()
    }
    tagged = any(map(is_tagged, estimates))
    legend = TAGGED_LEGEND if tagged else UNTRAINED_LEGEND if any(assessed.values()) else None

    rows = [_row(estimate, own, label) for estimate, own in zip(estimates, labels, strict=True)]

    workload = Workload()
    for estimate in estimates:
        workload.add(estimate)

    folder = files(__package__)
    script = (folder / "report.js").read_text("utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string((folder / "report.html").read_text("utf-8")).render(
        title=title,
        style=(folder / "report.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        count=len(estimates),
        mean=np.mean([estimate.score for estimate in counting_blanks(estimates)]),
        decisions=Counter(estimate.decision for estimate in estimates if estimate.decision),
        flags=Counter(flag for estimate in estimates for flag in estimate.flags),
        rules=list(dict.fromkeys(finding.rule for estimate in estimates for finding in estimate.findings or ())),
        workload=workload.rows(),
        systems=systems,
        comparison=compare(estimates),
        warning=check_signatures(estimates),
        meanings=_meanings(estimates, label),
        unassessed=[side for side, is_assessed in assessed.items() if not is_assessed],
        plots=[plots.distribution(scores), *_score_plots(labelled, label), *_tag_plots(labelled)],
        legend=legend if all(estimate.errors is None for estimate in estimates) else SPAN_LEGEND,
        has_gaps=any(gap.tag for estimate in estimates for gap in estimate.gaps),
        data={"tagged": tagged, "label": _LABEL_NAMES.get(label or ""), "rows": rows},
    )


def _row(estimate: Estimate, labels: Labels, label: str | None) -> dict[str, Any]:
    names = ("id", "system", "score", "hter", "calibrated", "interval", "decision", "reason", "flags")
    row = {name: getattr(estimate, name) for name in names} | {"label": getattr(labels, label) if label else None}
    row |= {side: [_piece(piece) for piece in pieces(estimate, side)] for side in ("src", "mt")}
    row["rules"] = [finding.rule for finding in estimate.findings or ()] or None
    remarks = [["major" if finding.is_error else "minor", finding.describe()] for finding in estimate.findings or ()]
    row["errors"] = remarks + [[error.severity, error.describe()] for error in estimate.errors or ()] or None
    return {name: value for name, value in row.items() if value is not None}


def _piece(piece: Piece) -> str | list[Any]:
    """Text alone, or with its mark, shade and probability. A gap has no text."""
    if piece.probability is None:
        return piece.text
    return [piece.text, int(piece.is_marked), round(piece.shade, 2), round(piece.probability, 3)]


def _meanings(estimates: Sequence[Estimate], label: str | None) -> dict[str, str]:
    """Of the figures and flags that the page shows."""

    def has(name: str) -> bool:
        return any(getattr(estimate, name) is not None for estimate in estimates)

    is_shown = {
        "score": not has("quality"),
        "score, 0 to 100": has("quality"),
        "HTER": has("hter") or label == "hter",
        "DA": label in ("da", "da_raw"),
        "calibrated": has("calibrated"),
        "accept, review": has("decision"),
        "minor, major, critical": has("errors"),
    }
    flags = {flag for estimate in estimates for flag in estimate.flags}
    meanings = {term: meaning for term, meaning in FIGURE_MEANINGS.items() if is_shown[term]}
    rules = {finding.rule for estimate in estimates for finding in estimate.findings or ()}
    meanings |= {rule.id: rule.description for rule in RULES if rule.id in rules}
    return meanings | {flag: f"{text[0].upper()}{text[1:]}." for flag, text in FLAG_MEANINGS.items() if flag in flags}


def _score_plots(labelled: Labelled, label: str | None) -> Iterator[plots.Plot]:
    if label is None:
        return
    known = [(estimate, getattr(labels, label)) for estimate, labels in labelled if getattr(labels, label) is not None]
    scores, gold = np.array([(estimate.score, value) for estimate, value in known]).T
    name = _LABEL_NAMES[label]
    sign, better = (-1, "lower") if label == "hter" else (1, "higher")
    caption = f"Pearson {sign * pearson(scores, gold):.3f} on {len(known):,} labelled rows, where 1 is full agreement."
    yield plots.scatter(scores, gold, name, f"{caption} A {better} {name} is better.")
    own = [getattr(estimate, label.removesuffix("_100"), None) for estimate, _ in known]
    on_scale = None not in own
    axis_labels = (f"estimated {name}" if on_scale else "score", f"labelled {name}")
    series = {name: (np.array(own) if on_scale else scores, gold)}
    yield plots.reliability(series, f"Calibration of {name}", axis_labels, on_scale)


def _tag_plots(labelled: Labelled) -> Iterator[plots.Plot]:
    series = {}
    for head in _TAG_NAMES:
        key = HEADS[head].output
        pairs = [
            (item.p_bad, tag)
            for estimate, labels in labelled
            if len(labels.of(head) or ()) == len(getattr(estimate, key))
            for item, tag in zip(getattr(estimate, key), labels.of(head) or (), strict=True)
            if item.p_bad is not None
        ]
        if pairs:
            estimated, gold = np.array(pairs).T
            series[_TAG_NAMES[head]] = (estimated, gold)
    if series:
        yield plots.reliability(series, "Calibration of tags", ("estimated chance of BAD", "share labelled BAD"), True)
