import math

import numpy as np
import pytest
import torch

from joint_qe.evaluation.correlation import pearson
from joint_qe.evaluation.running import (
    best_pooled_thresholds,
    best_threshold,
    row_table,
    table_rows,
    tag_histogram,
)
from joint_qe.features.attention import attention_features
from joint_qe.features.glass_box import GLASS_BOX
from joint_qe.features.meteor import mean_pairwise_meteor
from joint_qe.features.scaler import Scaler, moments
from joint_qe.features.word_level import word_features, word_needs
from joint_qe.model.statistics import Statistics
from joint_qe.nmt.trace import Trace

NAN = math.nan
TRACE = Trace(
    logprobs=torch.tensor([-1.0, -2.0, -6.0]),
    entropy=torch.tensor([0.5, 1.0, 3.0]),
    pass_logprobs=torch.tensor([[-1.0, -1.0, -1.0], [-2.0, -3.0, -4.0]]),
    samples=["a b", "a b", "c"],
    spans=[(0, 2), (2, 4)],
)


@pytest.mark.parametrize(
    ("name", "value"),
    {
        "tp": -3, "softmax_ent": 1.5, "sent_std": math.sqrt(14 / 3), "d_tp": -2, "d_var": 1, "d_combo": 3,
        "d_lex_sim": 1 / 3,
    }.items(),
)  # fmt: skip
def test_features_by_hand(name, value):
    assert GLASS_BOX[name].compute(TRACE).item() == pytest.approx(value)


def test_attention_features_by_hand():
    # Columns sum to 1.5 and 0.5. Renormalised, they are (2/3, 1/3) and (0, 1).
    trace, features = Trace(attention=torch.tensor([[1.0, 0.0], [0.5, 0.5]])), attention_features(cdp_power=2)
    cdp, ap_out = -math.log(1.25), -math.log(2) / 2
    ap_in = (2 / 3 * math.log(2 / 3) + 1 / 3 * math.log(1 / 3)) / 2
    expected = {"cdp": cdp, "ap_in": ap_in, "ap_out": ap_out, "att_total": cdp + ap_in + ap_out}
    values = {name: feature.compute(trace).item() for name, feature in features.items()}
    assert values == pytest.approx(expected | {"ap_ratio": ap_in / ap_out})
    assert attention_features(cdp_power=6)["cdp"].compute(trace).item() == pytest.approx(-math.log(1 + 1 / 64))


@pytest.mark.parametrize("attention", [torch.eye(3), torch.zeros(0, 3), torch.zeros(3, 0)])
def test_attention_features_are_0_for_a_sharp_or_an_empty_alignment(attention):
    assert [each.compute(Trace(attention=attention)).item() for each in attention_features(2).values()] == [0] * 5


def test_d_combo_is_finite_when_passes_agree():
    assert GLASS_BOX["d_combo"].compute(Trace(pass_logprobs=-torch.ones(2, 3))).item() == pytest.approx(1e6 + 1)


def test_meteor_by_hand():
    # Two matches in one chunk; precision and recall are 1 and 2/3, so their harmonic mean is 0.8.
    assert mean_pairwise_meteor(["the cats", "the cat sat"]) == pytest.approx(0.8 * (1 - 0.6 * 0.5**0.2))


def test_word_features_by_hand():
    features = word_features(TRACE, [(0, 4), (5, 9)], word_needs("forward", passes=2))
    expected = [[-3, 0.75, -3.5, math.log(2.25)], [NAN] * 4, [-6, 3, -2.5, math.log(2.25)]]
    torch.testing.assert_close(features, torch.tensor(expected), equal_nan=True)


def test_the_scaler_standardises_and_passes_over_missing_values():
    scaler = Scaler(2)
    scaler.update(moments(torch.tensor([[1.0, 5.0]])) + moments(torch.tensor([[5.0, 5.0], [NAN, 5.0]])))
    assert scaler(torch.tensor([[7.0, 6.0], [NAN, 1e9]])).tolist() == [[2, 1], [0, 10]]


def test_the_scaler_drifts_by_its_share():
    scaler = Scaler(1)
    scaler.update(moments(torch.tensor([[4.0]])), share=0.25)
    assert (scaler.mean.item(), scaler.variance.item()) == (1, 0.75 * 1 + 0.25 * 16 - 1)


def test_statistics_stay_in_fp32():
    statistics = Statistics({"features": 1}, encoder_width=1, heads={})
    statistics.inputs["features"].mean.fill_(1.0001)
    assert statistics.half().inputs["features"].mean.item() == pytest.approx(1.0001, abs=1e-6)


def test_row_tables_add_up_to_the_labelled_rows_in_order():
    first = row_table(torch.tensor([3, 0]), 4, torch.tensor([0.0, 1.0]), torch.tensor([[30.0], [0.0]]))
    second = row_table(torch.tensor([1, 2, 9]), 4, torch.tensor([NAN, 2.0, 5.0]), torch.tensor([[10.0], [20], [90]]))
    assert [part.tolist() for part in table_rows(first + second)] == [[1, 2, 0], [[0], [20], [30]]]


@pytest.mark.parametrize(("x", "expected"), [([1, 2, 3], 0.5), ([7, 7, 7], 0), ([1], 0), ([], 0)])
def test_pearson_by_hand_and_where_it_is_undefined(x, expected):
    assert pearson(np.array(x, float), np.array([1.0, 3, 2][: len(x)])) == pytest.approx(expected)


def test_the_best_threshold_has_scikit_learns_best_mcc():
    from sklearn.metrics import matthews_corrcoef

    generator = torch.Generator().manual_seed(0)
    p_bad = torch.rand(300, generator=generator)
    gold = torch.rand(300, generator=generator) < p_bad**3
    threshold, mcc = best_threshold(tag_histogram(p_bad, gold.float()))
    assert mcc == pytest.approx(matthews_corrcoef(gold, p_bad >= threshold))
    assert mcc == pytest.approx(max(matthews_corrcoef(gold, p_bad >= step / 200) for step in range(200)))


@pytest.mark.parametrize("seed", range(3))
def test_pooled_thresholds_have_the_best_mcc_of_words_and_gaps_together(seed):
    generator = torch.Generator().manual_seed(seed)
    words, gaps = (torch.randint(10, [2, 300], generator=generator) + 0.52) / 10
    chance = torch.cat([words, 0.2 * gaps])
    gold = (torch.rand(600, generator=generator) < chance).float()

    def pooled(word_threshold, gap_threshold):
        called = torch.cat([words >= word_threshold, gaps >= gap_threshold])
        return torch.stack([called.float(), gold]).corrcoef()[0, 1].nan_to_num().item()

    histograms = [tag_histogram(words, gold[:300]), tag_histogram(gaps, gold[300:])]
    thresholds, mcc = best_pooled_thresholds(histograms)
    assert mcc == pytest.approx(pooled(*thresholds), abs=1e-5)
    assert mcc == pytest.approx(max(pooled(a / 10, b / 10) for a in range(11) for b in range(11)), abs=1e-5)
    assert mcc > pooled(*(best_threshold(each)[0] for each in histograms)) + 0.01
