"""Runs the manual's `sh` and `python` blocks as they are written. `bash` blocks are those that cannot run here.

The working directory has tiny models under the real ones' names, and transformers looks there first.
"""

import csv
import json
import re
import runpy

import pytest

from joint_qe.cli import build_parser

import tiny
from commands import ROOT, blocks, commands, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("**/*.md"))]
FIRST = ROOT / "docs/training.md"  # it makes the model that the others use


@pytest.fixture
def desk(tmp_path, monkeypatch, shipped):
    """The files that the manual supposes its reader has."""
    monkeypatch.chdir(tmp_path)
    for name in ("fairseq_plugins", "examples"):
        (tmp_path / name).symlink_to(ROOT / name)
    tiny.make_xlmr(tmp_path / "FacebookAI/xlm-roberta-base")
    tiny.make_nmt("fairseq_bpe", tmp_path / "engine", 1)
    config_path = tiny.make_nmt("t5", tmp_path / "google-t5/t5-small", 1) / "config.json"
    config = json.loads(config_path.read_text())
    config["task_specific_params"]["translation_en_to_ro"] = {"prefix": "translate English to Romanian: "}
    config_path.write_text(json.dumps(config))
    tiny.write_mlqe_clone(tmp_path / "mlqe-pe", tiny.mlqe_files(tiny.labelled_rows(110)), ["dev", "test"])
    tiny.write_mlqe_clone(tmp_path / "mlqe-pe", tiny.mlqe_files(tiny.labelled_rows(110, 2)), ["train"])

    tiny.write_jsonl(tmp_path / "rated.jsonl", tiny.rated_rows(60, 3))
    for name, side in (("sample.en", "src"), ("sample.de", "mt")):
        (tmp_path / name).write_text("".join(f"{row[side]}\n" for row in tiny.rated_rows(60, 3)))

    rows = tiny.labelled_rows(12, 1)
    for field, names in {
        "src": "source.en source.ro source.txt",
        "mt": "a.de a.en translation.txt",
        "pe": "b.en edited.en",
    }.items():
        for name in names.split():
            (tmp_path / name).write_text("".join(f"{row[field]}\n" for row in rows))
    with open("job.csv", "w", newline="") as stream:
        csv.writer(stream).writerows([["Source", "Target", "Final"], *([r["src"], r["mt"], r["pe"]] for r in rows)])
    tiny.make_nmt("llama", tmp_path / "HuggingFaceTB/SmolLM2-135M-Instruct")
    answer = {"message": {"content": "Hund"}, "logprobs": {"content": [{"token": "Hund", "logprob": -4}]}}
    tiny.write_jsonl(tmp_path / "responses.jsonl", [{"choices": [answer]}] * len(rows))
    (tmp_path / "nbest.out").write_text("S-0\tthe cat\nH-0\t-1\tdie Katze\nP-0\t-1 -1 -1\nH-0\t-2\tHund\nP-0\t-2 -2\n")
    return tmp_path


def test_the_manuals_commands_run(cli, desk):
    for page in sorted(PAGES, key=lambda page: page != FIRST):
        if page.name == "tutorial.md":  # it has a test of its own, with an engine that translates
            continue
        for program, *words in commands(page, "sh"):
            output = desk / words[words.index("-o") + 1] if "-o" in words else None
            if program == "joint-qe":
                status, _, error = cli(*words)
                assert status == 0, (page.name, words, error)
            else:
                run(program, *words)
            assert output is None or output.exists(), (page.name, words)
        for code in blocks(page, "python"):
            exec(code, {})
    assert len(tiny.read_jsonl(desk / "test.jsonl")) == 110
    assert (desk / "best.en").read_text().count("\n") == 12


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_other_commands_parse(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
    for program, *words in commands(page, "bash"):
        if program == "joint-qe":
            assert all("=" in word and word[0] != "-" for word in build_parser().parse_known_args(words)[1])


def test_the_reference_pages_are_what_the_code_says():
    for path, text in runpy.run_path(ROOT / "docs/reference/generate.py")["pages"]().items():
        assert path.read_text() == text, "run docs/reference/generate.py"


def test_the_pages_build_in_strict_mode(tmp_path):
    run("mkdocs", "build", "--strict", "--config-file", ROOT / "mkdocs.yml", "--site-dir", tmp_path, cold=True)
    assert "Score two files" in (tmp_path / "score/index.html").read_text()


def test_the_key_table_has_every_key_and_its_default():
    from dataclasses import fields

    from fairseq_plugins import criterion, model, optimizer, task

    groups = {
        "model": model.JointQeModelConfig,
        "task": task.JointQeTaskConfig,
        "criterion": criterion.JointQeCriterionConfig,
        "optimizer": optimizer.JointQeAdamWConfig,
    }
    keys = {
        f"{group}.{each.name}": "" if each.default is None else str(each.default).lower()
        for group, config in groups.items()
        for each in fields(config)
        if "help" in each.metadata and each.name != "data"
    }
    listed = re.findall(r"^\| `(\w+\.\w+)` \| `?([^|`]*)`? \|", (ROOT / "docs/reference/config.md").read_text(), re.M)
    assert {key: default.lower() for key, default in listed} == keys
