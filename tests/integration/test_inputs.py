"""The files that users bring, through every command that reads them."""

import csv
import io
import json
import shutil
import unicodedata
from pathlib import Path

import pytest

from joint_qe import Scorer

import tiny

ROWS = [
    {"src": f"{row['src']} grün", "mt": row["mt"], "pe": row["pe"], "hter": row["hter"]}
    for row in tiny.labelled_rows(100)
]
TABLE_COMMANDS = {
    "score": "score -i {} {scorer} -o out",
    "features": "features -i {} {scorer} --features tp -o out",
    "filter": "filter -i {} {scorer} --best-share 0.5 -o /dev/null --rejected out",
    "rerank": "rerank -i {} {scorer} -o out",
    "calibrate": "calibrate {} {scorer} -o out",
    "evaluate": "evaluate {} {scorer} -o out",
    "label": "label -i {} -o out",
    "prepare": "prepare --train {0} --valid {0} -o out",
    "report": "report scored.jsonl --gold {} -o out",
}
PARALLEL_COMMANDS = {
    "score": "score -s src -t mt {scorer} -o out",
    "features": "features -s src -t mt {scorer} --features tp -o out",
    "filter": "filter -s src -t mt {scorer} --best-share 1 -o out out.mt",
    "rerank": "rerank -s src -t mt b.de {scorer} -o out",
    "label": "label -s src -t mt -p a.de -o out",
}


def table(header=("src", "mt", "pe", "hter"), rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *(row.values() for row in rows)])
    return text.getvalue()


@pytest.fixture
def attempt(cli, files, nmt):
    """Runs a command, and gives what it wrote, or its error."""

    def run(template, *names, flags=()):
        scorer = f"--lang en-de --nmt {nmt('t5', 1)} --passes 0 --precision fp32 -q"
        status, _, error = cli(*template.format(*names, scorer=scorer).split(), *flags)
        out = files / "out"
        if status:
            assert (error.count("\n"), out.exists()) == (1, False)
            return error
        content = (out / "train.jsonl" if out.is_dir() else out).read_bytes()
        shutil.rmtree(out) if out.is_dir() else out.unlink()
        return content

    tiny.write_jsonl(files / "scored.jsonl", [{**row, "score": -row["hter"]} for row in ROWS])
    return run


@pytest.mark.parametrize("command", TABLE_COMMANDS)
def test_other_spellings_of_a_table_give_the_clean_result(attempt, command):
    spreadsheet = table((" Original", "TRANSLATION ", "Post edit", "HTER"), delimiter=";", quoting=csv.QUOTE_ALL)
    spellings = [
        ("clean.csv", table().encode(), []),
        ("windows.CSV", table(lineterminator="\r\n").rstrip().encode("utf-8-sig"), []),
        ("sheet.csv", f"May;;;\n;;;\n{spreadsheet};;;\n".encode("cp1252"), ["--encoding", "cp1252"]),
        ("tabs.tsv", table(("Source", "Target", "pe", "hter"), delimiter="\t").encode("utf-16"), ["--encoding=utf-16"]),
        ("named.csv", table(("EN", "DE", "pe", "hter")).encode(), ["--column=src=EN", "--column=mt=de"]),
        ("rows.jsonl", "\r\n".join(map(json.dumps, ROWS)).encode("utf-8-sig"), []),
    ]
    results = []
    for name, content, flags in spellings:
        Path(name).write_bytes(content)
        results.append(attempt(TABLE_COMMANDS[command], name, flags=flags))
    assert isinstance(results[0], bytes)
    assert results == results[:1] * len(results)


@pytest.mark.parametrize("command", TABLE_COMMANDS)
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (table().encode("utf-16"), "line 1: this is not UTF-8 text"),
        (table().encode("cp1252"), "line 2: this is not UTF-8 text"),
        ((table() + "a" * 100_001 + ",b,c,0\n").encode(), "line 102: src has 100,001 characters and the limit"),
        ((table() + '"a,b,c,0\n').encode(), "line 102: broken CSV"),
        (table(("EN", "DE", "pe", "hter")).encode(), "line 1: found no CSV header"),
        (b"", "line 1: found no CSV header"),
    ],
    ids=["utf-16", "cp1252", "long", "quote", "header", "empty"],
)
def test_a_bad_table_gets_one_line_with_its_place(attempt, command, content, message):
    Path("bad.csv").write_bytes(content)
    assert f"bad.csv, {message}" in attempt(TABLE_COMMANDS[command], "bad.csv")


@pytest.mark.parametrize("command", PARALLEL_COMMANDS)
def test_line_files_may_have_any_line_ends_and_must_have_equal_lengths(attempt, command):
    lines, results = ["die grün Katze", "Wasser", "es alt", "Hund"], []
    for content in ("\n".join(lines) + "\n", "\ufeff" + "\r\n".join(lines), "\n".join(lines[:3])):
        Path("mt").write_bytes(content.encode())
        results.append(attempt(PARALLEL_COMMANDS[command]))
    assert isinstance(results[0], bytes)
    assert results[0] == results[1]
    assert "src has 4 lines and mt has 3" in results[2]


@pytest.mark.parametrize("command", PARALLEL_COMMANDS)
def test_other_line_breaks_stay_inside_their_segment(attempt, command):
    Path("mt").write_bytes("a\u2028b\na\x85b\na\fb\na\rb\n".encode())
    assert attempt(PARALLEL_COMMANDS[command]).count(b"\n") == 4 + (command == "features")


@pytest.mark.parametrize("command", ["score", "features", "evaluate", "calibrate"])
def test_decomposed_accents_give_the_same_figures(attempt, command):
    for form in ("NFC", "NFD"):
        Path(f"{form}.csv").write_text(unicodedata.normalize(form, table()))
    assert attempt(TABLE_COMMANDS[command], "NFC.csv") == attempt(TABLE_COMMANDS[command], "NFD.csv")


def test_a_decomposed_post_edit_is_no_edit(attempt):
    Path("in.csv").write_text("src,mt,pe\ngreen,grün,gru\u0308n\n")
    assert json.loads(attempt(TABLE_COMMANDS["label"], "in.csv"))["hter"] == 0


def test_flags_are_counted_on_stderr(cli, files, untrained):
    rows = [{"src": "the cat", "mt": mt} for mt in ("Katze " * 200, "这是一只猫", "")]
    error = cli("score", "-i", tiny.write_jsonl(files / "in.jsonl", rows), *untrained, "-q")[2]
    counts = sorted(line.split(": ")[1] for line in error.splitlines())
    assert counts == ["1 flagged empty", "1 flagged loop", "1 flagged truncated", "1 flagged unknown_tokens"]


def test_a_moved_model_folder_needs_nothing_else(xlmr, nmt, tmp_path):
    """The tests run with the hub offline, and here the models that it was made from are gone too."""
    parts = [shutil.copytree(each, tmp_path / "parts" / each.name) for each in (xlmr, nmt("t5"), nmt("fairseq_spm"))]
    folder = tiny.save(tiny.joint_model(parts[0], reverse_nmt=parts[1], nmt=parts[2]), tmp_path / "model")
    expected = Scorer.load(folder, cache=False).score(tiny.PAIRS)
    shutil.rmtree(tmp_path / "parts")
    assert Scorer.load(folder.rename(tmp_path / "moved"), cache=False).score(tiny.PAIRS) == expected
