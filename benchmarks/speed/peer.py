"""One side of benchmark_comet.py. It runs in COMET's environment too, so it imports neither tool until it is asked to.

After loading, it answers each line of stdin, a JSON object with `pairs` and `batch_size`, with the seconds that it took
to read those pairs from a file, score them, and write the results to another.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

Run = Callable[[Path, Path, int | None], object]


def write_comet(checkpoint: Path, encoder: str) -> None:
    """A model of CometKiwi's shape, whose estimator has random weights."""
    import pytorch_lightning
    import torch
    import yaml
    from comet.models import UnifiedMetric

    shape = {"class_identifier": "unified_metric", "pretrained_model": encoder, "input_segments": ["mt", "src"]}
    model = UnifiedMetric(**{name: value for name, value in shape.items() if name != "class_identifier"})
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    (checkpoint.parents[1] / "hparams.yaml").write_text(yaml.safe_dump(shape))
    saved = {"hyper_parameters": dict(model.hparams), "pytorch-lightning_version": pytorch_lightning.__version__}
    torch.save(saved | {"state_dict": model.state_dict()}, checkpoint)


def comet(checkpoint: str, precision: str) -> Run:
    import torch
    from comet import load_from_checkpoint

    model = load_from_checkpoint(checkpoint)
    if precision == "bf16":
        model.encoder.to(torch.bfloat16)

    def run(given: Path, output: Path, batch_size: int | None) -> None:
        rows = [json.loads(line) for line in given.read_text().splitlines()]
        with torch.autocast("cpu", enabled=precision == "bf16"):
            scores = model.predict(rows, batch_size=batch_size, gpus=0, progress_bar=False).scores
        output.write_text("".join(f"{score}\n" for score in scores))

    return run


def joint_qe(model: str, precision: str) -> Run:
    """It also runs the rules, and writes each word's probability and the error spans."""
    from joint_qe import Job, Scorer

    scorer = Scorer.load(model, precision=precision, device="cpu")  # the cache holds weights, and no scores
    return lambda given, output, batch_size: Job(given, scorer, batch_size=batch_size).write(output)


def main(tool: str, model: str, setting: str) -> None:
    if tool == "write-comet":
        return write_comet(Path(model), setting)
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # whatever the tools print is no answer
    run = {"COMET": comet, "joint-qe": joint_qe}[tool](model, setting)
    for request in map(json.loads, sys.stdin):
        with tempfile.TemporaryDirectory() as scratch:
            given = Path(scratch, "pairs.jsonl")
            given.write_text("".join(json.dumps({"src": src, "mt": mt}) + "\n" for src, mt in request["pairs"]))
            start = time.perf_counter()
            run(given, Path(scratch, "scored.jsonl"), request["batch_size"])
            print(time.perf_counter() - start, file=answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
