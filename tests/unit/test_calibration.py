import numpy as np
import pytest
from scipy import stats

from joint_qe import Estimate, JointQeError
from joint_qe.decisions.calibration import Calibration
from joint_qe.decisions.policy import Policy
from joint_qe.evaluation.significance import bootstrap_interval, compare_systems, williams_p
from joint_qe.options import CalibrationOptions


def estimates(scores, flags=()):
    return [Estimate(src="a", mt="b", score=float(score), flags=list(flags)) for score in scores]


def fit(scores, labels, **options):
    return Calibration.fit(estimates(scores), list(labels), CalibrationOptions(**options), "weights:x")


def test_over_many_draws_the_interval_and_the_decision_keep_their_promises():
    # Scores are uniform on [0, 1] and the label is 50 + 50 * score + noise, so the true risk has a closed form.
    rng, grid = np.random.default_rng(0), np.linspace(0, 1, 2001)
    covered, risks = [], []
    for _ in range(200):
        scores = rng.random(400)
        fitted = fit(scores, 50 + 50 * scores + rng.normal(0, 10, 400), label="da", cutoff=70)
        error = (np.interp(grid, fitted.scores, fitted.values) - 50 - 50 * grid) / 10
        covered.append(np.mean(stats.norm.cdf(error + fitted.radius / 10) - stats.norm.cdf(error - fitted.radius / 10)))
        if fitted.threshold is not None:
            risks.append(stats.norm.cdf((20 - 50 * grid[grid >= fitted.threshold]) / 10).mean())
    assert np.mean(covered) == pytest.approx(0.9, abs=0.01)
    assert np.sum(np.array(risks) > 0.1) <= 0.1 * 200 + 8  # two deviations of the binomial
    assert len(risks) > 190
    assert np.mean(risks) > 0.06  # it is not safe by accepting next to nothing


@pytest.mark.parametrize(("label", "good", "bad"), [("da_raw", 90, 10), ("hter", 0.0, 0.8)])
def test_the_threshold_by_hand(label, good, bad):
    # At a risk of 0.1, P(at most 3 of 63) is 0.113 and P(at most 2 of 62) is 0.046.
    fitted = fit(range(100, 0, -1), [good] * 60 + [bad] * 40, label=label)
    assert (fitted.accepted, fitted.threshold) == (62, 39)
    best, worst = map(Policy(calibration=fitted).decided, estimates([100, 1]))
    assert (best.calibrated, best.decision) == (pytest.approx(good), "accept")
    assert (worst.calibrated, worst.decision) == (pytest.approx(bad), "review")
    assert Policy(calibration=fitted).decided(estimates([100], ["truncated"])[0]).decision == "review"


def test_a_constant_or_useless_score_accepts_nothing():
    assert fit([1.0] * 100, [90] * 60 + [10] * 40).threshold is None
    assert Policy(calibration=fit(range(100), [90, 10] * 50)).decided(estimates([1000])[0]).decision == "review"


def test_an_interval_stays_inside_the_labels_range():
    fitted = fit(range(100), [0, 1] * 50, label="hter")
    assert Policy(calibration=fitted).decided(estimates([50])[0]).interval == pytest.approx((0, 1), abs=0.2)
    assert all(
        0 <= end <= 1 for each in estimates(range(100)) for end in Policy(calibration=fitted).decided(each).interval
    )


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [(99, {}, "99 rows.*at least 100"), (300, {"risk": 0.01}, "at least 460"), (100, {"label": "da"}, "--cutoff")],
)
def test_what_cannot_be_guaranteed_is_refused(rows, options, message):
    with pytest.raises(JointQeError, match=message):
        fit(range(rows), range(rows), **options)


def test_the_bootstrap_interval_of_a_mean_is_near_the_normal_one():
    values = np.random.default_rng(0).normal(size=2000)
    margin = 1.96 * values.std() / 2000**0.5
    assert bootstrap_interval(np.mean, values) == pytest.approx(values.mean() + np.array([-1, 1]) * margin, abs=0.006)


def test_systems_are_compared_in_pairs():
    rng = np.random.default_rng(0)
    hard, wobble = rng.normal(size=200), np.tile([0.5, -0.502], 100)
    best, alike, behind = compare_systems({"behind": hard - 0.01, "best": hard, "alike": hard + wobble})
    assert [(each.system, each.is_behind) for each in (best, alike, behind)] == [
        ("best", False),
        ("alike", False),
        ("behind", True),
    ]
    assert behind.interval[1] > best.interval[0]  # their own intervals overlap


def test_williams_test_is_uniform_when_neither_is_better_and_small_when_one_is():
    rng = np.random.default_rng(0)

    def p_value(noise):
        gold, shared, first, second = rng.normal(size=(4, 60))
        return williams_p(gold + shared + first, gold + shared + noise * second, gold)

    assert stats.kstest([p_value(1) for _ in range(2000)], "uniform").pvalue > 0.01
    assert np.median([p_value(4) for _ in range(50)]) < 0.02


def test_bad_rows_near_the_top_do_not_end_the_search():
    # 5 bad of the best 30 fail any test. P(at most 11 of 206) is 0.012, and P(at most 14 of 209) is 0.064.
    fitted = fit(range(300, 0, -1), [10] * 5 + [90] * 195 + [10] * 100)
    assert 205 <= fitted.accepted <= 208


@pytest.mark.parametrize("safe_rows", [0, 100, 300])
def test_a_risk_just_too_high_is_seldom_accepted_wherever_it_starts(safe_rows):
    from joint_qe.decisions.threshold import lowest_safe_score

    rng, scores = np.random.default_rng(safe_rows), -np.arange(400.0)
    rates = np.where(np.arange(400) < safe_rows, 0.1, 0.1001)  # the running mean passes 0.1 after the safe rows
    found = [lowest_safe_score(scores, rng.random(400) < rates, 0.1, 0.9) for _ in range(2000)]
    assert sum(score is not None and -score >= safe_rows for score in found) <= 0.1 * 2000 + 27  # two deviations
