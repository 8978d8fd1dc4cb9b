"""Runs that saved `model.late_features`, or no scoring defaults, go on. test_stored_data.py opens their models."""

import json
import shutil
from pathlib import Path

import pytest
from omegaconf import OmegaConf

from joint_qe.store.checkpoints import read_checkpoint
from joint_qe.training.saved_settings import migrate_settings

from commands import ROOT

LATE, FUSION = "model.late_features", "model.fusion"
VIEW = {"model.reverse_nmt": "t5"}


def read_json(path):
    return json.loads(Path(path).read_text())


@pytest.mark.parametrize(
    ("saved", "accepted"),
    [
        (VIEW | {LATE: True}, ["residual"]),
        (VIEW | {LATE: False}, [None, "bottleneck"]),
        (VIEW | {LATE: True, FUSION: "wide"}, ["wide"]),
        (VIEW | {LATE: True, "model.nmt_mode": "lora"}, [None, "bottleneck"]),
        (VIEW | {LATE: True, "model.features": "none"}, [None, "bottleneck"]),
        (VIEW | {LATE: True, "model.optional_views": True}, [None, "bottleneck"]),
        ({LATE: True, "model.init_model": "mine"}, [None, "residual"]),
    ],
)
def test_the_key_stands_for_the_fusion_that_it_gave(saved, accepted):
    migrated = {each: migrate_settings(saved, {FUSION: each}) for each in (None, "bottleneck", "wide", "residual")}
    assert [fusion for fusion, settings in migrated.items() if settings[FUSION] == fusion] == accepted
    assert not any(LATE in settings for settings in migrated.values())


def test_the_recorded_ro_en_run_is_one_of_todays_config():
    from fairseq_plugins.configuring import checked_settings

    saved = read_json(ROOT / "experiments/results/ro-en/ro-en/seed-1/result.json")["settings"]
    today = checked_settings("ro-en", [])
    migrated = migrate_settings(saved, today)
    assert (saved[LATE], migrated[FUSION]) == (True, "residual")
    assert migrated == {key: today[key] for key in migrated}


@pytest.mark.usefixtures("stored")
def test_a_run_with_the_key_goes_on_with_residual_fusion_and_with_no_other(cli):
    Path("run/checkpoints").mkdir(parents=True)
    saved = read_checkpoint(Path(shutil.copy("late.pt", "run/checkpoints/checkpoint_last.pt")))["cfg"]
    assert saved["model"]["late_features"] is True
    OmegaConf.save({group: saved[group] for group in ("model", "dataset")}, "run/config.yaml")
    model = ["model.encoder=xlmr", "model.head_dropout=0", "model.passes=3", "model.heads=da,hter,mt"]
    command = ["train", "data", "-o", "run", *model, "model.reverse_nmt=t5", "task.precision=fp32"]
    command += ["optimization.max_update=123", "optimization.lr=5e-3", "optimizer.encoder_lr=5e-3"]

    assert "holds a run with model.fusion=residual, not None" in cli(*command)[2]
    status, _, error = cli(*command, "model.fusion=residual")
    assert status == 0, error
    assert "checkpoint_last.pt (epoch 16 @ 122 updates)" in error
    assert read_json("run/model/joint_qe.json")["estimator_options"]["fusion"] == "residual"


@pytest.mark.usefixtures("stored")
def test_ablate_finds_a_run_with_the_key_done(cli):
    for path in Path("ablation").rglob("result.json"):
        result = read_json(path)
        path.write_text(json.dumps(result | {"settings": result["settings"] | {LATE: True}}))
    shutil.rmtree("xlmr")  # so a run that was not found done could not train
    command = read_json("ablation.expected.json")["command"]
    command.remove("ablations/no-features")
    assert "holds a run with model.fusion=residual, not None" in cli(*command)[2]
    command.insert(command.index("--set") + 1, "model.fusion=residual")
    assert cli(*command)[0] == 0
    command.insert(command.index("--set") + 1, "model.splits_long=true")
    assert "holds a run with model.splits_long=None, not True" in cli(*command)[2]


def test_only_a_run_from_before_the_scoring_defaults_takes_those_of_its_config():
    today = {"model.optional_views": True, "model.default_precision": "int8"}
    assert migrate_settings({"model.optional_views": True}, today)["model.default_precision"] == "int8"
    assert migrate_settings(today | {"model.default_precision": None}, today)["model.default_precision"] is None


@pytest.mark.usefixtures("stored")
def test_a_checkpoint_keeps_its_implied_defaults_where_the_config_states_none(cli):
    settings = [*read_json("stopped-5.settings.json"), "optimization.max_update=119", "model.accept_from=70"]
    settings += ["model.default_precision=null", "model.splits_long=null"]
    status, _, error = cli("train", "rated", "--config", "multilingual", "-o", "stopped-5", *settings)
    assert status == 0, error
    defaults = read_json("stopped-5/model/joint_qe.json")["defaults"]
    assert defaults == {"accept_from": 70, "precision": "int8", "splits_long": True}


def test_giving_the_key_is_refused_with_the_upgrade_step(cli, toy_data, tmp_path):
    (tmp_path / "mine.yaml").write_text("defaults: [base, _self_]\nmodel:\n  late_features: true\n")
    for given in (["--config", tmp_path / "mine.yaml"], [f"{LATE}=false"]):
        status, _, error = cli("train", toy_data, "-o", tmp_path / "run", *given)
        assert (status, "late_features is gone; give model.fusion=residual for true" in error) == (1, True)
    assert not (tmp_path / "run").exists()
