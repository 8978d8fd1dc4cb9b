"""Every shipped config, on tiny models."""

from functools import cache

import pytest

from fairseq_plugins.building import new_joint_model
from fairseq_plugins.configuring import checked_settings
from fairseq_plugins.model import JointQeModelConfig
from joint_qe import Scorer, Segment
from joint_qe.model.collator import collate_labels
from joint_qe.model.losses import head_losses
from joint_qe.model.training import select_trainable
from joint_qe.options import LossOptions
from joint_qe.text.batching import Row
from joint_qe.training.datasets.prepared import read_split

import tiny
from commands import ROOT

CONFIGS = sorted(str(path.relative_to(ROOT / "configs").with_suffix("")) for path in ROOT.glob("configs/**/*.yaml"))
FINE_TUNING = ("fine-tune", "fine-tune-shipped")
NEEDED = dict.fromkeys(FINE_TUNING, "init_model") | dict.fromkeys(("paper", "thesis-da", "thesis-post-editing"), "nmt")


@cache
def settings_of(config):
    return checked_settings(config, [f"model.{NEEDED[config]}=any"] if config in NEEDED else [])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    rows = [row | {"tokens": ["x", "y"], "logprobs": [-row["hter"], -1]} for row in tiny.labelled_rows(8)]
    return tiny.prepare(tmp_path_factory.mktemp("logged"), {"train": rows, "valid": rows[:4]})


@pytest.fixture(scope="module")
def recipes_trained():
    return set()


def recipe(own):
    """A config without the values that only size its model. fairseq's trainer does the same for any of them."""
    sizes = ("model.features", "model.bottleneck_ratio", "model.pooling", "model.encoder", "model.passes")
    kinds = own.get("model.features") == "none", own.get("model.passes") == 0
    return kinds, repr(sorted(item for item in own.items() if item[0] not in sizes))


def train_one_step(own, data, folder):
    """The same model, loss and export as the trainer's, without the second that it takes to start."""
    examples = read_split(data, "train")
    keys = {key.removeprefix("model."): value for key, value in own.items() if key.startswith("model.")}
    model = new_joint_model(JointQeModelConfig(**keys), examples)
    select_trainable(model)
    batch = model.collator([Row.of(example.segment) for example in examples[:2]])
    targets = collate_labels([example.labels for example in examples[:2]], model.heads, batch)
    sum(head_losses(model, model.train()(batch), targets, LossOptions()).values()).backward()
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.requires_grad)
    tiny.save(model, folder)


@pytest.mark.parametrize("config", CONFIGS)
def test_every_shipped_config_trains_exports_and_scores(
    cli, data, xlmr, nmt, saved_model, tmp_path, recipes_trained, config
):
    own = settings_of(config)
    tiny_ones = {"model.nmt": nmt("t5", 1), "model.reverse_nmt": nmt("t5", 1), "model.init_model": saved_model}
    settings = {key: str(value) for key, value in tiny_ones.items() if own.get(key)}
    settings |= {"model.lang": "en-de", "task.precision": "fp32", "optimization.max_update": 3}
    settings |= {"dataset.batch_size": 3, "lr_scheduler.warmup_updates": 1}  # one epoch, and so one checkpoint
    settings |= {} if config in FINE_TUNING else {"model.encoder": str(xlmr)}
    settings |= {"model.encoder_layers": 1} if own.get("model.encoder_layers") else {}
    settings |= {"model.encoder_layers": 2, "model.apart_layers": 1} if own.get("model.apart_layers") else {}
    if "quality" in own.get("model.heads", ""):
        data = tiny.prepare(tmp_path, {"train": tiny.rated_rows(8), "valid": tiny.rated_rows(4)})
    if own.get("model.beam"):  # 30 beam searches a row would be slow
        settings["model.passes"] = 2
    if recipe(own) in recipes_trained:
        train_one_step(own | settings, data, tmp_path / "model")
    else:
        overrides = [f"{key}={value}" for key, value in settings.items()]
        status, _, error = cli("train", data, "--config", config, "-o", tmp_path, *overrides)
        assert status == 0, error
        recipes_trained.add(recipe(own))

    segment = Segment(*tiny.PAIRS[0], tokens=["x"], logprobs=[-1])
    (estimate,) = Scorer.load(tmp_path / "model", precision="fp32").score([segment])
    assert (estimate.da is not None) == ("da" in own.get("model.heads", "da"))
    marks_words = bool({"mt", "error"} & {*own.get("model.heads", "mt").split(",")})
    assert all(word.tag for word in estimate.mt_words + estimate.src_words) == marks_words
    if own.get("model.reverse_nmt") and "reverse.tp" in estimate.features:
        (stock,) = Scorer.untrained("en-de", reverse_nmt=nmt("t5", 1), passes=0, precision="fp32").score([segment])
        assert (estimate.features["reverse.tp"] != stock.score) == ("nmt-" in config)


@pytest.mark.parametrize("config", [each for each in CONFIGS if each.startswith("ablations/")])
def test_an_ablation_differs_from_the_bottleneck_in_a_few_keys(config):
    base, own = settings_of("ablations/bottleneck"), settings_of(config)
    changed = {key for key in own if own[key] != base.get(key, "unset")}
    assert bool(changed) == (config not in ("ablations/bottleneck", "ablations/without-d_lex_sim"))
    assert len(changed) <= 4
