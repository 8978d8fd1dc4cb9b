"""Inputs and mishaps that could spoil data, or give a wrong answer with a status of 0."""

import gzip
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path

import pytest

from joint_qe import JointQeError, Scorer

from tiny import read_jsonl, scoring, write_jsonl

LOGGED = "tokens\tlogprobs"


@pytest.fixture
def model(files, saved_model):
    return shutil.copytree(saved_model, files / "model")


@pytest.fixture
def refused(cli):
    def error_of(*words):
        status, _, error = cli(*words)
        assert (status, error.count("\n")) == (1, 1), error
        return error

    return error_of


def test_weights_damaged_at_the_same_size_are_named(refused, model):
    content = bytearray((model / "model.safetensors").read_bytes())
    content[len(content) // 2 : len(content) // 2 + 4000] = bytes(4000)
    (model / "model.safetensors").write_bytes(content)
    assert "model.safetensors does not match its checksum" in refused(
        "score", "-s", "src", "-t", "a.de", "--model", model
    )


def test_a_closed_pipe_does_not_hide_an_unwritten_file(files):
    write_jsonl(files / "in.jsonl", [scoring(-1, f"source {n} " * 20) for n in range(2000)])
    command = [sys.executable, "-m", "joint_qe", "filter", "-i", "in.jsonl", "--min-score=-2", "--rejected", "r.tsv"]
    command += ["--model", "untrained"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.stdout.close()
        assert "r.tsv was not written" in process.stderr.read()
    assert (process.returncode, Path("r.tsv").exists()) == (1, False)


@pytest.mark.parametrize("outputs", [("kept", "/dev/full"), ("/dev/full", "kept")])
def test_a_full_disk_is_named_and_no_output_is_replaced(cli, files, untrained, outputs):
    Path("kept").write_text("earlier")
    status, _, error = cli("filter", "-s", "src", "-t", "a.de", *untrained, "--best-share", 1, "-o", *outputs)
    assert (status, Path("kept").read_text()) == (1, "earlier")
    assert "/dev/full: cannot write there (No space left" in error


def test_an_output_inside_the_model_is_refused(refused, model):
    before = (model / "model.safetensors").read_bytes()
    assert "is an input" in refused(
        "score", "-s", "src", "-t", "a.de", "--model", model, "-o", "model/model.safetensors"
    )
    assert (model / "model.safetensors").read_bytes() == before


def test_two_mt_columns_are_two_systems(cli, files, untrained):
    Path("in.csv").write_text("src,A,B\nwater,Wasser,Brot\n")
    cli("score", "-i", "in.csv", "--column", "mt=A", "--column", "mt=B", *untrained, "-o", "out.jsonl")
    assert [(row["system"], row["mt"]) for row in read_jsonl("out.jsonl")] == [("A", "Wasser"), ("B", "Brot")]


def test_a_target_beside_a_translation_must_be_chosen(logged_cli, refused, files):
    Path("in.tsv").write_text(f"source\ttarget\ttranslation\t{LOGGED}\na\tb\tc\tc\t-1\n")
    assert "both 'target' and 'translation' could be mt; choose one" in refused("score", "-i", "in.tsv")
    assert json.loads(logged_cli("score", "-i", "in.tsv", "--column=mt=translation", "--format=jsonl")[1])["mt"] == "c"


@pytest.mark.parametrize("own", ["lang\nwater,Wasser,de", "tokens\nwater,Wasser,1"])
def test_a_clients_own_column_with_one_of_our_names_is_passed_over(cli, files, untrained, own):
    Path("own.csv").write_text(f"src,mt,{own}\n")
    Path("plain.csv").write_text("src,mt\nwater,Wasser\n")
    assert cli("score", "-i", "own.csv", *untrained)[:2] == (0, cli("score", "-i", "plain.csv", *untrained)[1])


def test_a_files_name_keeps_its_promise(logged_cli, files):
    Path("in.jsonl.gz").write_bytes(gzip.compress(json.dumps(scoring(-2)).encode()))
    for name in ("out.jsonl.gz", "out.json", "out.html"):
        assert logged_cli("score", "-i", "in.jsonl.gz", "-o", name)[0] == 0
    assert json.loads(gzip.decompress(Path("out.jsonl.gz").read_bytes()))["score"] == -2
    assert [row["score"] for row in json.loads(Path("out.json").read_text())] == [-2]
    assert Path("out.html").read_text().startswith("<!doctype html>")
    assert "writes no .pdf files" in logged_cli("score", "-i", "in.jsonl.gz", "-o", "out.pdf")[2]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mac.csv", "src,mt,tokens,logprobs\ra,b,b,-1\rc,d,d,-2"),
        ("array.json", json.dumps([scoring(-1), scoring(-2)], indent=1)),
    ],
)
def test_a_macintosh_csv_and_a_json_array_are_read(logged_cli, files, name, content):
    Path(name).write_bytes(content.encode())
    assert logged_cli("score", "-i", name)[1] == "-1.000000\n-2.000000\n"


def test_a_blank_line_does_not_win_a_comparison(cli, logged_cli, files):
    rows = [scoring(-1, "a", system="blank"), scoring(-2, "a", system="whole"), scoring(-9, "c", system="whole")]
    write_jsonl(files / "in.jsonl", [*rows, {"src": "c", "mt": "", "system": "blank", "tokens": [], "logprobs": []}])
    logged_cli("score", "-i", "in.jsonl", "-o", "scored.jsonl")
    cli("report", "scored.jsonl")
    table = Path("report.html").read_text().partition('id="systems"')[2]
    assert table.index(">whole<") < table.index(">blank<")


@pytest.mark.parametrize("fault", ["It’s a nice day.", "It's a nice day", "a" * 300, "ein schöner Tag " * 5])
def test_a_near_copy_or_a_loop_loses_to_a_real_translation(logged_cli, files, fault):
    write_jsonl(files / "in.jsonl", [scoring(s, "It's a nice day.", mt) for s, mt in ((0, fault), (-5, "Schön."))])
    assert logged_cli("rerank", "-i", "in.jsonl")[1] == "Schön.\n"


def test_one_unknown_character_is_no_sign_of_a_wrong_language(nmt):
    scorer = Scorer.untrained("en-de", nmt=nmt("t5"), passes=0)
    assert [row.flags for row in scorer.score([("dog", "Ǆund"), ("dog", "狗狗狗")])] == [[], ["unknown_tokens"]]


def test_a_damaged_cache_entry_is_computed_again(cli, files, untrained, caplog):
    command = ["score", "-s", "src", "-t", "a.de", *untrained, "--cache-dir", "cache"]
    healthy = cli(*command)[1]
    with closing(sqlite3.connect(next(Path("cache").glob("*.sqlite")))) as database, database:
        database.execute("UPDATE parts SET value = substr(value, 1, length(value) - 3)")
    assert cli(*command)[:2] == (0, healthy)
    assert "damaged entries" in caplog.text


@pytest.mark.parametrize("flags", [[], ["--resume"]])
def test_a_damaged_journal_starts_again(logged_cli, files, caplog, flags):
    Path(".out.partial").write_bytes(b"not a database" * 100)
    assert logged_cli("score", "-i", write_jsonl(files / "in.jsonl", [scoring(-1)]), "-o", "out", *flags)[0] == 0
    assert Path("out").read_text() == "-1.000000\n"
    assert ".out.partial is damaged" in caplog.text


@pytest.mark.parametrize(("key", "value"), [("radius", -1), ("radius", float("nan")), ("threshold", "high")])
def test_a_calibrations_wrong_value_is_named(logged_cli, refused, files, key, value):
    gold = write_jsonl(files / "gold.jsonl", [scoring(-n / 100, hter=n / 200) for n in range(200)])
    logged_cli("calibrate", gold, "-o", "c.json")
    Path("c.json").write_text(json.dumps(json.loads(Path("c.json").read_text()) | {key: value}))
    assert f"c.json: its {key}" in refused("score", "-i", gold, "--model", "untrained", "--calibration", "c.json", "-q")


@pytest.mark.parametrize("value", ["many", -1, float("nan")])
def test_a_manifests_wrong_value_is_named(refused, model, value):
    manifest = json.loads((model / "joint_qe.json").read_text())
    manifest["view_options"]["passes"] = value
    (model / "joint_qe.json").write_text(json.dumps(manifest))
    error = refused("score", "-s", "src", "-t", "a.de", "--model", model)
    assert "passes" in error
    assert "joint_qe.json" in error


def test_half_a_surrogate_pair_in_an_id_is_an_error_with_its_line(refused, files):
    write_jsonl(files / "in.jsonl", [scoring(-1, id="\ud800") | {"score": 1}])
    assert "in.jsonl, line 1: id" in refused("score", "-i", "in.jsonl", "-o", "out.csv")
    assert "in.jsonl, line 1" in refused("report", "in.jsonl")


def test_a_huge_line_is_refused_before_its_words_are_split(refused, files):
    Path("huge").write_text("a " * 1_000_000)
    tracemalloc.start()
    try:
        assert "limit is 100,000" in refused("score", "-s", "huge", "-t", "huge", "--pretokenized")
        assert tracemalloc.get_traced_memory()[1] < 30_000_000  # a million spans take over 100 MB
    finally:
        tracemalloc.stop()


def test_escapes_do_not_reach_a_terminal(logged_cli, files, monkeypatch):
    rows = [scoring(-n, mt="b\x1b[2J", system=f"\x1b]0;{n}\x07") for n in (1, 2)]
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True, raising=False)
    status, *printed = logged_cli("rerank", "-i", write_jsonl(files / "in.jsonl", rows))
    assert (status, "\x1b" in "".join(printed)) == (0, False)


@pytest.mark.filterwarnings("error:Glyph")
def test_a_chinese_system_name_is_shown(cli, files):
    rows = [{"src": f"a{n}", "mt": "b", "score": n, "system": name} for n in (1, 2) for name in ("引擎", "ours")]
    assert cli("report", write_jsonl(files / "scored.jsonl", rows))[0] == 0
    assert "<bdi>引擎</bdi>" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.jsonl", '{"source": "a", "hypothesis": "b"}', "line 1: it has no mt, only source, hypothesis;"),
        ("f.tsv", "src\tmt\na\n", "line 2: 1 cells for 2 columns; add the cells"),
        ("f.jsonl", json.dumps({"src": "a", "mt": ["b"] * 100_000}), "line 1: mt must be text"),
    ],
    ids=["keys", "cell", "list"],
)
def test_an_error_is_short_and_names_the_true_cause(refused, files, name, content, message):
    Path(name).write_text(content)
    error = refused("score", "-i", name)
    assert message in error
    assert len(error) < 250


def test_an_item_that_is_no_text_is_named():
    with pytest.raises(JointQeError, match="item 1: mt must be text, not nan"):
        Scorer.untrained(logged=True).score([("a", "b"), ("a", float("nan"))])


def test_the_report_and_evaluate_give_one_sign(cli, logged_cli, files):
    gold = write_jsonl(files / "gold.jsonl", [scoring(-n, f"a{n}", hter=n / 10) for n in (1, 2, 3)])
    logged_cli("score", "-i", gold, "-o", "scored.jsonl")
    cli("report", "scored.jsonl", "--gold", gold)
    assert "pearson 1.0000" in logged_cli("evaluate", gold)[1]
    assert "Pearson 1.000" in Path("report.html").read_text()


def test_the_search_for_shifts_is_bounded(cli, files, monkeypatch):
    from sacrebleu.metrics import ter

    rng, searched, search = random.Random(0), [], ter.translation_edit_rate
    mt = [f"w{rng.randrange(10**6)}" for _ in range(850)]
    pe = [word if place % 10 else "edited" for place, word in enumerate(mt)]
    monkeypatch.setattr(ter, "translation_edit_rate", lambda a, b: searched.append(len(a)) or search(a, b))
    cli(
        "label",
        "-i",
        write_jsonl(files / "in.jsonl", [{"src": "a", "mt": " ".join(mt), "pe": " ".join(pe)}]),
        "-o",
        "o",
    )
    assert read_jsonl("o")[0]["hter"] == pytest.approx(0.1)
    assert max(searched) <= 200
