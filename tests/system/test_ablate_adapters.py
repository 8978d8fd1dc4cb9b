"""The script that makes the runs of experiments/results/one-epoch/."""

import json

import pytest
import torch

import ablate_adapters
from joint_qe.cli import main
from joint_qe.nmt.precision import has_int8

pytestmark = pytest.mark.skipif(not has_int8(torch.device("cpu")), reason="int8 needs an x86 CPU")


@pytest.fixture(scope="module")
def estimates(toy_data, xlmr, nmt, tmp_path_factory):
    def run(*configs):
        folder = tmp_path_factory.mktemp("runs")
        settings = [f"model.encoder={xlmr}", f"model.reverse_nmt={nmt('t5', 1)}", "task.precision=int8"]
        settings += ["model.encoder_lora_rank=2", "model.encoder_lora_layers=1", "model.top_layers=1"]
        settings += ["model.encoder_dropout=0", "optimization.max_update=8", "lr_scheduler.warmup_updates=2"]
        names = [f"ablations/{config}" for config in configs]
        assert main(["ablate", str(toy_data), "--configs", *names, "-o", str(folder), "--set", *settings]) == 0
        results = [json.loads((folder / f"data/{config}/seed-1/result.json").read_text()) for config in configs]
        return [own["estimates"] for each in results for own in each["scores"]["valid"]["trained"].values()]

    return run


@pytest.fixture(scope="module")
def without_features(estimates):
    (own,) = estimates("no-features")
    assert len(set(own)) > 20
    return own


def test_sharing_the_frozen_layers_changes_no_estimate(estimates, without_features):
    with ablate_adapters.sharing_frozen_layers() as known:
        (first,) = estimates("no-features")
        rows = len(known)
        (second,) = estimates("no-features")
    assert len(known) == rows > 100
    assert first == second == pytest.approx(without_features, abs=2e-4)


def test_late_fusion_before_its_refit_is_the_model_without_features(estimates, without_features):
    assert estimates("late-features") == [without_features]
