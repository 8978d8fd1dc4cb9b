"""A difference is called real only if it is, however few the segments and however many the engines."""

import json

import numpy as np
import pytest
from scipy import stats

from equal_engines import false_alarms
from joint_qe.evaluation.comparison import compare
from joint_qe.evaluation.significance import compare_systems
from joint_qe.records import Estimate


def estimates(sources, **systems):
    return [
        Estimate(system=system, src=str(source), mt="b", score=score)
        for system, scores in systems.items()
        for source, score in zip(sources, scores, strict=True)
    ]


@pytest.mark.parametrize("kind", ["normal", "skewed"])
@pytest.mark.parametrize(("engines", "segments"), [(2, 2), (2, 5), (2, 8), (5, 2), (5, 5), (5, 10)])
def test_equal_engines_are_seldom_told_apart(kind, engines, segments):
    assert max(false_alarms(kind, engines, segments, draws=500)) <= 0.06


@pytest.mark.parametrize(("engines", "segments"), [(2, 6), (2, 11), (3, 11), (2, 14)])
def test_the_interval_ends_where_scipys_permutation_test_changes_its_mind(engines, segments):
    scores = np.random.default_rng(0).lognormal(size=(engines, segments))
    best, other, *_ = compare_systems({str(engine): own for engine, own in enumerate(scores)})
    differences = scores[int(other.system)] - scores[int(best.system)]
    risk, sampling = 0.05 / (engines * (engines - 1)), 0.005 * (segments > 13)

    def p_value(shift, alternative):
        settings = {"permutation_type": "samples", "n_resamples": np.inf, "alternative": alternative}
        return stats.permutation_test([differences - shift], np.mean, **settings).pvalue

    low, high = other.difference_interval
    assert max(p_value(low - 1e-9, "greater"), p_value(high + 1e-9, "less")) <= risk + sampling
    assert min(p_value(low + 1e-9, "greater"), p_value(high - 1e-9, "less")) > risk - sampling


def test_intervals_that_are_apart_never_stand_beside_too_close_to_call():
    rng, apart = np.random.default_rng(0), 0
    for _ in range(300):
        noise = rng.normal(size=rng.integers(2, 13))
        best, other = compare_systems({"a": 1.5 + noise, "b": rng.normal(size=len(noise)) / 3 - noise})
        if other.interval[1] < best.interval[0]:
            apart += 1
            assert other.is_behind
    assert apart > 10


def test_ten_losses_in_thirty_are_real_among_five_engines():
    spoiled = {name: [60] * 10 + [90] * 20 for name in "abcd"}
    assert "the difference is real" in compare(estimates(range(30), clean=[90] * 30, **spoiled)).conclusion


def test_a_repeated_source_is_no_new_evidence():
    assert "is real" in compare(estimates(range(30), a=[90, 80] * 15, b=[70, 75] * 15)).conclusion
    assert "too few" in compare(estimates([0, 1] * 15, a=[90, 80] * 15, b=[70, 75] * 15)).conclusion


def test_rounding_is_no_difference():
    assert "may be chance" in compare(estimates(range(30), a=[80.00001] * 30, b=[80] * 30)).conclusion


def test_too_few_segments_get_no_interval(cli, tmp_path):
    rows = estimates(range(5), a=[90, 91, 92, 93, 94], b=[10, 11, 12, 13, 14])
    (path := tmp_path / "in.jsonl").write_text("".join(json.dumps(row.to_dict()) + "\n" for row in rows))
    table = cli("compare", "--scored", path)[1]
    assert table.splitlines()[2].split()[:4] == ["b", "12.00", "-", "-"]
    assert "may be chance. There are too few" in table
    _, other = json.loads(cli("compare", "--scored", path, "--format", "json")[1])["systems"]
    assert (other["verdict"], other["difference_interval"]) == ("too close to call", [None, None])
