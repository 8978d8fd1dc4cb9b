"""With no unusual flag: which scorer is chosen, and that the rules have run wherever there is a decision."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from joint_qe import JointQeError, Scorer

import tiny
from tiny import read_jsonl

CASES = Path(__file__).parents[1] / "cases"
DOSE = ("Take 5 mg twice a day.", "Nehmen Sie zweimal täglich 50 mg ein.")
TWO_WAYS = [("Cancel", "Abbrechen"), ("Cancel", "Stornieren")]


@pytest.fixture
def run(cli, files, lenient):
    """Runs a command that must succeed. The model accepts every row, so only the rules send one to review."""
    shutil.copytree(CASES, files, dirs_exist_ok=True)

    def succeed(*words):
        status, output, errors = cli(*words)
        assert status == 0, errors
        return output, errors

    return succeed


@pytest.fixture
def rows(run):
    return lambda *words: [json.loads(line) for line in run(*words, "--format", "jsonl")[0].splitlines()]


def write_pairs(name, pairs):
    return tiny.write_jsonl(Path(name), [{"src": src, "mt": mt} for src, mt in pairs])


def rules_of(rows):
    return [[finding["rule"] for finding in row["findings"]] for row in rows]


@pytest.mark.parametrize("flags", [["--lang", "en-de"], ["--seed", 2], ["--passes", 4, "--lang", "en-de"]])
def test_naming_the_languages_or_a_seed_keeps_the_default_model(run, flags):
    tiny.write_jsonl(Path("rows.jsonl"), [{"src": src, "mt": mt, "lang": "en-de"} for src, mt in tiny.PAIRS])
    assert run("score", "-i", "rows.jsonl", *flags)[0] == run("score", "-i", "rows.jsonl", "--model", "base")[0]


def test_rows_that_carry_log_probabilities_change_nothing(run):
    carrying = read_jsonl(Path("logprobs.jsonl"))
    write_pairs("plain.jsonl", [(row["src"], row["mt"]) for row in carrying])
    scores = run("score", "-i", "logprobs.jsonl")[0]
    assert scores == run("score", "-i", "plain.jsonl")[0]
    run("filter", "-i", "logprobs.jsonl", "--min-score", min(map(float, scores.split())) - 1e-3, "-o", "kept.jsonl")
    assert read_jsonl(Path("kept.jsonl")) == carrying


def test_log_probabilities_are_evidence_unless_the_model_is_untrained(rows):
    (given,) = read_jsonl(Path("logprobs.jsonl"))
    mean = sum(given["logprobs"]) / len(given["logprobs"])
    (evidence,) = rows("score", "-i", "logprobs.jsonl", "--logged")
    assert evidence["score"] == evidence["quality"]
    assert evidence["features"]["logged.tp"] == pytest.approx(mean)
    (alone,) = rows("score", "-i", "logprobs.jsonl", "--logged", "--model", "untrained")
    assert alone["score"] == pytest.approx(mean)
    assert "decision" not in alone


def test_an_nmt_model_scores_alone_unless_a_model_is_named(run, rows, nmt):
    files, view = ["score", "-s", "src", "-t", "a.de", "--lang", "en-de"], ["--nmt", nmt("t5"), "--passes", 0]
    assert all(row["score"] == row["features"]["forward.tp"] for row in rows(*files, *view) if not row["flags"])
    assert run(*files, *view)[0] == run(*files, *view, "--model", "untrained")[0]


@pytest.mark.parametrize("family", ["t5", "llama"])
def test_an_nmt_model_that_is_not_adapted_changes_no_score_and_no_precision(run, nmt, family):
    command = ["score", "-s", "src", "-t", "a.de", "--lang", "en-de", "--model", "base"]
    (alone, before), (beside, after) = run(*command), run(*command, "--nmt", nmt(family))
    assert [*map(float, beside.split())] == pytest.approx([*map(float, alone.split())], abs=1e-3)
    assert before.rpartition("precision:")[2] == after.rpartition("precision:")[2]


def test_an_untrained_scorer_needs_a_view():
    with pytest.raises(JointQeError, match="give --nmt, --reverse-nmt or --logged"):
        Scorer.untrained("en-de")


def test_a_table_gets_the_rules_and_the_same_scores(run, rows):
    checked, unchecked = rows("score", "-i", "rules-off.csv"), rows("score", "-i", "rules-off.csv", "--no-rules")
    (dose,) = (row for row in checked if "50 mg" in row["mt"])
    assert (dose["decision"], rules_of([dose])) == ("review", [["number"]])
    assert [row["score"] for row in checked] == [row["score"] for row in unchecked]
    assert all(row["decision"] == "accept" and "findings" not in row for row in unchecked)
    assert "with a finding of the number rule" in run("score", "-i", "rules-off.csv")[1]


def test_plain_text_filter_and_python_get_the_rules(run, rows):
    for name, text in zip(("dose.en", "dose.de"), DOSE, strict=True):
        Path(name).write_text(f"{text}\n")
    assert rules_of(rows("score", "-s", "dose.en", "-t", "dose.de")) == [["number"]]
    run("filter", "-s", "dose.en", "-t", "dose.de", "--accepted", "-o", "kept.en", "kept.de")
    assert Path("kept.de").read_text() == ""
    scorer = Scorer.load()
    assert [scorer.score([DOSE], rules=rules)[0].decision for rules in (None, False)] == ["review", "accept"]
    assert next(scorer.stream(iter([DOSE]))).decision == "review"


def test_filter_keeps_a_rightly_copied_name_that_is_accepted(run):
    write_pairs("copies.jsonl", [(text, text) for text in ("Microsoft Teams", "Save your changes.")])
    assert [json.loads(run("filter", "-i", "copies.jsonl", "--accepted")[0])["mt"]] == ["Microsoft Teams"]


@pytest.mark.parametrize("command", [["filter", "--accepted"], ["score", "--keep-columns"]])
def test_a_table_with_no_rows_keeps_its_header(run, command):
    Path("none.csv").write_text("Key;Source;Target\n")
    run(*command, "-i", "none.csv", "-o", "out.csv")
    assert Path("out.csv").read_text("utf-8-sig").startswith("Key;Source;Target")


def test_a_language_pair_that_no_row_has_is_refused(run, cli):
    rows = [{"src": "Save", "mt": "Enregistrer", "lang": "en-fr"}, {"src": "Save", "mt": "Speichern"}]
    run("score", "-i", tiny.write_jsonl(Path("rows.jsonl"), rows), "--lang", "en-de")
    status, _, error = cli("score", "-i", tiny.write_jsonl(Path("rows.jsonl"), rows[:1]), "--lang", "en-de")
    assert (status, "they are en-fr, and --lang says en-de" in error) == (1, True)


def test_rows_that_were_scored_without_the_rules_get_them_when_they_are_filtered(run):
    run("score", "-i", write_pairs("dose.jsonl", [DOSE]), "--no-rules", "-o", "scored.jsonl")
    run("filter", "-i", "dose.jsonl", "--scored", "scored.jsonl", "--accepted", "-o", "kept.jsonl")
    assert Path("kept.jsonl").read_text() == ""


def test_naming_the_languages_of_scored_rows_adds_findings_and_loads_no_model(run):
    row = {"src": "Save your changes.", "mt": "Enregistrez vos modifications.", "score": 99, "decision": "accept"}
    tiny.write_jsonl(Path("scored.jsonl"), [row | {"findings": [], "signature": "s"}])
    assert "kept 1 of 1" in run("filter", "--scored", "scored.jsonl", "--accepted")[1]
    assert "rejected: 1 language" in run("filter", "--scored", "scored.jsonl", "--accepted", "--lang", "en-de")[1]


@pytest.mark.parametrize("choice", [("--min-score", 0), ("--best-share", 1)])
def test_filter_rejects_another_language_whatever_its_score(run, choice):
    french = ("Save your changes.", "Enregistrez vos modifications.")
    write_pairs("mixed.jsonl", [french, DOSE])
    command = ("filter", "-i", "mixed.jsonl", "--lang", "en-de", *choice, "-o", "kept.jsonl")
    assert "rejected: 1 language" in run(*command)[1]
    assert [row["mt"] for row in read_jsonl(Path("kept.jsonl"))] == [DOSE[1]]
    assert "kept 2 of 2" in run(*command, "--ignore-rules", "language")[1]


def test_rows_are_compared_only_within_a_clients_file(run, rows):
    write_pairs("two.jsonl", TWO_WAYS)
    assert rules_of(rows("score", "-i", "two.jsonl")) == [[], []]
    assert rules_of(rows("score", "-i", "two.jsonl", "--rules")) == [[], ["inconsistent"]]
    run("filter", "-i", "two.jsonl", "--min-score", 0, "--drop-findings", "-o", "kept.jsonl")
    assert len(read_jsonl(Path("kept.jsonl"))) == 2
    scorer = Scorer.load()
    assert [bool(estimate.findings) for estimate in scorer.score(TWO_WAYS)] == [False, False]
    assert [bool(estimate.findings) for estimate in scorer.check(TWO_WAYS)] == [False, True]
    for order in (TWO_WAYS, TWO_WAYS[::-1]):
        assert rules_of(rows("rerank", "-i", write_pairs("two.jsonl", order), "--rules")) == [[]]


@pytest.mark.parametrize(("other", "chosen"), [("accept", "5 mg"), ("review", "50 mg")])
def test_a_candidate_with_a_finding_loses_only_to_an_accepted_one(run, other, chosen):
    candidates = [("50 mg", 95, "accept"), ("5 mg", 85, other)]
    scored = [{"src": "take 5 mg", "mt": mt, "score": n, "decision": d, "signature": "s"} for mt, n, d in candidates]
    assert run("rerank", "--scored", tiny.write_jsonl(Path("scored.jsonl"), scored))[0] == f"{chosen}\n"


def test_the_summary_counts_the_glossarys_terms_and_none_stops_the_run(run, cli):
    Path("terms.csv").write_text("en,de\ndoor,Tür\nkey,Schlüssel\n")
    assert "glossary: 2 terms for en-de" in run("score", "-i", "door.csv", "--glossary=terms.csv", "--lang=en-de")[1]
    status, _, error = cli("score", "-i", "door.csv", "--glossary=terms.csv", "--lang=en-fr", "-o", "out.csv")
    assert (status, Path("out.csv").exists()) == (1, False)
    assert "terms.csv" in error


def test_a_missing_translation_is_a_finding_in_the_file_and_in_the_report(run):
    run("score", "-i", "multi.xlf", "-o", "out.xlf")
    assert "untranslated: the translation is missing" in Path("out.xlf").read_text()
    subtitles = ["-s", "dropped-cue.en.srt", "-t", "dropped-cue.de.srt"]
    for given in (["-i", "multi.xlf"], subtitles):
        run("report", *given, "-o", "report.html")
        assert "the translation is missing" in Path("report.html").read_text()


def test_subtitles_come_back_as_they_were_with_the_findings_beside_them(run):
    _, errors = run("score", "-s", "dropped-cue.en.srt", "-t", "dropped-cue.de.srt", "-o", "out.srt")
    assert Path("out.srt").read_bytes() == Path("dropped-cue.de.srt").read_bytes()
    assert "out.srt.qe.csv" in errors
    with open("out.srt.qe.csv", encoding="utf-8-sig", newline="") as table:
        missing = [row for row in csv.DictReader(table) if not row["mt"]]
    assert [(row["decision"], row["findings"]) for row in missing] == [
        ("review", "untranslated: the translation is missing")
    ]


def test_a_calibration_fits_its_model_whether_or_not_the_languages_are_named(run, cli):
    tiny.write_jsonl(Path("rated.jsonl"), tiny.rated_rows(100))
    run("calibrate", "rated.jsonl", "-o", "any.json")
    run("calibrate", "rated.jsonl", "--lang", "en-de", "-o", "en-de.json")
    run("score", "-i", "door.csv", "--calibration", "any.json", "--lang", "en-de")
    assert cli("score", "-i", "door.csv", "--calibration", "en-de.json", "--lang", "en-fr")[0] == 1


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score -i fuzzy.po -i round2.po", "-i is given twice"),
        ("score -s src -s a.de -t b.de", "-s is given twice"),
        ("score -i door.csv --glossary g-ok.csv --glossary g-id.csv", "--glossary is given twice"),
        ("label -i round2.po -p fuzzy.po -p round2.po", "-p is given twice"),
        ("prepare mlqe-pe --lang ro-en --rows 128 -o data", "drop --rows"),
        ("prepare mqm --from . --lang en-de --seed 3 -o data", "drop --lang and --seed"),
        ("score -i door.csv --wmt-year 2021", "drop --wmt-year"),
        ("score -i door.csv --reopen", "drop --reopen"),
        ("score -i door.csv --source-encoding cp1252", "drop --source-encoding"),
        ("score -s src -t a.de --column src=English", "drop --column"),
        ("score -i door.csv --no-rules --glossary g-ok.csv", "drop --no-rules"),
        ("score -s dropped-cue.en.srt -t dropped-cue.de.srt --format srt", "give -o a file"),
    ],
)
def test_a_flag_that_would_be_passed_over_is_refused(run, cli, command, message):
    status, _, error = cli(*command.split())
    assert status == 1
    assert message in error
