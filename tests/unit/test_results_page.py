import numpy as np
import pytest

import corpus_size_tables
import results_page
import thesis_tables


def test_the_page_shows_the_committed_runs():
    page = results_page.PAGE.read_text()
    runs = results_page.read_results(results_page.RECORDS)
    assert runs
    assert all(f"| `{run['variant']}` |" in page for run in runs)
    assert all(f"<!-- {name} -->" in page for name in results_page.tables(results_page.RECORDS))
    assert results_page.rewritten(page, results_page.RECORDS) == page, "run experiments/results_page.py"


def run_of(data, variant, test, valid=0.5, estimates=(0.6, 0.1, 0.3, 0.9, 0.4)):
    def outcome(pearson):
        metrics = {"da": {"pearson": pearson, "low": 0.1, "high": 0.9}, "hter": {"pearson": 0.4}}
        metrics |= {"target": {"mcc": 0.2}, "src_words": {"mcc": 0.3}}
        return {"": {"label": "da", "metrics": metrics, "estimates": list(estimates)}}

    splits = {"test": test, "valid": valid}
    scores = {split: {"trained": outcome(each - 0.1), "refitted": outcome(each)} for split, each in splits.items()}
    return {"data": data, "variant": variant, "seed": 1, "scores": scores}


def test_a_pair_shows_its_best_config_on_dev_beside_the_thesis_s_figures():
    runs = [run_of("en-de-v1", "a", test=0.7, valid=0.5), run_of("en-de-v1", "b", test=0.6, valid=0.55)]
    assert thesis_tables.ratings_table([*runs, run_of("ru-en", "c", 0.5)])[1:] == [
        ["en-de", "`b`", "0.600 (0.100 to 0.900)", "0.267", "0.523"],
        ["ru-en", "`c`", "0.500 (0.100 to 0.900)", "", "0.767"],
    ]


def test_the_thesis_s_post_editing_figures_stand_in_their_own_columns():
    assert thesis_tables.post_editing_table([run_of("en-de-v1", "en-de", 0.6)])[:3] == [
        ["Pair", "Model", "HTER", "Target MCC", "Source MCC"],
        ["en-de", "`en-de`", "0.400", "0.200", "0.300"],
        ["en-de", "Moura's base", "0.531", "0.432", "0.324"],
    ]


def test_the_config_without_features_is_the_baseline():
    baseline = run_of("ro-en", "no-features", 0.5, estimates=[0.5, 0.2, 0.1, 0.8, 0.7])
    _, first, second = thesis_tables.whole_encoder_table([run_of("ro-en", "bottleneck", 0.6), baseline])
    assert first == ["`no-features`", "0.400", "0.500 (0.100 to 0.900)", ""]
    assert 0 < float(second[-1]) < 0.5


def test_a_gain_is_the_difference_of_two_correlations_with_a_paired_interval():
    gold, error = np.random.default_rng(1).normal(size=(2, 400))
    ours, baseline = gold + error, gold + 1.2 * error
    engine = {"hter": gold, "features": {"estimates": ours}, "no-features": {"estimates": baseline}}
    value, low, high = corpus_size_tables.gain(engine)
    assert value == pytest.approx(np.corrcoef(ours, gold)[0, 1] - np.corrcoef(baseline, gold)[0, 1])
    # Either correlation alone has an interval about .1 wide, which would hide this gain of .07.
    assert 0.04 < low < value < high < 0.1
