"""compare, and the commands that decide from a file that score wrote."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tiny import read_jsonl, scoring, write_jsonl

SIGNATURE = "joint-qe:0|weights:abc|passes:0"


def scored(score, src="a", mt="b", **more):
    return {"src": src, "mt": mt, "score": score, "signature": SIGNATURE, **more}


def test_compare_counts_wins_blanks_flags_and_major_errors(cli, files):
    major = [{"start": 0, "end": 1, "severity": "major"}, {"start": 0, "end": 1, "severity": "minor"}]
    theirs = [scored(70, f"s{n}", errors=major) for n in range(17)] + [scored(90, "s17", errors=[], flags=["copy"])]
    theirs += [scored(80, "s18", errors=[]), scored(0, "s19", "", errors=[], flags=["empty"])]
    write_jsonl(files / "theirs.jsonl", theirs)
    write_jsonl(files / "ours.jsonl", [scored(80, f"s{n}", errors=[]) for n in range(20)])
    result = json.loads(cli("compare", "--scored", "theirs.jsonl", "ours.jsonl", "--format", "json")[1])
    best, other = result["systems"]
    assert (best["system"], best["mean"], best["interval"]) == ("ours.jsonl", 80, [80, 80])
    counts = [other[key] for key in ("mean", "wins", "ties", "losses", "blanks", "flags", "major_errors", "verdict")]
    assert counts == [68, 1, 1, 18, 1, {"copy": 1}, 17, "worse"]
    assert "the difference is real" in cli("compare", "--scored", "theirs.jsonl", "ours.jsonl")[1]


def test_compare_takes_files_or_columns_and_calls_a_draw_chance(cli, files, untrained):
    Path("in.csv").write_text("src,A,B\nwater,Wasser,Wasser\nbread,Brot,Brot\n")
    assert "may be chance" in cli("compare", "-i", "in.csv", "--column=mt=A", "--column=mt=B", *untrained)[1]
    assert cli("compare", "-s", "src", "-t", "a.de", "b.de", *untrained, "-o", "page.html")[0] == 0
    assert 'id="conclusion"' in Path("page.html").read_text()


@pytest.mark.parametrize(
    "command", ["compare --scored a b", "report a b", "filter --scored both --min-score 1 -o kept.jsonl"]
)
def test_mixed_signatures_are_refused_unless_the_scale_is_the_same(cli, files, caplog, command):
    def run(*parts):
        for name, part in zip("ab", parts, strict=True):
            write_jsonl(files / name, [scored(n, f"s{n}", signature=f"weights:abc|{part}") for n in (1, 2)])
        Path("both").write_text(Path("a").read_text() + Path("b").read_text())
        return cli(*command.split())

    status, _, error = run("passes:0", "passes:30")
    assert (status, "differ in passes (0 and 30);" in error) == (1, True)
    assert run("precision:int8", "precision:fp32")[0] == 0
    assert "differ in precision (int8 and fp32);" in caplog.text


def test_deciding_from_a_scored_file_does_not_import_torch(files):
    rows = [scored(n, f"s{n // 2}", system="ab"[n % 2], id=n // 2, hter=1 - n / 200) for n in range(200)]
    write_jsonl(files / "in.jsonl", rows)
    script = """if 1:
        import sys
        from joint_qe.cli import main
        for line in ("filter -i in.jsonl --min-score 198 -o kept.jsonl", "rerank -i in.jsonl -o best.jsonl",
                     "calibrate in.jsonl --scored in.jsonl -o c.json", "compare -i in.jsonl"):
            assert main(line.split()) == 0
        assert "torch" not in sys.modules"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert read_jsonl("kept.jsonl") == rows[198:]
    assert [row["score"] for row in read_jsonl("best.jsonl")] == list(range(1, 200, 2))
    assert json.loads(Path("c.json").read_text())["signature"] == SIGNATURE


def test_rejected_rows_keep_the_users_columns_and_delimiter(cli, files):
    Path("job.csv").write_text('Key;Source;Target\nk1;a;"b; c"\nk2;d;e\nk3;d ;e\n')
    error = [{"start": 0, "end": 1, "severity": "major", "text": "b", "confidence": 0.9}]
    write_jsonl(files / "s.jsonl", [scored(10, "a", "b; c", errors=error), scored(90, "d", "e"), scored(90, "d ", "e")])
    flags = ["--min-score", 50, "--drop-duplicates", "--keep-columns"]
    cli("filter", "-i", "job.csv", "--scored", "s.jsonl", *flags, "-o", "kept.csv", "--rejected", "out.csv")
    assert Path("kept.csv").read_text("utf-8-sig").splitlines() == ["Key;Source;Target", "k2;d;e"]
    assert Path("out.csv").read_text("utf-8-sig").splitlines() == [
        "Key;Source;Target;qe_reason;qe_score;qe_doubtful",
        'k1;a;"b; c";low_score;10;major: b (90%)',
        "k3;d ;e;duplicate;90;",
    ]


def test_scores_of_other_rows_are_refused(cli, files):
    Path("job.csv").write_text("src,mt\na,b\nc,d\n")
    write_jsonl(files / "s.jsonl", [scored(1), scored(1, "c", "edited")])
    assert "lacks the text of row 2" in cli("filter", "-i", "job.csv", "--scored", "s.jsonl", "--min-score", 0)[2]


def test_rerank_keeps_keys_apart_and_reports_ties(logged_cli, files):
    rows = [("verb", "Öffnen", -1), ("adjective", "Offen", -2), ("verb", "Offen", -3), ("adjective", "Auf", -2)]
    write_jsonl(files / "in.jsonl", [scoring(score, "Open", mt, Key=key) for key, mt, score in rows])
    _, _, error = logged_cli("rerank", "-i", "in.jsonl", "--group-by", "Key", "-o", "best.jsonl")
    chosen = [(row["id"], row["mt"], row.get("tied")) for row in read_jsonl("best.jsonl")]
    assert chosen == [("verb", "Öffnen", None), ("adjective", "Offen", 2)]
    assert "1 tied" in error


@pytest.fixture
def calibrated(logged_cli, files):
    """The worst quarter of the rows have a major error. Gives what calibrate printed."""
    rows = [scoring(-n / 100, f"s{n}", major_error="yes" if n >= 300 else "no") for n in range(400)]
    status, _, printed = logged_cli(
        "calibrate", write_jsonl(files / "gold.jsonl", rows), "--label=major_error", "-o", "c.json"
    )
    assert status == 0
    return printed


def test_calibrate_prints_the_share_accepted_at_each_risk(calibrated):
    table = [line.split() for line in calibrated.partition("risk  accepted\n")[2].splitlines()]
    risks, shares = ([float(row[column].rstrip("%")) / 100 for row in table] for column in (0, 1))
    assert risks == [0.02, 0.05, 0.1, 0.15, 0.2, 0.3]
    assert shares == sorted(shares)
    assert all(0.75 <= share <= 0.75 / (1 - risk) for risk, share in zip(risks, shares, strict=True))
    assert "(a major error)" in calibrated


@pytest.mark.usefixtures("calibrated")
def test_evaluate_audits_the_decisions_on_new_labels(logged_cli, files, caplog):
    rows = [scoring(-1, major_error=n < 30) for n in range(60)] + [scoring(-3.9, major_error=1)] * 30
    rows += [scoring(-1, "5 mg", "50 mg", major_error=1)] * 10  # a rule sends these to review
    printed = logged_cli(
        "evaluate", write_jsonl(files / "new.jsonl", rows), "--calibration", "c.json", "--format", "json"
    )[1]
    assert [json.loads(printed)["decisions"][key] for key in ("accepted", "bad", "n")] == [0.6, 0.5, 100]
    assert "more of the accepted rows are bad" in caplog.text


@pytest.mark.usefixtures("calibrated")
@pytest.mark.parametrize(("shift", "warns"), [(0, False), (2, True)])
def test_scoring_warns_of_a_job_unlike_the_calibrations_rows(logged_cli, files, caplog, shift, warns):
    job = write_jsonl(files / "job.jsonl", [scoring(-n / 25 - shift) for n in range(100)])
    assert logged_cli("score", "-i", job, "--calibration", "c.json")[0] == 0
    assert ("unlike the calibration's rows" in caplog.text) == warns
