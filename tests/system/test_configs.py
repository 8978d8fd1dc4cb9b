"""Every shipped config, on tiny models."""

from functools import cache

import pytest

from fairseq_plugins.configuring import checked_settings
from joint_qe import Scorer, Segment

import tiny
from commands import ROOT

CONFIGS = sorted(str(path.relative_to(ROOT / "configs").with_suffix("")) for path in ROOT.glob("configs/**/*.yaml"))
NEEDED = {"fine-tune": "init_model", "paper": "nmt", "thesis-da": "nmt", "thesis-post-editing": "nmt"}


@cache
def settings_of(config):
    return checked_settings(config, [f"model.{NEEDED[config]}=any"] if config in NEEDED else [])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    rows = [row | {"tokens": ["x", "y"], "logprobs": [-row["hter"], -1]} for row in tiny.labelled_rows(8)]
    return tiny.prepare(tmp_path_factory.mktemp("logged"), {"train": rows, "valid": rows[:4]})


@pytest.mark.parametrize("config", CONFIGS)
def test_every_shipped_config_trains_exports_and_scores(cli, data, xlmr, nmt, saved_model, tmp_path, config):
    own = settings_of(config)
    tiny_ones = {"model.nmt": nmt("t5", 1), "model.reverse_nmt": nmt("t5", 1), "model.init_model": saved_model}
    settings = {key: value for key, value in tiny_ones.items() if own.get(key)}
    settings |= {"model.lang": "en-de", "task.precision": "fp32", "optimization.max_update": 3}
    settings |= {"dataset.batch_size": 3, "lr_scheduler.warmup_updates": 1}  # one epoch, and so one checkpoint
    settings |= {} if config == "fine-tune" else {"model.encoder": xlmr}
    if own.get("model.beam"):  # 30 beam searches a row would be slow
        settings["model.passes"] = 2
    status, _, error = cli(
        "train", data, "--config", config, "-o", tmp_path, *(f"{k}={v}" for k, v in settings.items())
    )
    assert status == 0, error

    segment = Segment(*tiny.PAIRS[0], tokens=["x"], logprobs=[-1])
    (estimate,) = Scorer.load(tmp_path / "model", precision="fp32").score([segment])
    assert (estimate.da is not None) == ("da" in own.get("model.heads", "da"))
    assert all(word.tag for word in estimate.mt_words + estimate.src_words) == ("mt" in own.get("model.heads", "mt"))
    if own.get("model.reverse_nmt") and "reverse.tp" in estimate.features:
        (stock,) = Scorer.untrained("en-de", reverse_nmt=nmt("t5", 1), passes=0, precision="fp32").score([segment])
        assert (estimate.features["reverse.tp"] != stock.score) == ("nmt-" in config)


@pytest.mark.parametrize("config", [each for each in CONFIGS if each.startswith("ablations/")])
def test_an_ablation_differs_from_the_bottleneck_in_a_few_keys(config):
    base, own = settings_of("ablations/bottleneck"), settings_of(config)
    changed = {key for key in own if own[key] != base.get(key, "unset")}
    assert bool(changed) == (config not in ("ablations/bottleneck", "ablations/without-d_lex_sim"))
    assert len(changed) <= 4
