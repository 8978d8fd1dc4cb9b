"""A shipped model, trained further on a user's own labels."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from joint_qe.errors import JointQeError, located
from joint_qe.evaluation.correlation import pearson
from joint_qe.model.saving import read_joint_manifest
from joint_qe.plugins import load_plugin
from joint_qe.records import Estimate, Example
from joint_qe.scorer import Scorer
from joint_qe.store.folders import writing_model
from joint_qe.training.datasets.prepared import write_prepared
from joint_qe.training.datasets.tuning import held_out_rows, tuning_rows, with_own_spans
from joint_qe.training.exporting import check_not_inside


class Gain(NamedTuple):
    """Pearson on the held-out rows."""

    rows: int
    before: float
    after: float


def fine_tune(
    given: Sequence[Example],
    name: str,
    pretokenized: bool,
    start: Path,
    destination: Path,
    overrides: Sequence[str],
    logging_training: Callable[[], AbstractContextManager],
) -> Gain:
    """`name` is that of the rows' file."""
    with located(name):
        examples = tuning_rows(given, pretokenized)
        held_out = held_out_rows(examples)
    train = load_plugin("fairseq_train", "fine-tuning")
    check_not_inside(destination, start)
    if "quality" not in read_joint_manifest(start).heads:
        raise JointQeError(f"{start} does not score from 0 to 100; tune it with joint-qe train --config fine-tune")
    with writing_model(destination) as output, tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        before = _estimates(start, examples)
        examples = [with_own_spans(*pair) for pair in zip(examples, before, strict=True)]
        valid = [examples[row] for row in sorted(held_out)]
        data, run_folder = Path(scratch, "data"), Path(scratch, "run")
        write_prepared(data, {"train": [e for row, e in enumerate(examples) if row not in held_out], "valid": valid})
        # Through a link, since the config's parser would read a path's own brackets and dollar signs.
        with tempfile.TemporaryDirectory() as plain, logging_training():
            (link := Path(plain, "start")).symlink_to(start.resolve(), target_is_directory=True)
            train(data, "fine-tune-shipped", run_folder, [f"model.init_model={link}", *overrides])
        after = _estimates(run_folder / "model", valid)
        shutil.copytree(run_folder / "model", output, dirs_exist_ok=True)
    gold = np.array([example.labels.quality_100 for example in valid])
    runs = [before[row] for row in sorted(held_out)], after
    return Gain(len(valid), *(float(pearson(np.array([each.score for each in run]), gold)) for run in runs))


def _estimates(folder: Path, examples: Sequence[Example]) -> list[Estimate]:
    return Scorer.load(folder).score([example.segment for example in examples], progress=sys.stderr.isatty())
