"""Streams, bad rows that are skipped, the shapes of Python's rows, threads, workers and OpusFilter."""

import json
import math
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from joint_qe import JointQeError, Scorer, Segment

import tiny
from tiny import scoring


@pytest.fixture
def scorer(shipped):
    return Scorer.load("base", precision="fp32")


def scores(estimates):
    return [estimate.score for estimate in estimates]


def test_a_stream_answers_a_row_before_it_asks_for_the_next(scorer):
    asked = []
    stream = scorer.stream(asked.append(pair) or pair for pair in tiny.PAIRS)
    assert [len(asked) for _ in stream] == [1, 2, 3, 4]
    batches = []
    list(scorer.stream(iter(tiny.PAIRS), read_ahead=512, on_progress=batches.append))
    assert batches == [4]


@pytest.mark.parametrize("kind", ["jsonl", "tsv"])
def test_score_answers_each_line_of_a_pipe(kind):
    command = [sys.executable, "-m", "joint_qe", "score", "-i", "-", "--input-format", kind, "--model=untrained", "-q"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write("src\tmt\ttokens\tlogprobs\n" * (kind == "tsv"))
        with ThreadPoolExecutor(1) as reader:
            try:
                for score in (-1, -2, -3):
                    line = json.dumps(scoring(score)) if kind == "jsonl" else f"a\tb\tb\t{score}"
                    print(line, file=process.stdin, flush=True)
                    assert float(reader.submit(process.stdout.readline).result(120)) == score
            finally:
                process.stdin.close()
    assert process.returncode == 0


def test_skipped_rows_keep_their_places(cli, logged_cli, files, caplog):
    good = [json.dumps(scoring(score)).encode() for score in (-1, -2)]
    bad = [b"{broken", b'{"src": "a"}', b'{"src": "a", "mt": "\xe4"}', b'{"src": "a", "mt": "no logprobs"}']
    Path("in.jsonl").write_bytes(b"\n".join([bad[0], good[0], *bad[1:], good[1]]))
    assert logged_cli("score", "-i", "in.jsonl")[0] == 1
    status, out, error = logged_cli("score", "-i", "in.jsonl", "--on-error", "skip")
    assert (status, out, "4 skipped" in error) == (0, "\n-1.000000\n\n\n\n-2.000000\n", True)
    assert "skipped in.jsonl, line 3: it has no mt" in caplog.text
    for name in ("out.jsonl", "out.tsv"):
        logged_cli("score", "-i", "in.jsonl", "--on-error", "skip", "-o", name)
    assert [(row["id"], "error" in row) for row in tiny.read_jsonl("out.jsonl")] == [
        (n, n not in (1, 5)) for n in range(6)
    ]
    assert [line.split("\t")[2] for line in Path("out.tsv").read_text().splitlines()] == [
        "score",
        "",
        "-1",
        "",
        "",
        "",
        "-2",
    ]
    assert cli("report", "out.jsonl")[0] == 0


def test_a_bad_item_harms_no_other(scorer):
    first, bad, last = scorer.score([tiny.PAIRS[0], ("a", None), tiny.PAIRS[1]], on_error="skip")
    assert (bad.id, math.isnan(bad.score), "item 1: mt must be text" in bad.error) == (1, True, True)
    assert scores([first, last]) == pytest.approx(scores(scorer.score(tiny.PAIRS[:2])), abs=1e-3)


def test_dicts_and_a_dataframe_score_as_pairs_do(scorer):
    rows = [{"src": src, "mt": mt, "ref": "unused"} for src, mt in tiny.PAIRS]
    frame = pd.DataFrame(rows).assign(id=[7, 8, 9, 10], system=["a", None, None, None])
    assert scores(scorer.score(rows)) == scores(scorer.score(frame)) == scores(scorer.score(tiny.PAIRS))
    assert [(row.id, row.system) for row in scorer.score(frame)[:2]] == [(7, "a"), (8, None)]
    with pytest.raises(JointQeError, match=r"item 0 has the keys \['source'\]"):
        scorer.score([{"source": "a"}])


def test_threads_share_a_scorer(saved_model):
    scorer = Scorer.load(saved_model, precision="fp32", cache=False)
    jobs = [[(row["src"], row["mt"]) for row in tiny.labelled_rows(3, seed)] for seed in range(12)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(scorer.score, jobs)) == [scorer.score(job) for job in jobs]


def test_a_scorer_can_be_sent_to_another_process(scorer, tmp_path):
    script = "import pickle, sys; own, rows = pickle.load(sys.stdin.buffer); print([e.score for e in own.score(rows)])"
    sent = pickle.dumps((scorer, tiny.PAIRS))
    done = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True, check=True, cwd=tmp_path)
    assert json.loads(done.stdout) == pytest.approx(scores(scorer.score(tiny.PAIRS)), abs=1e-3)
    copied = pickle.loads(pickle.dumps(Scorer.untrained(logged=True)))
    assert scores(copied.score([Segment("a", "b", tokens=["b"], logprobs=[-2])])) == [-2]


def test_an_opusfilter_config_keeps_what_filter_keeps(cli, files, scorer):
    from opusfilter.opusfilter import OpusFilter

    rows = [*tiny.labelled_rows(30), {"src": "same", "mt": "same"}]
    for side in ("src", "mt"):
        Path(side).write_text("".join(f"{row[side]}\n" for row in rows))
    ranked = sorted(scores(scorer.score(rows)))
    threshold = (ranked[14] + ranked[15]) / 2
    ours = {
        "JointQeFilter": {"model": "base", "threshold": threshold, "precision": "fp32"},
        "module": "joint_qe.opusfilter",
    }
    step = {"type": "filter", "parameters": {"inputs": ["src", "mt"], "outputs": ["o.src", "o.mt"], "filters": [ours]}}
    OpusFilter({"common": {"output_directory": "."}, "steps": [step]}).execute_steps()
    cli("filter", "-s", "src", "-t", "mt", "--precision", "fp32", "--min-score", threshold, "-o", "k.src", "k.mt")
    assert Path("o.mt").read_text() == Path("k.mt").read_text()
    assert 10 < len(Path("o.mt").read_text().splitlines()) < 20
