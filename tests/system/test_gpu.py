"""A real GPU against the CPU. Without one, these are skipped, and test_devices.py checks what it can."""

import subprocess
import sys

import pytest
import torch

from fairseq_plugins.diagnostics.gpu_check import _values
from joint_qe import Scorer

import tiny
from commands import assert_same_weights

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="torch sees no GPU")]


def values(scorer, **options):
    found = [value for estimate in scorer.score(tiny.PAIRS, **options) for value in _values(estimate)]
    return [value for value in found if value is not None]  # an untrained scorer has no verdict on some items


@pytest.mark.parametrize("family", [*tiny.FAMILIES, *tiny.DECODER_ONLY_FAMILIES])
def test_each_kind_of_nmt_model_gives_the_cpus_features_with_the_same_dropout_masks(nmt, family):
    features = "tp,softmax_ent,d_tp,d_var" if family in tiny.DECODER_ONLY_FAMILIES else "all"
    options = {"nmt": nmt(family), "features": features, "passes": 3, "precision": "fp32", "cache": False}
    on_gpu, on_cpu = (values(Scorer.untrained("en-de", device=device, **options)) for device in ("cuda", "cpu"))
    assert on_gpu == pytest.approx(on_cpu, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("bf16", 0.1), ("fp16", 0.1)])
def test_a_trained_model_gives_the_cpus_results_in_any_batch(saved_model, precision, tolerance):
    expected = values(Scorer.load(saved_model, device="cpu", precision="fp32", cache=False))
    scorer = Scorer.load(saved_model, device="cuda", precision=precision, cache=False)
    for batch_size in (1, 16):
        assert values(scorer, batch_size=batch_size) == pytest.approx(expected, rel=tolerance, abs=tolerance)


@pytest.mark.usefixtures("shipped")
def test_a_shipped_model_takes_the_gpu_and_bf16_unasked():
    scorer, on_cpu = Scorer.load("base"), Scorer.load("base", device="cpu", precision="fp32")
    assert "precision:bf16" in scorer.signature
    scores, expected = ([estimate.score for estimate in each.score(tiny.PAIRS)] for each in (scorer, on_cpu))
    assert scores == pytest.approx(expected, abs=2)


@pytest.fixture(scope="module")
def train(tmp_path_factory, toy_data, xlmr, nmt):
    """Each run has a process of its own, as DeepSpeed needs. Nothing in it is random but the order of the rows."""
    folder = tmp_path_factory.mktemp("gpu")
    settings = f"model.encoder={xlmr} model.nmt={nmt('t5', 1)} model.passes=0 model.features=tp,softmax_ent"
    settings += " model.nmt_mode=full model.head_dropout=0 task.precision=fp32 optimizer.adam_eps=1e-4"
    settings += " optimization.max_update=6 lr_scheduler.warmup_updates=2 optimization.lr=1e-3"
    # At their default rates, these weights would move by less than the tests' tolerance.
    settings += " optimizer.encoder_lr=1e-3 optimizer.nmt_lr=1e-3"

    def launch(name, *overrides):
        command = ["-m", "joint_qe", "train", toy_data, "--config", "base", "-o", folder / name, *settings.split()]
        done = subprocess.run([sys.executable, *command, *overrides], capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr[-6000:]
        return folder / name

    return launch


@pytest.fixture(scope="module")
def on_the_cpu(train):
    return train("cpu", "common.cpu=true")


@pytest.mark.parametrize("config", ["null", "zero1", "zero2-offload", "zero3", "zero3-offload"])
def test_training_gives_the_cpus_weights_with_or_without_deepspeed(train, on_the_cpu, config):
    run = train(config, f"task.deepspeed={config}")
    assert_same_weights(run / "checkpoints", on_the_cpu / "checkpoints", tolerance=1e-3)


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
@pytest.mark.parametrize("config", ["null", "zero2"])
def test_training_in_half_precision_gives_a_model_that_scores_like_the_cpus(train, on_the_cpu, precision, config):
    run = train(f"{config}-{precision}", f"task.deepspeed={config}", f"task.precision={precision}")
    scorers = (Scorer.load(each / "model", device="cpu", precision="fp32") for each in (run, on_the_cpu))
    scores, expected = ([estimate.score for estimate in scorer.score(tiny.PAIRS)] for scorer in scorers)
    assert scores == pytest.approx(expected, abs=0.1)
