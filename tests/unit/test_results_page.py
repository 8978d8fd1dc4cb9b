import runpy

import numpy as np
import pytest

import corpus_size_tables

from commands import ROOT


def test_the_page_shows_the_committed_runs():
    rewritten = runpy.run_path(str(ROOT / "scripts/results_page.py"))["rewritten"]
    page = (ROOT / "docs/results.md").read_text()
    runs = list((ROOT / "results").glob("*/*/seed-*/result.json"))
    assert runs
    assert all(f"| {run.parts[-3]} |" in page for run in runs)
    assert rewritten(page, ROOT / "results") == page, "run scripts/results_page.py"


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
