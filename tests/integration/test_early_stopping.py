"""`--pass-tolerance`, against the passes of a full run."""

import statistics

import pytest

from joint_qe import Scorer
from joint_qe.nmt.trace import Needs

import tiny

PASSES = 14
PAIRS = tiny.parallel(12)


def standard_error(values):
    return statistics.stdev(values) / len(values) ** 0.5


@pytest.mark.parametrize("family", ["t5", "llama"])
def test_a_row_gets_the_first_passes_of_a_full_run_whatever_its_batch_and_the_cache(nmt, family, tmp_path):
    settings = {"nmt": nmt(family), "features": "tp,d_tp,d_var", "passes": PASSES, "precision": "fp32"}
    full = Scorer.untrained("en-de", cache=tmp_path, **settings)
    (view,) = full._predictor.model.gatherer.nmt_views
    by_pass = [trace.pass_logprobs.mean(1).tolist() for trace in tiny.trace(view, PAIRS, Needs(pass_logprobs=True))]
    tolerance = statistics.median(standard_error(own[:8]) for own in by_pass)
    counts = [next((n for n in (4, 8, 12) if standard_error(own[:n]) < tolerance), PASSES) for own in by_pass]
    assert len(set(counts)) > 2

    for cache, size in ((tmp_path, 16), (False, 1)):
        early = Scorer.untrained("en-de", cache=cache, pass_tolerance=tolerance, **settings)
        estimates = early.score(PAIRS, batch_size=size)
        for estimate, whole, own, count in zip(estimates, full.score(PAIRS), by_pass, counts, strict=True):
            expected = [whole.features["forward.tp"], statistics.fmean(own[:count]), statistics.pvariance(own[:count])]
            assert list(estimate.features.values()) == pytest.approx(expected, abs=1e-5)
    assert f"pass_tolerance:{tolerance}" in early.signature


def test_the_flag_stops_after_one_round_when_any_error_will_do(cli, nmt, tmp_path):
    tiny.write_jsonl(rows := tmp_path / "rows.jsonl", [{"src": src, "mt": mt} for src, mt in PAIRS])
    command = ["score", "-i", rows, "--lang", "en-de", "--nmt", nmt("t5"), "--precision", "fp32"]
    early, four, full = (cli(*command, *flags)[1] for flags in (["--pass-tolerance", 99], ["--passes", 4], []))
    assert early == four != full
    assert "at least 0" in cli(*command, "--pass-tolerance", -1)[2]
