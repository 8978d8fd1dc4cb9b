"""What earlier commits stored still opens, and gives what they gave. make_fixtures.py says who wrote what."""

import json
import shutil
from pathlib import Path

import pytest

from joint_qe import Scorer, Segment

import commands

pytestmark = pytest.mark.usefixtures("stored")

EXACT = ["--precision", "fp32", "--no-cache"]
FORMAT_VERSIONS = {"earliest": 1, "forest": 1, "ensemble": 1} | {f"version-{number}": number for number in range(1, 6)}
QUICK = ["optimization.max_update=2", "task.precision=fp32", "task.no_cache=true", "common.cpu=true"]


def read_json(path):
    return json.loads(Path(path).read_text())


def leaves(value, path=""):
    if isinstance(value, dict | list):
        children = value.items() if isinstance(value, dict) else enumerate(value)
        found = {name: leaf for key, child in children for name, leaf in leaves(child, f"{path}/{key}").items()}
        return found | ({f"{path}/length": len(value)} if isinstance(value, list) else {})
    return {path: value}


def assert_rows(rows, name, tolerance=1e-5):
    assert_rows_match(rows, read_json(f"{name}.expected.json")["rows"], tolerance)


def assert_resumed_rows(rows, signature, name):
    """Updates of Adam magnify rounding, which differs between processors, so the weights' digest is this run's own."""
    recorded = read_json(f"{name}.expected.json")
    old_digest, new_digest = recorded["signature"].split("|")[1], signature.split("|")[1]
    assert_rows_match(rows, json.loads(json.dumps(recorded["rows"]).replace(old_digest, new_digest)), tolerance=1e-4)


def assert_rows_match(rows, recorded, tolerance):
    """Every recorded value must be there. A later release may add keys. `tolerance` is for a scale of 0 to 1."""
    is_out_of_100 = "quality" in rows[0]
    actual, expected = leaves(rows), leaves(recorded)
    for path, value in expected.items():
        # d_combo divides by a small variance, so it is huge and has few good digits.
        relative = 1e-4 if path.endswith("d_combo") else tolerance * ("/features/" in path)
        absolute = tolerance * (100 if is_out_of_100 and path.endswith(("/score", "/quality")) else 1)
        wanted = pytest.approx(value, abs=absolute, rel=relative) if isinstance(value, float) else value
        assert actual.get(path) == wanted, path


def assert_signature(signature, name):
    if name.startswith("earl"):  # the language joined the signature later, but before there were calibrations
        signature = signature.replace("|lang:en-de", "")
    assert signature.split("|")[1:] == read_json(f"{name}.expected.json")["signature"].split("|")[1:]


@pytest.fixture
def run(cli):
    def succeed(*words):
        status, output, errors = cli(*words)
        assert status == 0, errors
        return output, errors

    return succeed


@pytest.fixture
def score(run):
    def rows_and_signature(model, *flags):
        # The releases that recorded these rows ran no rules on a table.
        output, errors = run(
            "score", "-i", "rows.jsonl", "--model", model, "--format=jsonl", "--no-rules", *EXACT, *flags
        )
        return [json.loads(line) for line in output.splitlines()], errors.rpartition("signature: ")[2].strip()

    return rows_and_signature


@pytest.fixture
def _no_pretrained_models(stored):
    """A model folder or a checkpoint carries all that scoring needs."""
    for folder in ("xlmr", "fairseq_bpe", "t5"):
        shutil.rmtree(folder)


@pytest.mark.usefixtures("_no_pretrained_models")
@pytest.mark.parametrize("name", FORMAT_VERSIONS)
def test_a_model_folder_scores_as_it_did(score, name):
    assert read_json(f"{name}/joint_qe.json")["format_version"] == FORMAT_VERSIONS[name]
    rows, signature = score(name)
    assert_rows(rows, name)
    assert_signature(signature, name)
    assert {"empty", "truncated"} <= {flag for row in rows for flag in row["flags"]}


@pytest.mark.parametrize("name", ["version-3", "ensemble"])
def test_a_folder_written_again_in_todays_format_scores_as_it_did(run, score, name):
    run("export", name, "--self-contained", "-o", "copy")
    assert read_json("copy/joint_qe.json")["format_version"] > 4
    rows, signature = score("copy")
    assert_rows(rows, name)
    assert_signature(signature, name)


@pytest.mark.usefixtures("_no_pretrained_models")
def test_fairseq_generate_reads_an_old_checkpoint(run):
    done = commands.run("fairseq-generate", "data", *commands.PLUGIN, "--path", "late.pt", "--no-cache")
    run("export", "late.pt", "-o", "exported")
    expected = [float(line) for line in run("score", "-i", "data/test.jsonl", "--model", "exported", *EXACT)[0].split()]
    assert [float(score) for score, _ in commands.printed(done, "H")] == pytest.approx(expected, abs=1e-4)
    assert "leave out its late features" in done.stdout + done.stderr


def test_the_python_interface_gives_the_same_rows():
    segments = [Segment(**json.loads(line)) for line in Path("rows.jsonl").read_text().splitlines()]
    scorer = Scorer.load("version-1", precision="fp32", cache=False).with_calibration("calibration.json")
    rows = [estimate.to_dict() for estimate in scorer.score(segments, batch_size=2, rules=False)]
    assert_rows(json.loads(json.dumps(rows)), "calibration")


def test_a_calibration_applies_to_its_model_and_to_no_other(score, cli):
    rows, signature = score("version-1", "--calibration", "calibration.json")
    assert_rows(rows, "calibration")
    assert_signature(signature, "calibration")
    assert {row["decision"] for row in rows} == {"accept", "review"}
    status, _, errors = cli("score", "-i", "rows.jsonl", "--model", "version-2", "--calibration", "calibration.json")
    assert status == 1
    assert "calibration.json" in errors


@pytest.mark.usefixtures("_no_pretrained_models")
@pytest.mark.parametrize(
    ("name", "checkpoint"),
    [(run, f"{run}/checkpoints/checkpoint_last.pt") for run in ("early", "stopped", "stopped-5")]
    + [("late", "late.pt")],
)
def test_a_checkpoint_exports_the_same_model(run, score, name, checkpoint):
    run("export", checkpoint, "-o", "exported")
    rows, signature = score("exported")
    assert_rows(rows, name)
    assert_signature(signature, name)


@pytest.mark.parametrize(("name", "resumed"), [("early", "early-resumed"), ("stopped", "resumed")])
def test_a_stopped_run_goes_on_to_the_same_scores(run, score, name, resumed):
    run("train", "data", "-o", name, *read_json(f"{name}.settings.json"))
    assert Path(name, "model/joint_qe.json").exists()
    run("export", f"{name}/checkpoints/checkpoint_last.pt", "-o", "last")
    assert_resumed_rows(*score("last"), resumed)


def test_a_stopped_run_of_adapters_goes_on_to_the_same_scores(run, score):
    run("train", "rated", "--config", "multilingual", "-o", "stopped-5", *read_json("stopped-5.settings.json"))
    run("export", "stopped-5/checkpoints/checkpoint_last.pt", "-o", "last")
    assert_resumed_rows(*score("last"), "resumed-5")


def test_a_calibration_for_major_errors_decides_as_it_did(score):
    assert read_json("calibration-2.json")["format_version"] == 2
    rows, signature = score("version-5", "--calibration", "calibration-2.json")
    assert_rows(rows, "calibration-2")
    assert_signature(signature, "calibration-2")
    assert {row["decision"] for row in rows} == {"accept", "review"}


def test_base_v2_gives_the_scores_and_spans_that_it_was_released_with():
    """It downloads XLM-R base, so it runs in a process that may use the network."""
    rows = Path(__file__).with_name("shipped_rows.jsonl")
    done = commands.run_online("score", "-i", rows, "--model", "base-v2", "--format", "jsonl", "--no-rules", *EXACT)
    scored = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(scored) == 12
    assert sum(bool(row["errors"]) for row in scored) >= 6
    assert_rows(scored, "base-v2")
    assert_signature(done.stderr.rpartition("signature: ")[2].strip(), "base-v2")


def test_a_prepared_folder_trains_and_evaluates(run):
    run("train", "data", "-o", "run", "model.encoder=xlmr", *QUICK)
    metrics = json.loads(run("evaluate", "data/test.jsonl", "--model", "run/model", "--format", "json", *EXACT)[0])
    counts = {label: metrics[label]["n"] for label in ("da", "hter", "mt_words", "src_words", "gaps")}
    words = sum(len(json.loads(line)["mt"].split()) for line in Path("data/test.jsonl").read_text().splitlines())
    assert counts == {"da": 10, "hter": 10, "mt_words": words, "src_words": words, "gaps": words + 10}


@pytest.mark.usefixtures("_no_pretrained_models")  # so a run that was not found done could not train
def test_ablate_finds_its_runs_done_and_prints_their_table(run):
    expected = read_json("ablation.expected.json")
    assert run(*expected["command"])[0] == expected["table"]


def test_refitting_a_folder_on_the_same_rows_gives_its_stored_refit(run, score):
    Path("version-3/notes.txt").write_text("mine")
    run("refit", "data", "version-3", "-o", "refitted", *EXACT)
    Path("refitted/notes.txt").write_text("mine to change")
    assert_rows(score("refitted")[0], "version-3", tolerance=1e-4)


def test_a_first_refit_changes_only_the_sentence_scores(run, score):
    run("refit", "data", "version-1", "-o", "refitted", *EXACT)
    rows, signature = score("refitted")
    assert "|refit:" in signature
    before = read_json("version-1.expected.json")["rows"]
    assert [row["da"] for row in rows] != pytest.approx([row["da"] for row in before], abs=1e-3)
    restored = [row | {key: old[key] for key in ("score", "da", "hter")} for row, old in zip(rows, before, strict=True)]
    assert_rows(restored, "version-1")


@pytest.mark.usefixtures("_no_pretrained_models")
def test_fine_tuning_starts_from_a_folders_weights(run, score):
    command = ["train", "data", "--config", "fine-tune", "model.init_model=version-1", *QUICK]
    run(*command, "optimization.lr=1e-12", "optimizer.encoder_lr=0", "-o", "still")
    run(*command, "optimization.lr=1e-2", "lr_scheduler.warmup_updates=0", "-o", "moved")

    def estimates(rows):  # no tags, whose thresholds are chosen again
        return [value for path, value in leaves(rows).items() if path.endswith(("/score", "/hter", "/p_bad"))]

    before = pytest.approx(estimates(read_json("version-1.expected.json")["rows"]), abs=1e-5)
    assert estimates(score("still/model")[0]) == before
    assert estimates(score("moved/model")[0]) != before
