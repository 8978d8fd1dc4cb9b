"""The real DeepSpeed under the stock fairseq-train, on two CPU processes."""

import json
import signal
from itertools import chain, repeat
from pathlib import Path

import pytest
import torch

from joint_qe import Scorer
from joint_qe.training.exporting import export_checkpoint

import tiny
from commands import assert_same_weights, logged, run, training_flags, weights

pytestmark = pytest.mark.deepspeed

KILLED_TRAIN = Path(__file__).with_name("killed_train.py")


@pytest.fixture(scope="module")
def train(tmp_path_factory, xlmr, nmt):
    """Every update takes four batches of uneven size, however many processes share them.

    An epoch's last update has three, so one process pads. Some rows lack some labels.
    """
    folder = tmp_path_factory.mktemp("deepspeed")
    rows = tiny.labelled_rows(52)
    for index, row in enumerate(rows):
        del row[("da", "src_tags", "pe", "hter")[index % 4]]
    data = tiny.prepare(folder, {"train": rows, "valid": tiny.labelled_rows(11, 1)})

    def launch(name, *flags, processes=2, mode="full", kill_at=None, check=True):
        trains = ["--translation-weight", 0.5, "--nmt-lr", 1e-3] if mode != "frozen" else []
        done = run(
            KILLED_TRAIN if kill_at else "fairseq-train",
            *training_flags(data, xlmr, nmt("fairseq_bpe", 1), folder / name),
            *["--nmt-mode", mode, *trains, "--word-features", "--hidden-states", "--token-budget", 400],
            *["--max-tokens", 160, "--update-freq", 4 // processes, "--max-update", 6, "--log-interval", 1],
            # The log variance of two passes often nears log 0, where rounding is enough to switch a ReLU.
            *["--passes", 6],
            # Adam would blow rounding noise up to whole steps where the true gradient is 0, as in key biases.
            *["--head-dropout", 0, "--adam-eps", 1e-4, "--lr", 1e-3, "--encoder-lr", 5e-4, "--layer-decay", 0.9],
            *["--save-interval-updates", 4, "--keep-interval-updates", 1, "--distributed-backend", "gloo", *flags],
            processes=processes,
            env={"KILL_AT": kill_at or ""},
            check=check and not kill_at,
        )
        done.folder = folder / name
        return done

    return launch


@pytest.fixture(scope="module")
def plain(train):
    return train("plain", processes=1)


def test_the_reference_run_clips_and_has_uneven_batches(plain):
    epochs = logged(plain, "train")
    assert len(epochs) > 1
    assert all(epoch["clip"] > 0 for epoch in epochs)
    log = plain.stdout + plain.stderr
    steps = [json.loads(line[line.index("{") :]) for line in log.splitlines() if "train_inner" in line]
    assert len({step["bsz"] for step in steps}) > 1
    assert "expected memory on each device" in log
    assert "each update has up to 640 subwords: 4 batch(es) of 160 on each of 1 cpu process(es)" in log


@pytest.mark.parametrize("config", ["zero1", "zero2", "zero3", "zero2-offload"])
def test_each_stage_matches_one_plain_process(train, plain, config, tmp_path):
    done = train(config, "--deepspeed", config)
    assert_same_weights(done.folder, plain.folder, tolerance=1e-5)
    for name in ("loss", "pearson", "mt_mcc"):
        ours, expected = ([epoch[name] for epoch in logged(each, "valid")] for each in (done, plain))
        assert ours == pytest.approx(expected, abs=1e-3)
    assert len(list(done.folder.glob("deepspeed/*/"))) <= len(list(done.folder.glob("*.pt")))

    scores = []
    for each in (done, plain):
        export_checkpoint(each.folder / "checkpoint_best.pt", tmp_path / each.folder.name)
        scores.append([e.score for e in Scorer.load(tmp_path / each.folder.name, precision="fp32").score(tiny.PAIRS)])
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)


def test_two_plain_processes_resume_and_match_one(train, plain):
    train("ddp", "--ddp-backend", "legacy_ddp", "--max-update", 4)
    assert_same_weights(train("ddp", "--ddp-backend", "legacy_ddp").folder, plain.folder, tolerance=1e-5)


def test_a_run_killed_mid_epoch_and_during_saves_resumes_to_the_same_weights(train, plain):
    flags = ["--deepspeed", "zero3-offload", "--recompute-activations"]
    # An epoch is three updates, so the checkpoint of update 4 is in the middle of one.
    for moment in ("copy:4", "update:5", "shard:6"):
        assert train("killed", *flags, kill_at=moment).returncode == -signal.SIGKILL
    done = train("killed", *flags)
    assert "Loaded checkpoint" in done.stdout + done.stderr
    assert_same_weights(done.folder, plain.folder, tolerance=1e-5)

    refused = train("killed", processes=1, check=False)
    assert "ZeRO 3 on 2 process(es), and this run is without DeepSpeed" in refused.stderr


def test_in_bf16_a_frozen_model_stays_out_of_the_partition_and_unchanged(train, nmt):
    from joint_qe.nmt.backends.loading import load_backend

    done = train("frozen", "--deepspeed", "zero3", "--precision", "bf16", mode="frozen")
    losses = [epoch["loss"] for epoch in logged(done, "train")]
    assert losses[-1] < losses[0]
    saved = weights(done.folder)
    for name, weight in load_backend(str(nmt("fairseq_bpe", 1)), None).transformer.named_parameters():
        held = weight.bfloat16().float() if weight.dim() == 2 else weight
        assert torch.equal(saved[f"joint_qe.gatherer.forward_view.transformer.{name}"], held)


@pytest.mark.skipif(torch.ops.mkldnn._is_mkldnn_fp16_supported(), reason="this processor has fp16")
def test_fp16_on_a_processor_without_it_is_refused_with_the_fix(train):
    refused = train("fp16", "--deepspeed", "zero2", "--precision", "fp16", processes=1, check=False)
    assert "cannot train in fp16 on this device; use --precision auto" in refused.stderr


def test_lora_on_one_process_with_offload_matches_a_plain_run(train):
    offloaded = train("lora-offload", "--deepspeed", "zero1-offload", processes=1, mode="lora")
    assert_same_weights(offloaded.folder, train("lora", processes=1, mode="lora").folder, tolerance=1e-5)


def test_the_gpu_check_trains_with_the_config_and_notices_a_device_that_is_wrong(cli, monkeypatch):
    from fairseq_plugins.diagnostics import gpu_check
    from joint_qe.model.runners.plain import Runner

    measurements, measure = [], gpu_check.measure

    def measure_once(*args, **kwargs):
        measurements[:] = measurements or [measure(*args, **kwargs)]
        return measurements[0]

    monkeypatch.setattr(gpu_check, "measure", measure_once)
    command = ["check-gpu", "--device", "cpu", "--size", "tiny", "model.passes=2", "--configs"]
    status, out, _ = cli(*command, "zero3")
    (measured,) = measurements
    assert (status, measured.stage) == (0, 3)
    assert out.splitlines()[1] == "fp32 against the CPU in fp32: largest difference 0.0e+00, ok"
    assert out.split()[-3:] == [
        "zero3",
        f"{measured.peak_bytes / 1e9:.2f}",
        f"{8 / measured.seconds_an_update:.1f}",
    ]
    assert measured.peak_bytes > measured.state_bytes > 0

    # Now every scoring run but the first is a little off, and the run that was measured is not the one asked for.
    errors, call = chain([0.0], repeat(0.01)), Runner.__call__

    def off(*args):
        outputs = call(*args)
        return outputs | {"da": outputs["da"] + next(errors)}

    monkeypatch.setattr(Runner, "__call__", off)
    status, _, error = cli(*command, "zero2")
    assert (status, error.splitlines()[-1]) == (1, "joint-qe: error: these failed: fp32 scoring, zero2")
