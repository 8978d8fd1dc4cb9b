"""Shipped models, their views and their tuning, on a tiny model that was trained as the real ones are."""

import csv
import gc
import hashlib
import json
import re
import shutil
import statistics

import pytest
import safetensors.torch

from joint_qe import ErrorSpan, Estimate, JointQeError, Scorer, Segment
from joint_qe.model.joint import JointModel
from joint_qe.store.shipped import SHIPPED, default_model, find_model

import tiny

ROWS = tiny.rated_rows(60, 5)
PAIRS = [(row["src"], row["mt"]) for row in ROWS]
GOOD, BAD = ("the cat sleeps", "die Katze schläft"), ("the cat sleeps", "die nicht nicht")


@pytest.fixture
def job(tmp_path, monkeypatch, shipped):
    monkeypatch.chdir(tmp_path)
    for name, side in (("src", 0), ("mt", 1)):
        (tmp_path / name).write_text("".join(pair[side] + "\n" for pair in PAIRS))
    tiny.write_jsonl(tmp_path / "rows.jsonl", ROWS)
    return tmp_path


def scores(cli, *flags):
    status, output, error = cli("score", *flags, "--precision", "fp32")
    assert status == 0, error
    return [float(line) for line in output.splitlines()]


def test_names_resolve_to_the_newest_version_and_a_folder_wins(tmp_path, monkeypatch):
    for name, rank in {"base-v2": 1, "base-v10": 1, "large-v1": 2, "here/base": 0}.items():
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "joint_qe.json").write_text(json.dumps({"accuracy_rank": rank}))
    monkeypatch.setattr("joint_qe.store.shipped.SHIPPED", tmp_path)
    assert [find_model(name).name for name in ("base", "base-v2", "large")] == ["base-v10", "base-v2", "large-v1"]
    assert default_model().name == "large-v1"
    with pytest.raises(JointQeError, match=r"no model large-v2; .* base, large, base-v2"):
        find_model("large-v2")
    monkeypatch.chdir(tmp_path / "here")
    assert find_model("base").resolve() == tmp_path / "here/base"


def test_a_versioned_name_keeps_its_weights():
    found = {
        path.parent.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in SHIPPED.glob("*/*.safetensors")
    }
    assert found == {
        "base-v1": "7156e5f400d6ae96714d6b9f96594f9cfedb96344ba3e813e3672099adde1fe9",
        "base-v2": "fff6270c6eaeedbab58a538bd8552188dafaf1a1f074ad8ef1e2cd640fce1d98",
        "large-v1": "7809efcf053dc3b8f3ac6e471ea50bfc516765032b06c592b3b70eeb23649fee",
        "large-v2": "b435d46aa44db7903aad53c7cd87aab4262a6116901f9355bf4d58abf8656ff4",
        "large-v3": "dcffd18aa4a7814b0fb75d4f62a2e7d020cbb1cdc47eab09e73facfcf704925e",
        "small-v1": "1bd3266a34c579558cd1f3ea1ded3d9ede7d9e34d5867f1c372ead75b3615913",
    }


def test_two_files_need_no_other_flag_and_the_run_ends_with_each_mean(cli, job):
    status, output, error = cli("score", "-s", "src", "-t", "mt", "src", "--precision", "fp32")
    ours, copies = zip(*(map(float, line.split("\t")) for line in output.splitlines()), strict=True)
    assert status == 0
    assert ours == pytest.approx([e.score for e in Scorer.load(precision="fp32").score(PAIRS)], abs=1e-3)
    assert all(0 < score <= 100 for score in ours)
    assert statistics.correlation(ours, [row["quality_100"] for row in ROWS]) > 0.8
    assert f"mean of 'mt': {statistics.fmean(ours):.2f} over 60 segments" in error
    assert f"mean of 'src': {statistics.fmean(copies):.2f} over 60 segments" in error


def test_errors_are_spans_of_the_given_text_and_decide_the_review(shipped):
    good, bad, empty = Scorer.load("base").score([GOOD, (BAD[0], f"  {BAD[1]}"), (GOOD[0], "")])
    assert (good.errors, good.decision) == ([], "accept")
    (error,) = bad.errors
    assert (error.start, error.end, error.text, error.severity, error.side) == (6, 17, "nicht nicht", "major", "mt")
    assert error.confidence == pytest.approx(max(word.p_bad for word in bad.mt_words), abs=1e-5)
    assert ([word.tag for word in bad.mt_words], bad.decision) == (["OK", "BAD", "BAD"], "review")
    assert (empty.score, empty.decision) == (0, "review")
    assert empty.errors == [ErrorSpan(0, 14, "critical", "src", GOOD[0], 1.0)]
    assert Estimate.from_dict(json.loads(json.dumps(bad.to_dict()))) == bad


def test_errors_reach_every_output(cli, job):
    tiny.write_jsonl(job / "two.jsonl", [{"src": src, "mt": mt} for src, mt in (GOOD, BAD)])
    assert re.search(
        r"\[nicht\] \[nicht\]\n +doubled-word warning: .*\n +major: nicht nicht \(\d+%\)",
        cli("score", "-i", "two.jsonl", "--show-words")[1],
    )
    wmt = cli(
        "score", "-i", "two.jsonl", "--model", "base", "--lang", "en-de", "--format", "wmt", "--wmt-level", "spans"
    )
    assert wmt[1].splitlines()[3:] == [
        f"en-de\tjoint-qe\t0\t{GOOD[1]}\t-1\t-1\tno-error",
        f"en-de\tjoint-qe\t1\t{BAD[1]}\t4\t15\tmajor",
    ]
    for name in ("out.csv", "out.jsonl"):
        cli("score", "-i", "two.jsonl", "-o", name)
    table = list(csv.DictReader((job / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["decision"], row["errors"][:18]) for row in table] == [
        ("accept", ""),
        ("review", "major: nicht nicht"),
    ]
    assert cli("report", "out.jsonl")[0] == 0
    assert "major: nicht nicht" in (job / "report.html").read_text()
    assert cli("filter", "-i", "two.jsonl", "--accepted")[1] == (job / "two.jsonl").read_text().splitlines(True)[0]


def test_evaluate_scores_spans_from_a_model_and_from_its_saved_output(cli, job):
    cli("score", "-i", "rows.jsonl", "--model", "base", "-o", "out.jsonl")
    direct, saved = (
        json.loads(cli("evaluate", "rows.jsonl", *flags, "--format", "json")[1])["error_spans"]
        for flags in (["--model", "base"], ["-p", "out.jsonl"])
    )
    assert direct == saved
    assert direct["f1"] > 0.9


def test_logged_probabilities_count_only_on_request_and_row_by_row(cli, job):
    text_only = scores(cli, "-s", "src", "-t", "mt")
    assert scores(cli, "-i", "rows.jsonl", "--model", "base") == text_only
    with_logged = scores(cli, "-i", "rows.jsonl", "--model", "base", "--logged")
    assert with_logged != pytest.approx(text_only, abs=0.1)

    logged = Segment(*PAIRS[1], tokens=ROWS[1]["tokens"], logprobs=ROWS[1]["logprobs"])
    without, own = Scorer.load(logged=True, precision="fp32").score([PAIRS[0], logged])
    assert [without.score, own.score] == pytest.approx([text_only[0], with_logged[1]], abs=1e-3)
    assert (without.features, list(own.features)) == ({}, ["logged.tp", "logged.sent_std"])


def test_adapt_takes_an_engines_scale_out(cli, job):
    """Two engines whose log-probabilities differ by a factor give the same scores, once each is adapted to."""
    tiny.write_jsonl(job / "surer.jsonl", [row | {"logprobs": [p / 10 for p in row["logprobs"]]} for row in ROWS])
    for name in ("rows", "surer"):
        assert cli("adapt", "-i", f"{name}.jsonl", "--logged", "-o", name)[0] == 0
    adapted = scores(cli, "-i", "rows.jsonl", "--model", "rows")
    assert scores(cli, "-i", "surer.jsonl", "--model", "surer") == pytest.approx(adapted, abs=1e-2)
    assert scores(cli, "-i", "surer.jsonl", "--model", "rows") != pytest.approx(adapted, abs=1e-2)
    weights = safetensors.torch.load_file(job / "rows/model.safetensors")
    expected = statistics.fmean(statistics.fmean(row["logprobs"]) for row in ROWS)
    assert any(mean == pytest.approx(expected, abs=1e-5) for mean in weights["statistics.inputs.views.mean"].tolist())
    assert len({Scorer.load(name).signature for name in ("rows", "surer")} | {Scorer.load(logged=True).signature}) == 3


@pytest.mark.parametrize(("family", "files"), [("t5", 2), ("fairseq_bpe", 3)])
def test_an_nmt_model_counts_only_once_adapted(cli, job, nmt, family, files, caplog):
    text, view = ["-s", "src", "-t", "mt", "--batch-size", 16], ["--lang", "en-de", "--nmt", nmt(family)]
    text_only = scores(cli, *text)
    assert scores(cli, *text, "--model", "base", *view) == text_only
    assert "joint-qe adapt" in caplog.text
    assert cli("adapt", *text, *view, "-o", "ours")[0] == 0
    assert len(list((job / "ours").iterdir())) == files  # a fairseq engine is stored, and the other is referred to
    adapted = scores(cli, *text, "--model", "ours")
    assert adapted != pytest.approx(text_only, abs=1e-2)
    assert scores(cli, *text, "--model", "ours", *view) == adapted
    assert "drop --reverse-nmt" in cli("score", *text, "--model", "ours", "--reverse-nmt", nmt("t5"))[2]
    assert cli("export", "ours", "--self-contained", "-o", "whole")[0] == 0
    assert scores(cli, *text, "--model", "whole") == pytest.approx(adapted, abs=1e-3)


def test_a_self_contained_copy_adapts_too(cli, job, nmt):
    text, view = ["-s", "src", "-t", "mt"], ["--lang", "en-de", "--nmt", nmt("t5")]
    assert cli("export", "base", "--self-contained", "-o", "whole")[0] == 0
    assert [cli("adapt", *text, *view, "--model", name, "-o", f"{name}2")[0] for name in ("base", "whole")] == [0, 0]
    assert json.loads((job / "whole2/joint_qe.json").read_text())["requires"] == []
    assert scores(cli, *text, "--model", "whole2") == pytest.approx(scores(cli, *text, "--model", "base2"), abs=1e-3)


def test_adapt_refuses_what_it_cannot_use(cli, job, saved_model):
    for flags, message in (
        ([], "nothing to adapt to"),
        (["--logged", "--rows", 49], "49 rows have the logged view, and its scale needs 50"),
        (["--logged", "--model", saved_model], "has fixed views"),
    ):
        status, _, error = cli("adapt", "-i", "rows.jsonl", *flags, "-o", "ours")
        assert (status, message in error, (job / "ours").exists()) == (1, True, False)


def test_fine_tuning_learns_a_teams_ratings_and_keeps_the_spans(cli, job, shipped):
    """This team dislikes long translations, and does not mind `nicht`."""
    with open("rated.csv", "w", newline="") as stream:
        rated = ([row["src"], row["mt"], -len(row["mt"].split())] for row in tiny.labelled_rows(200, 7))
        csv.writer(stream).writerows([["Source", "Target", "Rating"], *rated])
    shutil.copytree(shipped, job / "odd [$1]")
    settings = ["optimization.lr=5e-3", "optimizer.encoder_lr=3e-3", "optimization.max_update=60"]
    status, output, error = cli(
        "fine-tune", "rated.csv", "--column", "da=Rating", "--model", "odd [$1]", "-o", "ours", *settings
    )
    assert status == 0, error
    before, after = map(float, re.findall(r"-?\d\.\d+", output))
    assert after > before + 0.3
    assert {path.name for path in (job / "ours").iterdir()} == {"joint_qe.json", "model.safetensors"}
    assert [error.text for error in Scorer.load("ours").score([BAD])[0].errors] == ["nicht nicht"]


def test_fine_tuning_refuses_too_few_labels(cli, job):
    tiny.write_jsonl(job / "few.jsonl", ROWS[:49])
    status, _, error = cli("fine-tune", "few.jsonl", "-o", "ours")
    assert (status, (job / "ours").exists()) == (1, False)
    assert "few.jsonl: 49 rows have a label" in error


def test_a_trained_folder_is_as_readable_as_any_other(tmp_path, xlmr):
    (tmp_path / "plain").mkdir()
    assert tiny.save(tiny.joint_model(xlmr), tmp_path / "model").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize("is_enabled", [True, False])
def test_loading_leaves_the_garbage_collector_as_it_was_even_if_it_fails(shipped, is_enabled):
    (gc.enable if is_enabled else gc.disable)()
    try:
        Scorer.load("base")
        assert gc.isenabled() == is_enabled
        with pytest.raises(JointQeError):
            Scorer.load("base", nmt="/no/such/folder")
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()


def test_a_batch_is_filled_by_subwords_unless_its_rows_are_given(shipped, monkeypatch):
    shapes, forward = [], JointModel.forward
    monkeypatch.setattr(JointModel, "forward", lambda *own: shapes.append(own[1].text.ids.shape) or forward(*own))
    pairs = [(f"cat {number}", "Katze") for number in range(200)]
    pairs += [(f"{'cat ' * 30}{number}", "Katze " * 30) for number in range(40)]
    scorer = Scorer.load("base")
    filled = [estimate.score for estimate in scorer.score(pairs)]
    assert shapes[0][0] > 100 > 25 > shapes[-2][0]
    assert all(1000 < rows * positions <= 1280 for rows, positions in (shapes[0], shapes[-2]))
    shapes.clear()
    assert [estimate.score for estimate in scorer.score(pairs, batch_size=50)] == pytest.approx(filled, abs=1e-3)
    assert [rows for rows, _ in shapes] == [50, 50, 50, 50, 40]
