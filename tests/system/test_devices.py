"""What can be checked of a GPU without one."""

import json
from pathlib import Path

import pytest
import torch
from omegaconf import OmegaConf

from fairseq_plugins.configuring import resolve_config
from fairseq_plugins.launch import share_batch

from commands import run


def test_a_second_device_gives_the_cpus_results_and_is_waited_for_by_the_batch(saved_model, toy_data, xlmr, nmt):
    done = run(Path(__file__).with_name("on_a_second_device.py"), saved_model, toy_data, xlmr, nmt("t5", 1))
    seen = json.loads(done.stdout.splitlines()[-1])
    assert seen["cudnn_was_allowed"] == [False]
    for name, outcome in seen["runs"].items():
        few_rows, many_rows = outcome["waits"]
        assert outcome["difference"] < 1e-3, name
        assert 0 < many_rows <= few_rows < 30, name


@pytest.fixture
def four_gpus(monkeypatch):
    """fairseq counts the GPUs as it is imported, for the default of its number of processes."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    structured = OmegaConf.structured

    def with_four(*args, **kwargs):
        cfg = structured(*args, **kwargs)
        if "distributed_training" in cfg:
            cfg.distributed_training.distributed_world_size = 4
        return cfg

    monkeypatch.setattr(OmegaConf, "structured", with_four)


@pytest.mark.usefixtures("four_gpus")
@pytest.mark.parametrize(
    ("overrides", "processes", "batch_size"),
    [
        ([], 4, 4),
        (["common.cpu=true"], 1, 16),
        (["distributed_training.distributed_world_size=3"], 3, 16),
        (["dataset.batch_size=8"], 4, 8),
    ],
)
def test_training_uses_the_devices_asked_for_and_keeps_the_configs_batch(tmp_path, overrides, processes, batch_size):
    cfg = resolve_config(Path(), "base", tmp_path, overrides)
    share_batch(cfg, overrides, tmp_path)
    assert (cfg.distributed_training.distributed_world_size, cfg.dataset.batch_size) == (processes, batch_size)


@pytest.mark.usefixtures("four_gpus")
def test_a_run_that_goes_on_keeps_its_own_batch(tmp_path):
    cfg = resolve_config(Path(), "base", tmp_path, [])
    OmegaConf.save(cfg, tmp_path / "config.yaml")
    (tmp_path / "checkpoints").mkdir()
    (tmp_path / "checkpoints/checkpoint_last.pt").touch()
    share_batch(cfg, [], tmp_path)
    assert cfg.dataset.batch_size == 16
