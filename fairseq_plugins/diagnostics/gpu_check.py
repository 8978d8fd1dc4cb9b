"""`joint-qe check-gpu`: does this device give the CPU's results, and what does each ZeRO config need?"""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from fairseq_plugins.deepspeed_config import read_config, sharding_of, shipped_configs
from fairseq_plugins.diagnostics.probe import UPDATES, measure
from fairseq_plugins.diagnostics.synthetic import LANG, SIZES, write_synthetic
from joint_qe.errors import JointQeError
from joint_qe.heads import HEADS
from joint_qe.model.encoder import Encoder
from joint_qe.model.evidence import EvidenceGatherer
from joint_qe.model.joint import JointModel
from joint_qe.model.saving import pack_files, save_model
from joint_qe.nmt.precision import resolve_precision
from joint_qe.options import EstimatorOptions, ViewOptions, split_names
from joint_qe.records import Estimate, Segment
from joint_qe.scorer import Scorer

BATCH_SIZE = 8

_TOLERANCES = {"fp32": 1e-3, "bf16": 0.1}


def check_gpu(device: str, size: str, processes: int, configs: str | None, overrides: Sequence[str]) -> Iterator[str]:
    """Yields the report's lines as they are known, and raises at the end if anything failed."""
    known = ["none", *shipped_configs()]
    chosen = split_names("--configs", configs, known) if configs else known
    failures = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        label = torch.cuda.get_device_name() if device == "cuda" else "CPU"
        yield f"{processes} x {label}, torch {torch.__version__}, {size} models with random weights"
        examples = write_synthetic(folder, SIZES[size], UPDATES * BATCH_SIZE * processes)

        for precision, difference in _differences(folder, device, [example.segment for example in examples[:4]]):
            agrees = difference <= _TOLERANCES[precision]
            failures += [] if agrees else [f"{precision} scoring"]
            verdict = "ok" if agrees else "FAILED"
            yield f"{precision} against the CPU in fp32: largest difference {difference:.1e}, {verdict}"

        yield f"{'DeepSpeed':<15}{'peak GB':>9}{'rows/s':>9}"
        settings = [f"dataset.batch_size={BATCH_SIZE}", *overrides]
        for config in chosen:
            sharded = [f"task.deepspeed={config}"] * (config != "none")
            try:
                result = measure(folder, processes, [*settings, *sharded], on_cpu=device == "cpu")
                if sharded and result.stage != sharding_of(read_config(config), processes).stage:
                    raise JointQeError(f"it trained at ZeRO stage {result.stage}; drop task.deepspeed from the command")
            except JointQeError as error:
                failures.append(config)
                yield f"{config:<15}FAILED: {error}"
            else:
                speed = BATCH_SIZE * processes / result.seconds_an_update
                yield f"{config:<15}{result.peak_bytes / 1e9:>9.2f}{speed:>9.1f}"
    if failures:
        raise JointQeError(f"these failed: {', '.join(failures)}")


def _differences(folder: Path, device: str, segments: list[Segment]) -> Iterator[tuple[str, float]]:
    # Free decoding is left out: on random weights, rounding alone sends it another way.
    views = ViewOptions(LANG, str(folder / "nmt"), features="tp,softmax_ent,sent_std,d_tp,d_var", passes=4)
    encoder = Encoder.from_pretrained(str(folder / "encoder"))
    model = JointModel(EvidenceGatherer.from_pretrained(views), encoder, EstimatorOptions(heads=",".join(HEADS)))
    save_model(pack_files(model), model.state_dict(), folder / "model")

    def results(device: str, precision: str) -> torch.Tensor:
        scorer = Scorer.load(folder / "model", device=device, precision=precision, cache=False)
        return torch.tensor([value for estimate in scorer.score(segments) for value in _values(estimate)])

    expected = results("cpu", "fp32")
    for precision in dict.fromkeys(["fp32", resolve_precision("auto", torch.device(device))]):
        yield precision, (results(device, precision) - expected).abs().max().item()
    torch.cuda.empty_cache()


def _values(estimate: Estimate) -> list[float | None]:
    tags = [item.p_bad for items in (estimate.mt_words, estimate.src_words, estimate.gaps) for item in items]
    return [estimate.score, *estimate.features.values(), *tags]
