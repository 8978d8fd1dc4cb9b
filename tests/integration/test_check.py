"""`joint-qe check` on small repositories."""

import json
import os
import re
import shutil
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from joint_qe.cli import build_parser
from joint_qe.decisions.approvals import FILE_NAME
from joint_qe.documents.resources.registry import RESOURCES
from joint_qe.jobs.checking.score_cache import ScoreCache
from joint_qe.outputs.ci.problems import Problem, Problems
from joint_qe.records import ErrorSpan, Estimate, Segment

ROOT = Path(__file__).parents[2]
ENGLISH = {"save": "Save the file", "count": "Delete {count} files", "open": "Open the door"}
GERMAN = {"save": "Die Datei speichern", "count": "{count} Dateien löschen", "open": "Die Tür öffnen"}
FAULTY = GERMAN | {"count": "Dateien löschen"}
PO_HEADER = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n\n'


def write(name, texts):
    """A key's line is its position plus 2."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(json.dumps(texts, indent=1), "utf-8")


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    (tmp_path / "repo").mkdir()
    monkeypatch.chdir(tmp_path / "repo")
    monkeypatch.setenv("JOINT_QE_CACHE", str(tmp_path / "cache"))
    subprocess.run(["git", "init", "-q"], check=True)
    write("locales/en.json", ENGLISH)
    write("locales/de.json", GERMAN)


@pytest.fixture
def check(cli):
    return lambda *args: cli("check", "--rules-only", *args)


def found(output):
    return [(row["file"], row["line"], row["severity"], row["rule"]) for row in map(json.loads, output.splitlines())]


def in_new_python(code, *args, **kwargs):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run([sys.executable, "-c", code, *args], env=environment, **kwargs)


def test_the_status_is_0_for_a_clean_run_and_1_for_an_error(check):
    status, output, summary = check()
    assert (status, output, summary.splitlines()[-1]) == (0, "", "checked 3 strings: 0 errors, 0 warnings")
    write("locales/de.json", FAULTY)
    status, output, _ = check(".")
    assert (status, output) == (1, "locales/de.json:3: error placeholder: {count} is missing from the translation\n")


def test_a_run_that_looked_at_nothing_or_crashed_ends_with_2(check, monkeypatch):
    write("package.json", {"name": "shop"})
    assert [check(path)[0] for path in ("package.json", "absent")] == [2, 2]
    assert check("--changed", "package.json")[0] == 0
    status, _, error = check("--changed")
    assert (status, "--changed needs the commit's files" in error) == (2, True)
    assert check("--ignore-rules", "nonsense")[0] == 2
    monkeypatch.setattr("joint_qe.rules.checker.Checker.findings_of_each", lambda *_: 1 / 0)
    status, _, error = check()
    assert (status, "ZeroDivisionError" in error) == (2, True)


def test_a_closed_pipe_keeps_the_status_and_the_rules_import_no_torch():
    write("locales/de.json", FAULTY)
    reading, writing = os.pipe()
    os.close(reading)
    code = "import sys; from joint_qe.cli import main; s = main(); sys.exit(40 + s + 10 * ('torch' in sys.modules))"
    done = in_new_python(code, "check", "--rules-only", "-o", "out.sarif", stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == 41
    assert len(json.loads(Path("out.sarif").read_text())["runs"][0]["results"]) == 1


def test_a_broken_file_is_one_finding_and_the_rest_are_checked(check):
    write("locales/de.json", FAULTY)
    Path("locales/cs.json").write_text('{\n"save": "a",\n"open" "b"}')
    status, output, _ = check("--format", "jsonl")
    assert status == 1
    assert found(output) == [("locales/cs.json", 3, "error", "file"), ("locales/de.json", 3, "error", "placeholder")]
    write("locales/cs.json", {"save": "Uložit soubor"})
    Path("locales/en.json").write_text('{\n"save" "a"}')
    assert found(check("--format", "jsonl")[1]) == [("locales/en.json", 2, "error", "file")]


def test_what_falls_back_is_a_warning_and_an_empty_string_that_shows_is_an_error(check):
    write("locales/de.json", {"save": "", "count": GERMAN["count"], "gone": "Fort"})
    entries = 'msgid "Close"\nmsgstr ""\n\n#, fuzzy, c-format\nmsgid "Open %s"\nmsgstr "Offen"\n'
    Path("de.po").write_text(PO_HEADER + entries)
    assert sorted(found(check("--format", "jsonl")[1])) == [
        ("de.po", 4, "warning", "missing"),
        ("de.po", 8, "warning", "missing"),
        ("de.po", 8, "warning", "placeholder"),
        ("locales/de.json", 1, "warning", "missing"),
        ("locales/de.json", 2, "error", "untranslated"),
        ("locales/de.json", 4, "warning", "obsolete"),
    ]
    assert [check("de.po", "--fail-on", level)[0] for level in ("error", "review", "warning")] == [0, 0, 1]
    assert check("de.po", "--fail-on", "warning", "--ignore-rules", "missing,placeholder")[0] == 0


def test_empty_strings_fail_however_many_they_are_unless_the_project_says_that_they_fall_back(check):
    write("locales/en.json", dict.fromkeys("abcdefg", "Save the file"))
    write("locales/de.json", dict.fromkeys("abcdefg", ""))
    assert {row[2:] for row in found(check("--format", "jsonl")[1])} == {("error", "untranslated")}
    Path("joint-qe.toml").write_text("empty-falls-back = true\n")
    assert {row[2:] for row in found(check("--format", "jsonl")[1])} == {("warning", "missing")}


def test_an_xliff_unit_falls_back_only_without_a_target_or_with_a_new_one(check):
    targets = ["", '<target state="new">Open the door</target>', "<target/>"]
    units = "".join(
        f'\n<trans-unit id="{n}"><source>Open the door</source>{t}</trans-unit>' for n, t in enumerate(targets)
    )
    Path("de.xlf").write_text(f'<xliff><file source-language="en" target-language="de">{units}</file></xliff>')
    worst = {line: severity for _, line, severity, _ in found(check("de.xlf", "--format", "jsonl")[1])}
    assert worst == {2: "warning", 3: "warning", 4: "error"}


def test_a_copied_label_is_a_warning_and_a_copied_sentence_an_error(check):
    write("locales/en.json", ENGLISH | {"cancel": "Cancel"})
    write("locales/de.json", GERMAN | {"open": ENGLISH["open"], "cancel": "Cancel"})
    assert [row[1:] for row in found(check("--format", "jsonl")[1])] == [
        (4, "error", "untranslated"),
        (5, "warning", "untranslated"),
    ]


@pytest.mark.parametrize(("number", "severity"), [("%{count} ", "error"), ("", "warning")])
def test_a_plural_that_lacks_a_form_is_an_error_if_it_shows_its_number(check, number, severity):
    Path("config/locales").mkdir(parents=True)
    for locale, forms in {"en": {"one": "file", "other": "files"}, "cs": {"one": "soubor", "other": "souborů"}}.items():
        texts = {locale: {"files": {form: number + text for form, text in forms.items()}}}
        Path(f"config/locales/{locale}.yml").write_text(yaml.safe_dump(texts))
    assert [row[2:] for row in found(check("config", "--format", "jsonl")[1])] == [(severity, "plural")]


def test_warnings_do_not_drown_the_errors_of_a_log(check):
    write("locales/en.json", ENGLISH | {f"key{number}": "Yes" for number in range(50)})
    write("locales/de.json", FAULTY)
    lines = check()[1].splitlines()
    assert lines[10:] == [
        "more warnings, which --all-warnings lists: 40 missing",
        "locales/de.json:3: error placeholder: {count} is missing from the translation",
    ]
    assert [len(check(*flags)[1].splitlines()) for flags in (["--all-warnings"], ["--fail-on", "warning"])] == [51, 51]


def test_many_empty_strings_take_one_line_of_a_log(check):
    Path("messages.properties").write_text("".join(f"key{line}=Yes\n" for line in range(1, 22)))
    Path("messages_de.properties").write_text("".join(f"key{n}={'Ja' * (n in (1, 7, 20))}\n" for n in range(1, 22)))
    fault = "the translation is empty, so the app shows nothing (18 times, at lines 2-6, 8-19, 21)"
    assert check()[:2] == (1, f"messages_de.properties:2: error untranslated: {fault}\n")
    assert check("--all-warnings")[1].count("\n") == 18


def test_a_log_lists_the_models_lowest_scores():
    with closing(Problems({})) as problems:
        problems.add(
            "de.po", [Problem("de.po", 1, "warning", "meaning", "", score=score) for score in (70, 20, 60, 30)]
        )
        assert [problem.score for problem in problems.warnings(2)] == [20, 30]


def test_a_locale_with_no_terms_is_only_counted(check):
    write("locales/fr.json", {"open": "Ouvrir la porte"})
    Path("a.csv").write_text("en,de\ndoor,Pforte\n")
    Path("b.csv").write_text("en,de\nsave,sichern\n")
    status, output, summary = check("--glossary", "a.csv", "--glossary", "b.csv", "--ignore-rules", "missing")
    assert (status, output.count("de.json"), output.count("\n")) == (1, 2, 2)
    assert "terms for 1 of 2 locales" in summary
    Path("a.csv").write_text("source,target\ndoor,Pforte\n")
    status, _, error = check("--glossary", "a.csv")
    assert (status, "name its columns by language" in error) == (2, True)


@pytest.mark.parametrize("format", ["text", "github", "sarif", "junit", "jsonl"])
def test_no_key_or_name_issues_a_command_or_drives_a_terminal(check, format):
    key = "a\n::stop-commands::x\r##[error]\x1b[2J\x9b%0A]]>\u2028"
    write("::error a,b:%/en.json", {"save": "Save the file", key: "Yes"})
    write("::error a,b:%/de.json", {"save": GERMAN["save"]})
    output = check("./::error a,b:%", "--format", format)[1]
    commands = [line for line in output.splitlines() if line.lstrip().startswith("::")]
    assert not any(text in output for text in ("##[", "\x1b", "\x9b", "\r", "\u2028"))
    if format == "github":
        (command,) = commands
        assert command.startswith("::warning file=%3A%3Aerror a%2Cb%3A%25/de.json,line=1,title=joint-qe missing::")
        assert "%250A" in command
    else:
        assert commands == []
    if format == "jsonl":
        assert json.loads(output)["key"] == key
    if format == "junit":
        assert "##[error]" in ElementTree.fromstring(output).find(".//skipped").get("message")


def test_sarif_and_junit_give_each_finding_its_place(check):
    write("locales/de.json", FAULTY | {"gone": "Fort"})
    assert check("-o", "out.sarif")[1] == check()[1]
    run = json.loads(Path("out.sarif").read_text())["runs"][0]
    error, warning = run["results"]
    assert (error["level"], warning["level"], error["message"]) == (
        "error",
        "warning",
        {"text": "{{count}} is missing from the translation"},
    )
    assert run["tool"]["driver"]["rules"][error["ruleIndex"]]["id"] == error["ruleId"] == "placeholder"
    place = {"artifactLocation": {"uri": "locales/de.json"}, "region": {"startLine": 3}}
    assert error["locations"] == [{"physicalLocation": place}]
    check("-o", "out.xml")
    (suite,) = ElementTree.parse("out.xml").getroot()
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["2", "1", "1"]
    assert [(case.get("line"), case[0].tag) for case in suite] == [("3", "failure"), ("5", "skipped")]


def test_the_report_is_written_with_or_without_findings_and_no_output_replaces_an_input(check):
    assert check("-o", "clean.html")[0] == 0
    write("locales/de.json", FAULTY)
    assert check("-o", "report.html")[0] == 1
    assert ["Delete {count} files" in Path(name).read_text() for name in ("clean.html", "report.html")] == [False, True]
    assert check("-o", "locales/en.json", "--format", "jsonl")[0] == 2
    assert check("-o", FILE_NAME)[0] == 2
    assert json.loads(Path("locales/en.json").read_text()) == ENGLISH


def test_approving_in_bulk_leaves_the_rules_errors_unless_they_are_asked_for(check, monkeypatch):
    write("locales/de.json", FAULTY | {"gone": "Fort"})
    status, output, said = check("--approve")
    assert (status, output.count("\n")) == (1, 1)
    assert "approved 1 finding;" in said
    assert "left out 1 error" in said
    assert check("--approve", "--approve-errors")[:2] == (0, "")
    monkeypatch.chdir("locales")
    assert check("de.json", "--fail-on", "warning")[:2] == (0, "")
    write("en.json", ENGLISH | {"count": "Remove {count} files"})
    assert found(check("en.json", "--format", "jsonl")[1]) == [("de.json", 3, "error", "placeholder")]
    check("--approve")
    assert [json.loads(line)[1] for line in Path("..", FILE_NAME).read_text().splitlines()[1:]] == ["gone"]


@pytest.mark.parametrize(
    ("only", "left"),
    [("locales/de.json:3", ["obsolete"]), ("./locales/de.json:gone", ["placeholder"]), ("obsolete", ["placeholder"])],
)
def test_chosen_findings_are_approved_alone(check, only, left):
    write("locales/de.json", FAULTY | {"gone": "Fort"})
    assert check("--approve", "--only", only, "--only", "locales/de.json:99")[0] == 2
    assert not Path(FILE_NAME).exists()
    check("--approve", "--only", only)
    assert [rule for *_, rule in found(check("--format", "jsonl")[1])] == left


def test_only_changed_text_is_scored_and_a_full_cache_loads_no_model(cli, shipped, monkeypatch):
    first = cli("check", "--format", "jsonl")
    assert "scored 3 strings, and took 0" in first[2]
    with monkeypatch.context() as patch:
        patch.setattr("joint_qe.scorer.Scorer.load", None)
        assert cli("check", "--format", "jsonl")[:2] == first[:2]
    write("locales/en.json", ENGLISH | {"open": "Close the door"})
    assert "scored 1 string, and took 2" in cli("check", "locales/en.json")[2]
    assert "scored 3 strings" in cli("check", "--precision", "bf16")[2]
    path = ScoreCache().path
    assert (stat.S_IMODE(path.stat().st_mode), b"Datei" in path.read_bytes()) == (0o600, False)
    assert f"{path}: " in cli("cache")[1]
    assert cli("cache", "clear")[0] == 0
    assert not path.exists()


def test_a_commit_is_checked_with_the_small_model_unless_another_is_named(cli, shipped, tmp_path, monkeypatch):
    """The small one doubts every string, and the default one fails on them."""
    for name, rank, error_under in (("small-v1", 0, None), ("base-v1", 1, 100)):
        path = shutil.copytree(shipped, tmp_path / "models" / name) / "joint_qe.json"
        manifest = json.loads(path.read_text()) | {"accuracy_rank": rank}
        manifest["defaults"] |= {"accept_from": 100, "error_under": error_under}
        path.write_text(json.dumps(manifest))
    monkeypatch.setattr("joint_qe.store.shipped.SHIPPED", tmp_path / "models")
    commit = ["check", "--changed", "locales/de.json", "--no-cache"]
    assert [cli(*words)[0] for words in (commit, [*commit, "--model", "base"], ["check", "--no-cache"])] == [0, 1, 1]
    Path("joint-qe.toml").write_text('model = "base"')
    assert cli(*commit)[0] == 1


@pytest.mark.parametrize(("error_under", "statuses"), [(None, [0, 1]), (100, [1, 1])])
def test_the_models_doubts_fail_only_under_its_stricter_threshold(cli, shipped, tmp_path, error_under, statuses):
    model = shutil.copytree(shipped, tmp_path / "model")
    manifest = json.loads((model / "joint_qe.json").read_text())
    manifest["defaults"] |= {"accept_from": 100, "error_under": error_under}
    (model / "joint_qe.json").write_text(json.dumps(manifest))
    assert [cli("check", "--model", model, "--fail-on", level)[0] for level in ("error", "review")] == statuses
    assert cli("check", "--model", model, "--approve")[0] == 0
    assert cli("check", "--model", model, "--fail-on", "warning")[:2] == (0, "")


def test_the_score_cache_gives_back_what_it_took_under_parallel_writers_and_mends_itself(caplog):
    segments = [Segment("Open", f"Zu {number}") for number in range(40)]
    errors = [ErrorSpan(0, 2, "major", "mt", "Zu", 0.9), ErrorSpan(0, 4, "minor", "src", "Open", 0.6)]
    estimates = [Estimate(src=own.src, mt=own.mt, score=n, errors=errors) for n, own in enumerate(segments)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda own, each: ScoreCache().keep_estimates("a", [own], [each]), segments, estimates))
    cache = ScoreCache()
    assert (cache.estimates("a", segments), cache.estimates("b", segments[:1])) == (estimates, [None])
    with sqlite3.connect(cache.path) as database:
        database.execute("UPDATE parts SET value = zeroblob(30) WHERE rowid = 1")
    assert cache.estimates("a", segments).count(None) == 1
    cache.path.write_bytes(b"no database" * 100)
    assert cache.estimates("a", segments[:1]) == [None]
    cache.keep_estimates("a", segments, estimates)
    assert cache.estimates("a", segments) == estimates
    assert "starts again" in caplog.text


def test_the_hooks_take_every_format_and_their_commands_parse():
    for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()):
        assert build_parser().parse_args(hook["entry"].split()[1:]).changed
        suffixes = [".po", ".xlf", *(suffix for kind in RESOURCES.values() for suffix in kind.suffixes)]
        assert [suffix for suffix in suffixes if not re.search(hook["files"], f"a{suffix}")] == []
