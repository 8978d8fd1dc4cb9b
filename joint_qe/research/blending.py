"""An ensemble, fitted on its members' estimates for the valid split."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from joint_qe.errors import JointQeError
from joint_qe.heads import QUALITY_LABELS
from joint_qe.records import labelled_rows
from joint_qe.research.classical.ensemble import Blend, fit_blend, opinion, save_ensemble
from joint_qe.scorer import Scorer
from joint_qe.store.folders import read_manifest, writing_model
from joint_qe.store.manifest import Manifest
from joint_qe.training.datasets.prepared import read_split

_FEWEST_ROWS = 20


def blend_models(
    data: Path,
    members: Sequence[Path],
    output: Path,
    settings: Mapping[str, Any],
    batch_size: int | None,
    progress: bool,
) -> dict[str, Blend]:
    """`settings` are keywords for `Scorer.load`."""
    if len(members) < 2:
        raise JointQeError("an ensemble needs two models or more; name another")
    target = output.resolve()
    for member in members:
        if target.is_relative_to(member.resolve()) or member.resolve().is_relative_to(target):
            raise JointQeError(f"{output} overlaps the member {member}; choose another output")
    # An empty translation scores the floor whatever the members say.
    examples = [example for example in read_split(data, "valid") if example.segment.mt.strip()]
    labelled = {label: rows for label, rows in labelled_rows(examples, _FEWEST_ROWS).items() if label in QUALITY_LABELS}
    if not labelled:
        raise JointQeError(f"{data}/valid.jsonl has under {_FEWEST_ROWS} rows with da or hter; label more rows")
    for member in members:  # before the first one's long run
        read_manifest(member, Manifest)
    with writing_model(output) as folder:
        segments = [example.segment for example in examples]
        scorers = (Scorer.load(member, **settings) for member in members)
        estimates = [
            scorer.score(segments, batch_size=batch_size, progress=progress, rules=False) for scorer in scorers
        ]
        blends = {
            label: fit_blend(
                np.array([[opinion(member[row], label) for member in estimates] for row in rows]),
                np.array([examples[row].labels.of(label) for row in rows]),
            )
            for label, rows in labelled.items()
        }
        save_ensemble(folder, members, blends)
    return blends
