"""The Ray Data recipe, on a local cluster that loses a worker."""

import os
import subprocess
import sys
import time

import pandas as pd
import psutil
import pytest

from joint_qe import Scorer

import commands
import tiny


def test_each_row_comes_once_with_its_score_though_an_actor_is_killed(tiny_release, tmp_path):
    rows, model = pd.DataFrame(tiny.labelled_rows(6000))[["src", "mt"]].reset_index(), tiny_release / "base-v1"
    (tmp_path / "in").mkdir()
    for shard in range(24):
        rows[shard::24].to_parquet(tmp_path / f"in/{shard}.parquet", index=False)
    command = [sys.executable, commands.ROOT / "recipes/ray_data.py", tmp_path / "in", tmp_path / "out"]
    command += ["--model", model, "--precision", "fp32", "--min-score", "50", "--cpus", "0.5"]
    environment = os.environ | {"RAY_ADDRESS": "local", "RAY_USAGE_STATS_ENABLED": "0"}
    with open(tmp_path / "log", "w") as log, subprocess.Popen(command, stdout=log, stderr=log, env=environment) as run:
        try:
            while run.poll() is None and not any(tmp_path.glob("out/*.parquet")):
                time.sleep(0.02)
            assert run.poll() is None, (tmp_path / "log").read_text()
            actors = [own for own in psutil.Process(run.pid).children(True) if "Scoring" in title_of(own)]
            assert actors
            for actor in actors:
                actor.kill()
            assert run.wait(300) == 0, (tmp_path / "log").read_text()
        finally:
            run.kill()
    expected = Scorer.load(model, precision="fp32").score(rows)
    kept = {row.id: row.score for row in expected if row.score >= 50 and not row.flags}
    output = pd.read_parquet(tmp_path / "out").sort_values("index")
    assert 0 < len(kept) < len(rows)
    assert list(output["index"]) == list(kept)
    assert list(output["qe_score"]) == pytest.approx(list(kept.values()), abs=1e-3)


def title_of(process):
    try:
        return " ".join(process.cmdline())
    except psutil.Error:  # it has ended
        return ""
