"""A job in Python, and that the command line and the server give what it gives."""

import json
import shutil
from pathlib import Path
from xml.parsers import expat

import pytest
from starlette.testclient import TestClient

from joint_qe import Job, JointQeError, Scorer, open_document
from joint_qe.decisions.policy import Policy
from joint_qe.options import ServerOptions
from joint_qe.server.app import build_app

import tiny
from commands import ROOT

TABLE = """Order 7
key;source;target;owner
a;<b>The dog</b> eats 14 apples.;<b>Der Hund</b> isst 41 Äpfel.;Ana
b;Send the invoice.;Senden Sie die Quittung.;

c;Water;Wasser;=1+1
d;Water;Gewässer;
e;Bread;;
"""
SIGNED_OFF = """<xliff version="1.2"><file original="app" source-language="en" target-language="de"><body>
<trans-unit id="a" approved="yes"><source>The dog.</source><target>Der Hund.</target></trans-unit>
<trans-unit id="b" approved="yes"><source>14 dogs.</source><target>41 Hunde.</target></trans-unit>
<trans-unit id="a" resname="cat"><source>The cat.</source><target>Die Katze.</target></trans-unit>
<trans-unit id="c"><source>Water.</source><target/></trans-unit>
</body></file></xliff>"""


@pytest.fixture
def scorer(shipped, files):
    shutil.copytree(ROOT / "examples", files, dirs_exist_ok=True)
    Path("table.csv").write_text(TABLE)
    Path("signed.xlf").write_text(SIGNED_OFF)
    return Scorer.load(shipped, precision="fp32")


@pytest.fixture
def strict(monkeypatch):
    """The model's score sends every row to review."""
    monkeypatch.setattr("joint_qe.decisions.policy._by_errors", lambda _: None)
    monkeypatch.setattr(Scorer, "policy", Policy(accept_from=101))


@pytest.mark.parametrize("glossary", [None, "terms.csv"])
@pytest.mark.parametrize("name", ["job.xlf", "table.csv"])
def test_the_command_line_the_server_and_python_agree(cli, scorer, name, glossary):
    is_table, suffix = name.endswith("csv"), Path(name).suffix
    flags = ["-i", name, "--precision", "fp32", "--lang", "en-de", *(["--glossary", glossary] if glossary else [])]
    assert cli("score", *flags, "-o", f"cli{suffix}", *["--keep-columns"] * is_table)[0] == 0
    rows = [json.loads(line) for line in cli("score", *flags, "--format", "jsonl")[1].splitlines()]

    job = Job(open_document(name, lang="en-de"), scorer, glossary=glossary)
    verdicts = list(job.verdicts())
    job.write(f"python{suffix}", verdicts, keep_columns=is_table)

    uploads = {
        field: (path, Path(path).read_bytes()) for field, path in (("file", name), ("glossary", glossary)) if path
    }
    with TestClient(build_app(scorer, ServerOptions()), base_url="http://127.0.0.1") as client:
        answer = client.post("/v1/check", files=uploads, data={"lang": "en-de"})

    assert answer.content == Path(f"cli{suffix}").read_bytes() == Path(f"python{suffix}").read_bytes()
    assert [(row["decision"], row["reason"]) for row in rows] == [(each.decision, each.reason) for each in verdicts]
    assert "rule: number" in [row["reason"] for row in rows]
    assert b"number: 41" in answer.content
    assert (b"should be Rechnung" in answer.content) == bool(glossary)


def test_a_unit_keeps_its_place_and_state_to_the_output(scorer):
    job = Job("signed.xlf", scorer)
    job.write("out.jsonl")
    expected = [
        ("signed.xlf", 2, "app/a", None, "approved"),
        ("signed.xlf", 3, "app/b", None, "approved"),
        ("signed.xlf", 4, "app/a#2", "cat", "translated"),
        ("signed.xlf", 5, "app/c", None, "untranslated"),
    ]
    rows = tiny.read_jsonl(Path("out.jsonl"))
    assert [tuple(map(row.get, ("file", "line", "key", "context", "state"))) for row in rows] == expected
    assert [verdict.unit.line for verdict in Job("table.csv", scorer).verdicts()] == [3, 4, 6, 7, 8]


def test_a_sign_off_outweighs_the_model_on_request_and_never_a_rule(scorer, strict):
    def reasons(**options):
        return [verdict.reason for verdict in Job("signed.xlf", scorer, **options).verdicts()]

    low = "score: under the threshold of 101"
    assert reasons() == [low, "rule: number", low, "rule: untranslated"]
    assert reasons(trust_approved=True) == ["approval: signed off in the file", *reasons()[1:]]
    assert reasons(ignore_rules=["number", "untranslated"]) == [low, low, low, "flag: empty"]


@pytest.mark.parametrize("flags", ["-o a.xlf", "-o a.tsv", "-o a.json", "-o a.html", "--show-words"])
def test_every_output_says_why(cli, scorer, strict, flags):
    _, shown, _ = cli("score", "-i", "signed.xlf", *flags.split())
    assert "under the threshold of 101" in (shown or Path(flags.split()[1]).read_text())


def test_a_second_run_replaces_a_note_about_the_score(scorer, strict):
    Job("signed.xlf", scorer).write("once.xlf")
    Job("once.xlf", scorer).write("twice.xlf")
    assert Path("twice.xlf").read_text() == Path("once.xlf").read_text()


def test_verdicts_find_their_units_by_key(scorer):
    job = Job("job.xlf", scorer)
    verdicts = list(job.verdicts())
    job.write("in-order.xlf", verdicts)
    job.write("reversed.xlf", reversed(verdicts))
    assert Path("reversed.xlf").read_bytes() == Path("in-order.xlf").read_bytes()
    job.write("one.xlf", [verdicts[3]])
    assert Path("one.xlf").read_text().count("<note") == 1
    with pytest.raises(JointQeError, match="lacks the text of the verdict on 'app/1'"):
        Job("signed.xlf", scorer).write("other.xlf", verdicts)


def test_a_table_is_never_copied_without_some_of_its_rows(scorer):
    job = Job("table.csv", scorer)
    verdicts = list(job.verdicts())
    for some in (verdicts[1:], verdicts[:-1], []):
        with pytest.raises(JointQeError, match="every row"):
            job.write("out.csv", some, keep_columns=True)
    assert not Path("out.csv").exists()


def test_a_file_is_parsed_once(cli, scorer, monkeypatch):
    parsers, create = [], expat.ParserCreate
    monkeypatch.setattr(expat, "ParserCreate", lambda *args: parsers.append(1) or create(*args))
    assert cli("score", "-i", "job.xlf", "--lang", "en-de", "-o", "out.xlf")[0] == 0
    assert len(parsers) == 1


def test_a_row_that_cannot_be_scored_is_named_by_its_line(logged_cli, files):
    rows = [{"src": "a", "mt": "b", "tokens": ["b"], "logprobs": [-1]}, {"src": "a", "mt": "c"}]
    Path("in.jsonl").write_text("\n\n".join(map(json.dumps, rows)))
    assert "in.jsonl, line 3: " in logged_cli("score", "-i", "in.jsonl")[2]


def test_python_refuses_to_replace_its_input(scorer):
    with pytest.raises(JointQeError, match="is an input too"):
        Job("job.xlf", scorer).write("job.xlf")


@pytest.mark.parametrize("given", ["--scored s.jsonl", "s.jsonl", "-i s.jsonl", "-i job.xlf --scored s.jsonl"])
def test_a_report_of_a_scored_file_loads_no_model(cli, scorer, monkeypatch, given):
    Job("job.xlf", scorer).write("s.jsonl")
    monkeypatch.setattr(Scorer, "load", None)
    assert cli("report", *given.split(), "--glossary", "terms.csv", "--lang", "en-de")[0] == 0
    assert "should be Rechnung" in Path("report.html").read_text()


def test_a_scored_file_gives_the_copy_that_the_model_would(cli, scorer):
    Job("job.xlf", scorer).write("s.jsonl")
    Job("job.xlf", scorer).write("direct.xlf")
    assert cli("score", "-i", "job.xlf", "--scored", "s.jsonl", "-o", "stored.xlf")[0] == 0
    assert Path("stored.xlf").read_bytes() == Path("direct.xlf").read_bytes()


def test_a_job_takes_a_model_by_its_name(scorer):
    by_name, loaded = (list(Job("signed.xlf", each).verdicts()) for each in ("base-v1", Scorer.load("base-v1")))
    assert by_name == loaded


def test_a_tables_context_tells_two_uses_apart(scorer):
    rows = [("verb", "Schließen"), ("adjective", "Nah"), ("verb", "Zumachen"), (["an earlier row"], "Zu")]
    lines = [json.dumps({"src": "Close", "mt": mt, "context": context}) for context, mt in rows]
    Path("uses.jsonl").write_text("\n".join(lines))
    findings = [verdict.estimate.findings for verdict in Job("uses.jsonl", scorer, rules=True).verdicts()]
    assert [[finding.rule for finding in own] for own in findings] == [[], [], ["inconsistent"], []]


def test_a_clients_file_is_shown_as_a_table_even_without_the_rules(cli, scorer):
    assert cli("score", "-i", "job.xlf", "--no-rules")[1].startswith("id\tsystem\tscore\t")
