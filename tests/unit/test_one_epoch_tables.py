import numpy as np
import pytest

import one_epoch_tables


def test_the_interval_of_a_difference_holds_the_true_one_95_times_in_100():
    truth = np.array([[1, 0.5, 0.45], [0.5, 1, 0.85], [0.45, 0.85, 1]])
    samples = np.random.default_rng(0).multivariate_normal(np.zeros(3), truth, (2000, 200))
    found = (np.corrcoef(sample.T) for sample in samples)
    ends = np.array([one_epoch_tables.difference_interval(r[0, 1], r[0, 2], r[1, 2], 200) for r in found])
    assert np.mean(ends[:, 0] > 0.05) == pytest.approx(0.025, abs=0.01)
    assert np.mean(ends[:, 1] < 0.05) == pytest.approx(0.025, abs=0.01)


def run_of(data, variant, seed, trained, refitted):
    def outcome(pearson):
        metrics = {"da": {"pearson": pearson}, "hter": {"pearson": 0.2}, "mt_words": {"mcc": 0.3}}
        return {data: {"metrics": metrics, "estimates": np.sin(np.arange(99) + pearson).tolist()}}

    scores = {"trained": outcome(trained), "refitted": outcome(refitted)}
    return {"data": data, "variant": variant, "seed": seed, "scores": {"valid": scores, "test": scores}}


def test_late_fusion_is_measured_after_its_refit_and_against_the_same_seed():
    figures = {"wide-layer": (0.4, 0), "bottleneck": (0.5, 0.52), "late-features": (0.3, 0.6)}
    runs = [
        run_of(data, variant, seed, *(figure + seed / 100 for figure in own))
        for data in ("ro-en", "en-de-v1")
        for variant, own in figures.items()
        for seed in ((1, 2, 3) if variant == "bottleneck" else (1, 2))
    ]
    assert [(name, *{cell[:6] for cell in gains}) for name, *gains in one_epoch_tables.fusion_table(runs)[1:]] == [
        ("Wide layer", "-0.100"),
        ("Late", "+0.100"),
        ("Bottleneck, refitted", "+0.020"),
    ]
    pair, without, with_them, gain = one_epoch_tables.features_table(runs)[1]
    assert (pair, without, with_them, gain[:6]) == ("ro-en", "0.315 ±0.007", "0.520 ±0.010", "+0.200")
