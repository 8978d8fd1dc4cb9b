"""`joint-qe train`, in this process."""

import json
import random

import pytest
import torch
from scipy.stats import pearsonr

from joint_qe import Scorer
from joint_qe.nmt.backends import encoder_decoder
from joint_qe.store.checkpoints import read_checkpoint
from joint_qe.training.datasets.prepared import read_split

import tiny
from commands import assert_same_weights


@pytest.fixture
def train(cli, xlmr, tmp_path):
    def launch(data, *overrides, config="base", name="run"):
        quick = ["optimization.max_update=4", "lr_scheduler.warmup_updates=2", "optimization.lr=3e-3"]
        settings = [f"model.encoder={xlmr}", "model.passes=2", "task.precision=fp32", *quick, *overrides]
        status, _, error = cli("train", data, "--config", config, "-o", tmp_path / name, *settings)
        return error if status else tmp_path / name

    return launch


@pytest.fixture
def traced(monkeypatch):
    """Every pair that an NMT model traces."""
    seen, trace_pairs = [], encoder_decoder.trace_pairs
    monkeypatch.setattr(
        encoder_decoder, "trace_pairs", lambda b, pairs, *rest: seen.extend(pairs) or trace_pairs(b, pairs, *rest)
    )
    return seen


def test_a_label_that_only_a_feature_predicts_is_learnt_only_with_the_features(train, cli, nmt, tmp_path):
    rng = random.Random(0)
    pairs = [(src, " ".join(rng.choices([*tiny.LEXICON.values()], k=3))) for src, _ in tiny.parallel(400, seed=3)]
    engine = nmt("fairseq_bpe")
    scorer = Scorer.untrained("en-de", nmt=engine, features="d_var", passes=2, precision="fp32")
    variances = torch.tensor([estimate.features["forward.d_var"] for estimate in scorer.score(pairs)])
    rows = [{"src": src, "mt": mt, "da": da} for (src, mt), da in zip(pairs, variances.sqrt().tolist(), strict=True)]
    data = tiny.prepare(tmp_path, {"train": rows[:200], "valid": rows[200:250], "test": rows[250:]})

    pearson = {}
    for features in ("tp,d_tp,d_var", "none"):
        run = train(
            data, f"model.nmt={engine}", f"model.features={features}", "optimization.max_update=100", name=features
        )
        _, out, _ = cli("evaluate", data / "test.jsonl", "--model", run / "model", "--format", "json")
        pearson[features] = json.loads(out)["da"]["pearson"]
    assert pearson["tp,d_tp,d_var"] > 0.9
    assert (pearson["none"] or 0) < 0.4  # None if it gave up and predicts a constant


def test_each_row_is_traced_once_over_three_epochs_and_the_scaler_is_the_training_sets(
    train, toy_data, nmt, tmp_path, traced
):
    run = train(
        toy_data,
        f"model.nmt={nmt('t5')}",
        "model.features=d_tp",
        f"task.cache_dir={tmp_path}",
        "optimization.max_update=30",
    )
    assert len(traced) == len(set(traced)) > 150

    estimates = Scorer.load(run / "model", precision="fp32").score(e.segment for e in read_split(toy_data, "train"))
    values = torch.tensor([estimate.features["forward.d_tp"] for estimate in estimates])
    saved = read_checkpoint(run / "checkpoints" / "checkpoint_last.pt")["model"]
    scaler = [saved[f"joint_qe.statistics.inputs.features.{name}"].item() for name in ("mean", "variance")]
    assert scaler == pytest.approx([values.mean().item(), values.var(correction=0).item()], rel=1e-3)


def test_the_scaler_follows_a_training_nmt_model(train, toy_data, nmt):
    # One batch is the whole training set, and the last update's rate is 0, so the last batch's mean is the model's.
    settings = [f"model.nmt={nmt('t5')}", "model.nmt_mode=full", "model.features=tp", "optimizer.nmt_lr=5e-2"]
    settings += ["dataset.batch_size=150", "optimization.max_update=8", "lr_scheduler.total_num_update=7"]
    run = train(
        toy_data, *settings, "criterion.translation_weight=5", "task.scaler_drift=1", "dataset.disable_validation=true"
    )
    segments = [example.segment for example in read_split(toy_data, "train")]
    scorers = (Scorer.untrained("en-de", nmt=nmt("t5"), features="tp"), Scorer.load(run / "model", precision="fp32"))
    before, after = (sum(e.features["forward.tp"] for e in s.score(segments)) / len(segments) for s in scorers)
    saved = read_checkpoint(run / "checkpoints" / "checkpoint_last.pt")["model"]
    assert after > before + 0.3
    assert saved["joint_qe.statistics.inputs.features.mean"].item() == pytest.approx(after, abs=1e-4)


def test_fine_tuning_starts_from_the_saved_weights_and_keeps_only_labelled_heads(train, toy_data, nmt, tmp_path):
    first = train(toy_data, f"model.nmt={nmt('t5')}", "model.features=tp", name="first") / "model"
    rows = [{"src": row["src"], "mt": row["mt"], "mt_tags": row["mt_tags"]} for row in tiny.labelled_rows(20, 5)]
    data = tiny.prepare(tmp_path, {"train": rows, "valid": rows})

    def p_bad(folder):
        (estimate,) = Scorer.load(folder, precision="fp32").score(tiny.PAIRS[:1])
        return estimate.da, [word.p_bad for word in estimate.mt_words]

    still = ["optimization.lr=1e-12", "optimizer.encoder_lr=0"]
    start = [data, f"model.init_model={first}"]
    assert p_bad(train(*start, *still, config="fine-tune") / "model") == (None, pytest.approx(p_bad(first)[1]))
    assert p_bad(train(*start, config="fine-tune", name="moved") / "model")[1] != pytest.approx(p_bad(first)[1])
    assert "has its own pooling, cls,mt; drop" in train(*start, "model.pooling=mt", config="fine-tune", name="other")
    assert "model.init_model" in train(data, config="fine-tune", name="none")


def test_the_rate_decays_over_as_many_updates_as_the_epochs_take(train, toy_data):
    run = train(toy_data, "optimization.max_update=0", "optimization.update_freq=3")
    state = read_checkpoint(run / "checkpoints" / "checkpoint_last.pt")
    # 150 rows are 10 batches, and so 4 updates an epoch.
    assert state["optimizer_history"][-1]["num_updates"] == state["cfg"]["lr_scheduler"]["total_num_update"] == 8


def test_with_no_epochs_the_rate_decays_over_the_updates(train, toy_data):
    run = train(toy_data, "optimization.max_epoch=0", "lr_scheduler.total_num_update=0")
    assert read_checkpoint(run / "checkpoints" / "checkpoint_last.pt")["cfg"]["lr_scheduler"]["total_num_update"] == 4


def test_collating_in_a_worker_trains_the_same_weights(train, toy_data, nmt):
    settings = [f"model.nmt={nmt('fairseq_bpe', 1)}", "model.features=tp", "model.word_features=true"]
    runs = [train(toy_data, *settings, f"dataset.num_workers={count}", name=str(count)) for count in (0, 1)]
    assert_same_weights(*(run / "checkpoints" for run in runs), tolerance=0)


def test_a_run_goes_on_after_more_validation_rows_are_added(train, tmp_path):
    for updates, valid in ((2, 5), (3, 9)):
        data = tiny.prepare(tmp_path, {"train": tiny.labelled_rows(8), "valid": tiny.labelled_rows(valid, 1)})
        run = train(data, f"optimization.max_update={updates}")
    assert read_checkpoint(run / "checkpoints/checkpoint_last.pt")["optimizer_history"][-1]["num_updates"] == 3


def test_only_labelled_heads_are_built(train, tmp_path):
    rows = [{name: row[name] for name in ("src", "mt", "hter")} for row in tiny.labelled_rows(20)]
    run = train(tiny.prepare(tmp_path, {"train": rows, "valid": rows}), "task.precision=fp16")
    (estimate,) = Scorer.load(run / "model").score(tiny.PAIRS[:1])
    assert (estimate.score, estimate.da, estimate.mt_words[0].tag) == (1 - estimate.hter, None, None)


def test_pooled_thresholds_trade_the_gaps_own_mcc_for_that_of_words_and_gaps_together(train, cli, tmp_path):
    rng, rows = random.Random(0), tiny.labelled_rows(140)
    for row in rows:  # the gap head can then find every BAD gap, but mostly by marking OK ones
        row["gap_tags"] = [tag and rng.random() < 0.25 for tag in row["gap_tags"]]
    data, metrics = tiny.prepare(tmp_path, {"train": rows[:100], "valid": rows[100:]}), []
    for pooled in ("false", "true"):
        run = train(data, f"task.pooled_thresholds={pooled}", "optimization.max_update=40", name=pooled)
        _, out, _ = cli("evaluate", data / "valid.jsonl", "--model", run / "model", "--format", "json")
        metrics.append({name: own.get("mcc") for name, own in json.loads(out).items()})
    apart, together = metrics
    assert together["target"] > apart["target"]
    assert together["gaps"] < apart["gaps"]
    assert together["src_words"] == apart["src_words"]


def test_fp16_gives_adam_the_gradients_that_fp32_does(train, toy_data):
    sizes = []
    for precision in ("fp32", "fp16"):
        run = train(toy_data, f"task.precision={precision}", "optimization.max_update=1", name=precision)
        state = read_checkpoint(run / "checkpoints" / "checkpoint_last.pt")["last_optimizer_state"]["state"]
        sizes.append(sum(each["exp_avg"].abs().sum().item() for each in state.values()))
    assert sizes[1] == pytest.approx(sizes[0], rel=0.05)


def test_a_collapsed_model_gets_a_warning_and_no_nan(train, tmp_path, monkeypatch):
    from fairseq_plugins import fitting

    warnings = []
    monkeypatch.setattr(fitting.logger, "warning", lambda message, head: warnings.append(message % head))
    rows = [{"src": "the cat", "mt": "die Katze", "da": index} for index in range(8)]
    run = train(tiny.prepare(tmp_path, {"train": rows, "valid": rows}))
    assert "da_pearson is logged as 0" in warnings[0]
    assert read_checkpoint(run / "checkpoints" / "checkpoint_last.pt")["extra_state"]["best"] == 0


def test_a_refit_with_too_few_rows_is_left_out_with_a_warning(train, tmp_path, monkeypatch):
    from fairseq_plugins import launch

    warnings = []
    monkeypatch.setattr(launch.logger, "warning", lambda message, *values: warnings.append(message % values))
    data = tiny.prepare(tmp_path, {"train": tiny.labelled_rows(4), "valid": tiny.labelled_rows(19)})
    run = train(data, "export.refit=true", "optimization.max_update=1")
    assert "has no refit, which needs 20 valid rows" in warnings[0]
    assert "|refit:" not in Scorer.load(run / "model").signature


def test_late_features_reach_the_score_through_the_refit_alone(train, cli, nmt, tmp_path, monkeypatch, traced):
    rng = random.Random(0)
    pairs = [(src, " ".join(rng.choices([*tiny.LEXICON.values()], k=3))) for src, _ in tiny.parallel(140, seed=3)]
    engine = nmt("fairseq_bpe")
    gold = [each.score for each in Scorer.untrained("en-de", nmt=engine, passes=0, precision="fp32").score(pairs)]
    rows = [{"src": src, "mt": mt, "da": da} for (src, mt), da in zip(pairs, gold, strict=True)]
    data = tiny.prepare(tmp_path, {"train": rows[:20], "valid": rows[20:100]})

    traced.clear()
    late = [f"model.nmt={engine}", "model.features=tp,d_tp", "model.fusion=residual", f"task.cache_dir={tmp_path}"]
    run = train(data, *late)
    assert len(traced) == 80  # the valid rows, and no training row

    def scores(folder, seed=1):
        return [each.score for each in Scorer.load(folder, seed=seed, precision="fp32").score(pairs[100:])]

    warnings = []
    monkeypatch.setattr("joint_qe.kinds.logger.warning", lambda message, folder: warnings.append(message % folder))
    assert pearsonr(scores(run / "model"), gold[100:]).statistic > 0.95
    assert not warnings
    assert cli("export", run / "checkpoints/checkpoint_best.pt", "-o", tmp_path / "exported")[0] == 0
    assert scores(tmp_path / "exported") == scores(run / "model")
    # The residual that validation fitted is the one that the refit command makes.
    assert cli("refit", data, run / "model", "-o", tmp_path / "refitted", "--precision", "fp32")[0] == 0
    assert scores(tmp_path / "refitted") == pytest.approx(scores(run / "model"), abs=1e-4)
    bare = train(data, *late, "export.refit=false") / "model"
    assert scores(bare, seed=2) == scores(bare)
    assert warnings[0].startswith(f"{bare} has no refit")
    run = train(data, *late)
    assert scores(run / "model", seed=2) != scores(run / "model")

    start = f"checkpoint.finetune_from_model={run}/checkpoints/checkpoint_best.pt"
    unvalidated = train(data, *late, start, "dataset.disable_validation=true", name="unvalidated")
    refits = {Scorer.load(folder / "model").signature.split("|refit:")[1] for folder in (run, unvalidated)}
    assert len(refits) == 2

    tuned = train(data, f"model.init_model={run / 'model'}", "model.encoder=FacebookAI/xlm-roberta-base", name="tuned")
    assert pearsonr(scores(tuned / "model"), gold[100:]).statistic > 0.95


@pytest.mark.parametrize("setting", ["model.nmt_mode=lora", "model.features=none"])
def test_late_features_need_a_frozen_model_and_features(train, toy_data, nmt, setting):
    settings = [f"model.nmt={nmt('t5')}", "model.features=tp", "model.fusion=residual", setting]
    assert "residual fusion needs features, and frozen NMT models" in train(toy_data, *settings)


def test_running_out_of_memory_names_the_levers(train, toy_data, monkeypatch):
    from joint_qe.model.estimator import Estimator

    monkeypatch.setattr(Estimator, "forward", lambda self, *args: torch.empty(1 << 60, dtype=torch.uint8))
    assert "out of memory; try --precision bf16 (task.precision), then --recompute-activations" in train(toy_data)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.pases=3", "unknown config key model.pases; did you mean model.passes?"),
        ("passes=3", "did you mean model.passes?"),
        ("model.passes=many", "model.passes: Value 'many'"),
        ("model.passes", "not an override"),
        ("model.nmt_mode=thawed", "choose from frozen, lora, full"),
        ("model.nmt_mode=lora", "need an NMT model"),
        ("model.encoder=./nowhere", "./nowhere: there is no such file"),
        ("model.logged=true", "has no logged probabilities"),
        ("criterion.translation_weight=1", "needs an NMT model that trains"),
        ("export.refit=3", "give true or false"),
        ("model.fusion=early", "choose from bottleneck, wide, residual"),
        ("model.encoder_lora_layers=1", "set encoder_lora_rank too"),
        ("common.fp16=true", "use --precision"),
        ("task.deepspeed=zero4", "one of zero1, "),
    ],
)
def test_bad_settings_get_one_line_with_the_fix(train, toy_data, override, message):
    assert message in train(toy_data, override).splitlines()[-1]


def test_a_users_config_builds_on_a_shipped_one_and_unknown_keys_are_refused(train, toy_data, tmp_path):
    (tmp_path / "mine.yaml").write_text("defaults: [base, _self_]\nmodel:\n  pooling: mt\n")
    assert "pooling: mt" in (train(toy_data, config=tmp_path / "mine.yaml") / "config.yaml").read_text()
    assert "model.pooling=mt, not cls,mt" in train(toy_data)
    (tmp_path / "mine.yaml").write_text("defaults: [base, _self_]\nmodel:\n  poling: mt\n")
    assert "unknown config key model.poling" in train(toy_data, config=tmp_path / "mine.yaml")


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"gradient_clipping": 5}, "gradient_clipping is 5, and by --clip-norm it is 1.0"),
        ({"gradient_accumulation_steps": 4}, "by --update-freq it is 1"),
        ({"train_micro_batch_size_per_gpu": 3}, "by --batch-size it is 16"),
        ({"bf16": {"enabled": True}}, "bf16.enabled is true, and by --precision it is false"),
        ({"optimizer": {"type": "Adam"}}, "optimizer section contradicts --optimizer"),
        ({"zero_optimization": {}}, "zero_optimization.stage"),
    ],
)
def test_a_deepspeed_config_that_contradicts_the_flags_is_refused(train, toy_data, tmp_path, setting, message):
    (tmp_path / "ds.json").write_text(
        json.dumps({"zero_optimization": {"stage": 2}, "train_batch_size": "auto", **setting})
    )
    assert message in train(toy_data, f"task.deepspeed={tmp_path / 'ds.json'}").splitlines()[-1]


@pytest.mark.parametrize("mixed", [False, True])
def test_training_batches_hold_rows_of_one_length_unless_lengths_are_mixed(train, toy_data, monkeypatch, mixed):
    from fairseq_plugins.dataset import ExampleDataset

    spreads, collate = [], ExampleDataset.collater

    def watched(self, samples):
        spreads.append(self.sizes[samples].std() / self.sizes.std())
        return collate(self, samples)

    monkeypatch.setattr(ExampleDataset, "collater", watched)
    train(toy_data, f"task.mix_lengths={mixed}", "dataset.disable_validation=true")
    assert (sum(spreads) / len(spreads) > 0.6) == mixed
