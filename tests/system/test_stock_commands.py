"""The five unmodified fairseq commands, on a tiny fairseq Transformer and a tiny XLM-R."""

import json
import shutil
from types import SimpleNamespace

import pytest
from scipy.stats import pearsonr
from sklearn.metrics import matthews_corrcoef

from joint_qe import Scorer
from joint_qe.training.datasets.prepared import read_split
from joint_qe.training.exporting import export_checkpoint

import tiny
from commands import PLUGIN, ROOT, assert_same_weights, logged, printed, run, training_flags, weights


@pytest.fixture(scope="module")
def trained(tmp_path_factory, toy_data):
    """An unbroken run and a resumed one, with dropout on. Their pretrained models are then deleted."""
    folder = tmp_path_factory.mktemp("stock")
    xlmr, engine = (tiny.make_xlmr(folder / "xlmr", dropout=0.1), tiny.make_nmt("fairseq_bpe", folder / "engine"))

    def train(name, updates):
        flags = training_flags(toy_data, xlmr, engine, folder / name)
        return run("fairseq-train", *flags, "--batch-size", 8, "--max-update", updates)

    log = train("unbroken", 70)
    train("resumed", 25)
    train("resumed", 70)
    shutil.rmtree(xlmr)
    shutil.rmtree(engine)
    checkpoint = folder / "unbroken" / "checkpoint_best.pt"
    export_checkpoint(checkpoint, folder / "exported")
    scorer = Scorer.load((folder / "exported").rename(folder / "moved"), precision="fp32", cache=False)
    return SimpleNamespace(folder=folder, log=log, checkpoint=checkpoint, scorer=scorer)


def test_the_loss_falls(trained):
    losses = [epoch["loss"] for epoch in logged(trained.log, "train")]
    assert losses[-1] < 0.6 * losses[0]


def test_a_resumed_run_equals_an_unbroken_one(trained):
    assert_same_weights(trained.folder / "resumed", trained.folder / "unbroken", tolerance=0)


def test_validation_gives_the_corpus_pearson_and_the_thresholds(trained, toy_data):
    examples = read_split(toy_data, "valid")
    estimates = trained.scorer.score(example.segment for example in examples)
    pearson = pearsonr([e.da for e in estimates], [e.labels.da for e in examples]).statistic
    mcc = matthews_corrcoef(
        [tag for example in examples for tag in example.labels.src_tags],
        [word.tag == "BAD" for estimate in estimates for word in estimate.src_words],
    )
    best = max(logged(trained.log, "valid"), key=lambda epoch: epoch["pearson"])
    assert (best["pearson"], best["src_mcc"]) == pytest.approx((pearson, mcc), abs=1e-4)
    assert pearson > 0.8

    flags = ["--path", trained.checkpoint, "--batch-size", 30, "--log-format", "json", "--valid-subset", "valid,train"]
    done, train = run("fairseq-validate", toy_data, *PLUGIN, *flags), read_split(toy_data, "train")
    on_train = pearsonr([e.da for e in trained.scorer.score(e.segment for e in train)], [e.labels.da for e in train])
    validated = [logged(done, split)[0]["pearson"] for split in ("valid", "train")]
    assert validated == pytest.approx([pearson, on_train.statistic], abs=1e-4)


@pytest.fixture(scope="module")
def late(tmp_path_factory, toy_data, xlmr, nmt):
    """Residual fusion, fitted by two processes, of which one runs out of validation rows first."""
    folder = tmp_path_factory.mktemp("late")
    flags = [*training_flags(toy_data, xlmr, nmt("t5", 1), folder), "--fusion", "residual", "--batch-size", 8]
    flags += ["--max-update", 5, "--ddp-backend", "legacy_ddp", "--distributed-backend", "gloo"]
    run("fairseq-train", *flags, processes=2)
    export_checkpoint(folder / "checkpoint_best.pt", folder / "moved")
    scorer = Scorer.load(folder / "moved", precision="fp32")
    return SimpleNamespace(folder=folder, checkpoint=folder / "checkpoint_best.pt", scorer=scorer)


def test_the_residual_that_two_processes_fit_is_the_refit_commands(late, toy_data, cli, tmp_path):
    assert cli("refit", toy_data, late.folder / "moved", "-o", tmp_path / "refitted", "--precision", "fp32")[0] == 0
    export_checkpoint(late.checkpoint, tmp_path / "bare", with_refit=False)
    ours, refitted, bare = (
        [estimate.score for estimate in Scorer.load(folder, precision="fp32").score(tiny.parallel(5))]
        for folder in (late.folder / "moved", tmp_path / "refitted", tmp_path / "bare")
    )
    assert ours == pytest.approx(refitted, abs=1e-3)
    assert ours != pytest.approx(bare, abs=1e-2)


@pytest.mark.parametrize("model", ["trained", "late"])
def test_generate_the_cli_and_the_api_agree(model, request, toy_data, tmp_path, cli):
    trained = request.getfixturevalue(model)
    expected = trained.scorer.score(example.segment for example in read_split(toy_data, "test"))
    flags = ["--path", trained.checkpoint, "--batch-size", 4, "--estimates-out", tmp_path / "rows.jsonl"]
    done = run("fairseq-generate", toy_data, *PLUGIN, *flags)

    assert printed(done, "S") == [[estimate.src] for estimate in expected]
    for (score, mt), (p_line,), estimate in zip(printed(done, "H"), printed(done, "P"), expected, strict=True):
        assert (float(score), mt) == (pytest.approx(estimate.score, abs=1e-4), estimate.mt)
        p_bad = [float(value) for value in p_line.split()]
        assert p_bad[::2] == pytest.approx([gap.p_bad for gap in estimate.gaps], abs=2e-4)
        assert p_bad[1::2] == pytest.approx([word.p_bad for word in estimate.mt_words], abs=2e-4)

    model = ["--model", trained.folder / "moved", "--precision", "fp32"]
    _, from_cli, _ = cli("score", "-i", toy_data / "test.jsonl", *model, "--format", "jsonl")
    for text in (from_cli, (tmp_path / "rows.jsonl").read_text()):
        rows = [json.loads(line) for line in text.splitlines()]
        assert [row["score"] for row in rows] == pytest.approx([e.score for e in expected], abs=1e-4)
        assert [[w["tag"] for w in row["mt_words"]] for row in rows] == [[w.tag for w in e.mt_words] for e in expected]


def test_interactive_reads_tab_separated_and_json_lines(trained, toy_data):
    pairs = [*tiny.PAIRS[:2], ("the cat", "")]
    lines = ["\t".join(pair) for pair in pairs[:2]] + [json.dumps({"src": "the cat", "mt": ""})]
    flags = ["--path", trained.checkpoint, "--buffer-size", 2, "--batch-size", 2]
    done = run("fairseq-interactive", toy_data, *PLUGIN, *flags, input="\n".join(lines), cold=True)
    expected = [estimate.score for estimate in trained.scorer.score(pairs)]
    assert [float(score) for score, _ in printed(done, "H")] == pytest.approx(expected, abs=1e-4)


def test_hydra_train_takes_a_shipped_config_and_stops_early(toy_data, xlmr, nmt, tmp_path):
    done = run(
        "fairseq-hydra-train", "--config-dir", ROOT / "configs", "--config-name", "ro-en", f"task.data={toy_data}",
        f"common.user_dir={ROOT / 'fairseq_plugins'}", f"+model.encoder={xlmr}", f"model.reverse_nmt={nmt('t5')}",
        "model.lang=en-de", "optimization.lr=[1e-30]", "+optimizer.encoder_lr=0", "checkpoint.patience=2",
        "optimization.max_epoch=9", "common.log_format=json", cwd=tmp_path,
    )  # fmt: skip
    assert len(logged(done, "valid")) == 3
    assert logged(done, "train")[0]["bsz"] == 15  # the base config's batches of 16, over 150 rows
    assert any(name.startswith("joint_qe.gatherer.reverse_view") for name in weights(tmp_path / "checkpoints"))
