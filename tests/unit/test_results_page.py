import numpy as np
import pytest

import corpus_size_tables
import results_page

from commands import ROOT


def test_the_page_shows_the_committed_runs():
    page = (ROOT / "docs/results.md").read_text()
    runs = list((ROOT / "experiments/results").glob("*/*/seed-*/result.json"))
    assert runs
    assert all(f"| {run.parts[-3]} |" in page for run in runs)
    for text in (path.read_text() for path in results_page.PAGES):
        assert results_page.rewritten(text, ROOT / "experiments/results") == text, "run experiments/results_page.py"


def test_a_narrowed_table_drops_the_rows_that_have_no_figure_left():
    table = "| a | b | c | d |\n| --- | --- | --- | --- |\n| x | y | 1 | 2 |\n| z | w | 3 |  |\n"
    assert results_page.narrowed(table, {1: "B", 3: "D"}) == "| B | D |\n| --- | --- |\n| y | 2 |\n"


def run_of(data, variant, label, estimates):
    correlation = {"pearson": estimates[0], "low": 0.1, "high": 0.9}
    metrics = {"hter": correlation, label: correlation, "target": {"mcc": 0.2}, "src_words": {"mcc": 0.3}}
    outcome = {"": {"label": label, "metrics": metrics, "estimates": estimates}}
    scores = {"test": {"trained": outcome, "refitted": outcome}}
    return {"data": data, "variant": variant, "seed": 1, "training_seconds": 120, "scores": scores}


def cells_by_config(runs):
    header, _, *rows = (line[2:-2].split(" | ") for line in results_page.runs_table(runs, "test").splitlines())
    return {row[1]: {name: cell for name, cell in zip(header, row, strict=True) if cell} for row in rows}


@pytest.mark.parametrize(
    ("label", "scores"), [("hter", {"Pearson": "0.531"}), ("da", {"Pearson": "0.267", "hter pearson": "0.531"})]
)
def test_the_thesis_s_post_editing_figures_stand_in_their_own_columns(label, scores):
    rows = cells_by_config([run_of("en-de-v1", "en-de", label, [0.6, 0.1, 0.3, 0.9, 0.4])])
    name = "*Moura: base, no features*"
    figures = {**scores, "target mcc": "0.432", "src_words mcc": "0.324"}
    assert rows[name] == {"Data": "en-de-v1", "Config": name, "Label": label, **figures}


def test_the_thesis_s_da_figures_stand_beside_da_runs_alone():
    estimates = [0.6, 0.1, 0.3, 0.9, 0.4]
    assert list(cells_by_config([run_of("en-de", "logged", "hter", estimates)])) == ["logged"]
    rows = cells_by_config([run_of("ru-en", "logged", "da", estimates)])
    assert {name: row["Pearson"][:5] for name, row in rows.items()} == {
        "logged": "0.600",
        "*Moura: large, ensemble*": "0.767",
    }


@pytest.mark.parametrize("baseline", ["base", "no-features"])
def test_either_config_without_features_is_the_baseline(baseline):
    estimates = {baseline: [0.5, 0.2, 0.1, 0.8, 0.7], "en-de": [0.6, 0.1, 0.3, 0.9, 0.4]}
    rows = cells_by_config([run_of("en-de-v1", name, "hter", own) for name, own in estimates.items()])
    assert 0 < float(rows["en-de"]["p"]) < 0.5
    assert "p" not in rows[baseline]


def engine_of(gold, ours, baseline):
    return {"hter": gold, "features": {"estimates": ours}, "no-features": {"estimates": baseline}}


def test_a_gain_is_the_difference_of_two_correlations_with_a_paired_interval():
    rng = np.random.default_rng(1)
    gold, error, extra = rng.normal(size=(3, 400))
    ours, baseline = gold + error, gold + 1.2 * error
    value, low, high = corpus_size_tables.gain(engine_of(gold, ours, baseline))
    assert value == pytest.approx(np.corrcoef(ours, gold)[0, 1] - np.corrcoef(baseline, gold)[0, 1])
    # Either correlation alone has an interval about .1 wide, which would hide this gain of .07.
    assert 0.04 < low < value < high < 0.1

    other = engine_of(gold, ours, baseline + extra)
    change = corpus_size_tables.change_in_gain(other, engine_of(gold, ours, baseline))
    assert change[0] == pytest.approx(np.corrcoef(baseline, gold)[0, 1] - np.corrcoef(baseline + extra, gold)[0, 1])
    assert corpus_size_tables.change_in_gain(other, other) == (0, 0, 0)
