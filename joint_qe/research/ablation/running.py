"""Carries out one run, or finds it done."""

import gc
import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from joint_qe.errors import JointQeError
from joint_qe.files.outputs import writing_file
from joint_qe.options import RuntimeOptions
from joint_qe.outputs.registry import write_estimates
from joint_qe.plugins import load_plugin
from joint_qe.research.ablation.plan import Run
from joint_qe.research.ablation.results import FORMAT_VERSION, RESULT, Result, outcomes, read_result
from joint_qe.scorer import Scorer
from joint_qe.store.checkpoints import read_checkpoint
from joint_qe.store.folders import MANIFEST
from joint_qe.training.datasets.prepared import list_splits, read_split
from joint_qe.training.refitting import apply_residual, cross_refitted, fit_residual
from joint_qe.training.saved_settings import DEFAULTS_KEYS, migrate_settings

_STARTED = "started.json"
# These change no figure, so a run goes on, and stays finished, under other values.
_FREE_KEYS = ("export.", "common.log_", "common.user_dir", "task.data", "task.cache_dir", "task.no_cache")


class Job:
    """Making one checks its config and its data, and that its folder holds no other run."""

    def __init__(self, run: Run, output: Path) -> None:
        self.run, self.folder = run, output / run.place
        self._splits = [split for split in list_splits(run.data) if split != "train"]
        self._settings = load_plugin("fairseq_settings", "training")(run.config, run.overrides)
        rows = hashlib.sha256()
        for split in ("train", *self._splits):
            rows.update((run.data / f"{split}.jsonl").read_bytes())
        # Those that are unset are saved too, which tells this run from one that is older than these keys.
        settings = dict.fromkeys(DEFAULTS_KEYS) | self._settings
        self._identity: Result = {
            "format_version": FORMAT_VERSION,
            "data": run.data_name,
            "variant": run.variant,
            "seed": run.seed,
            "rows_hash": rows.hexdigest()[:12],
            "settings": {key: value for key, value in settings.items() if not key.startswith(_FREE_KEYS)},
        }
        for name in (RESULT, _STARTED):
            if (self.folder / name).exists():
                self._check_same(read_result(self.folder / name))

    @property
    def is_done(self) -> bool:
        return (self.folder / RESULT).exists()

    def finish(self, keep_model: bool) -> Result:
        if not self.is_done:
            _write_json(self.folder / _STARTED, self._identity)
            if not (self.folder / "model" / MANIFEST).exists():
                overrides = [*self.run.overrides, f"common.seed={self.run.seed}", "export.refit=false"]
                load_plugin("fairseq_train", "training")(self.run.data, self.run.config, self.folder, overrides)
                gc.collect()  # the trainer's cycles hold its model and its optimizer
            _write_json(self.folder / RESULT, self._identity | self._measure())
        for name in ("checkpoints", *["model"] * (not keep_model)):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        (self.folder / _STARTED).unlink(missing_ok=True)
        return read_result(self.folder / RESULT)

    def _measure(self) -> Result:
        settings = self._settings
        scorer = Scorer.load(
            self.folder / "model",
            device="cpu" if settings.get("common.cpu") else None,
            precision=settings.get("task.precision", RuntimeOptions.precision),
            cache=not settings.get("task.no_cache") and (settings.get("task.cache_dir") or True),
            token_budget=settings.get("task.token_budget"),
        )
        examples = {split: read_split(self.run.data, split) for split in self._splits}
        estimates = {split: scorer.score([e.segment for e in rows], progress=True) for split, rows in examples.items()}
        residual = fit_residual(estimates["valid"], examples["valid"])
        scores = {}
        for split, own in estimates.items():
            with writing_file(self.folder / f"{split}.jsonl") as stream:
                write_estimates(stream, own, "jsonl")
            if split == "valid":
                refitted = cross_refitted(own, examples[split])
            else:
                refitted = apply_residual(residual, own, examples[split])
            scores[split] = {"trained": outcomes(own, examples[split]), "refitted": outcomes(refitted, examples[split])}
        last = read_checkpoint(self.folder / "checkpoints" / "checkpoint_last.pt")
        return {
            "config": self.run.config,
            "overrides": self.run.overrides,
            "signature": scorer.signature,
            "training_seconds": round(last["extra_state"]["previous_training_time"]),
            "scores": scores,
        }

    def _check_same(self, earlier: Result) -> None:
        was, now = ({"rows": run["rows_hash"], **run["settings"]} for run in (earlier, self._identity))
        was = migrate_settings(was, now)
        for key in was | now:
            if was.get(key) != now.get(key):
                change = "other rows" if key == "rows" else f"{key}={was.get(key)}, not {now.get(key)}"
                raise JointQeError(
                    f"{self.folder} holds a run with {change}; choose a new output, or remove that folder"
                )


def _write_json(path: Path, content: dict[str, Any]) -> None:
    with writing_file(path) as stream:
        stream.write(json.dumps(content) + "\n")
