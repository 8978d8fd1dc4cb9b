"""Resuming, sharing work, and the trace cache under strain."""

import subprocess
import sys
import tracemalloc

import pytest

from joint_qe import Scorer
from joint_qe.model.predictor import NeuralPredictor
from joint_qe.nmt.cache import TraceCache
from joint_qe.nmt.transformer import Transformer

import tiny
from commands import run

KILLED_AT_BATCH = """
import itertools, os, signal, sys
from joint_qe.cli import main
from joint_qe.model.predictor import NeuralPredictor

batches, call = itertools.count(), NeuralPredictor.__call__
NeuralPredictor.__call__ = lambda *a: os.kill(os.getpid(), signal.SIGKILL) if next(batches) == 70 else call(*a)
main(sys.argv[1:])
"""


@pytest.fixture
def computed(monkeypatch):
    rows, call = [], NeuralPredictor.__call__
    monkeypatch.setattr(NeuralPredictor, "__call__", lambda self, batch: rows.extend(batch) or call(self, batch))
    return rows


@pytest.fixture
def long_input(files):
    rows = [tiny.scoring(-n / 999, f"{src} {n}", mt) for n, (src, mt) in enumerate(tiny.parallel(1200))]
    return tiny.write_jsonl(files / "in.jsonl", rows)


def test_a_killed_run_resumes_to_the_same_rows(cli, files, long_input, nmt, computed):
    score = ["score", "-i", long_input, "--lang", "en-de", "--nmt", nmt("t5", 1), "--passes", "1", "--no-cache"]
    (files / "killed.py").write_text(KILLED_AT_BATCH)
    before = set(files.iterdir())
    assert run(files / "killed.py", *score, "-o", "out.jsonl", check=False).returncode == -9
    assert {path.name for path in set(files.iterdir()) - before} == {".out.jsonl.partial", ".out.jsonl.partial-journal"}

    resume = [*score, "-o", "out.jsonl", "--resume"]
    assert "the scorer has changed" in cli(*resume, "--seed", 2)[2]
    assert "the output format has changed" in cli(*resume, "--format", "tsv")[2]
    whole = long_input.read_text()
    long_input.write_text(whole.replace(" 1199", " 9911"))
    assert "the input has changed" in cli(*resume)[2]
    long_input.write_text(whole)

    assert (cli(*resume)[0], len(computed)) == (0, 1200 - 1024)
    assert {path.name for path in set(files.iterdir()) - before} == {"out.jsonl"}
    assert (files / "out.jsonl").read_text() == cli(*score, "--format", "jsonl")[1]


def test_an_interrupted_filter_resumes_and_without_the_flag_starts_again(cli, files, long_input, monkeypatch, computed):
    command = ["filter", "-i", long_input, "--model", "untrained", "--best-share", 0.5, "-o", "kept.jsonl"]
    call = NeuralPredictor.__call__

    def interrupted(self, batch):
        if batch[0].segment.id >= 512:
            raise KeyboardInterrupt
        return call(self, batch)

    for flags, rows in ((["--resume"], 1200), ([], 512 + 1200)):
        computed.clear()
        with monkeypatch.context() as patch:
            patch.setattr(NeuralPredictor, "__call__", interrupted)
            assert cli(*command)[0] == 130
        assert (cli(*command, *flags)[0], len(computed)) == (0, rows)
        assert (files / "kept.jsonl").read_text().splitlines() == long_input.read_text().splitlines()[:600]


def test_repeated_pairs_are_computed_once_and_keep_their_own_ids(saved_model, computed):
    estimates = Scorer.load(saved_model).score(tiny.PAIRS * 3)
    assert (len(computed), [each.id for each in estimates]) == (4, list(range(12)))
    assert estimates[0].mt_words == estimates[4].mt_words is not estimates[8].mt_words


def test_systems_share_the_encoding_of_a_source(nmt, monkeypatch):
    sequences, encode = [], Transformer.encode
    monkeypatch.setattr(Transformer, "encode", lambda *a: sequences.append(a[2].count) or encode(*a))
    pairs = [(src, f"{mt} {extra}") for extra in ("", "die Katze " * 5) for src, mt in tiny.PAIRS]
    Scorer.untrained("en-de", nmt=nmt("t5"), passes=3, cache=False).score(pairs, batch_size=2)
    assert sum(sequences) == 4 * 3


def test_memory_stays_flat_as_the_input_grows(logged_cli, files):
    def peak(count):
        rows = tiny.write_jsonl(files / "in.jsonl", (tiny.scoring(-1, f"row {n}") for n in range(count)))
        tracemalloc.start()
        logged_cli("score", "-i", rows, "-o", "out.jsonl")
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10)
    assert peak(6000) < 1.2 * peak(1600)


WRITER = """
import itertools, sys
from joint_qe.nmt.cache import TraceCache

cache = TraceCache(sys.argv[1])
for n in itertools.count():
    cache.write({f"{sys.argv[2]}{n}-{part}".encode(): bytes([n % 256]) * 5000 for part in range(20)})
    if n == 20:
        print(flush=True)
"""


def test_the_cache_survives_two_writers_that_are_killed_and_can_be_cleared(cli, tmp_path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, n], stdout=subprocess.PIPE) for n in "ab"]
    for writer in writers:
        with writer:
            writer.stdout.readline()
            writer.kill()
    cache = TraceCache(str(tmp_path))
    assert cache.read([b"a20-19", b"b20-0"]) == {b"a20-19": bytes([20]) * 5000, b"b20-0": bytes([20]) * 5000}
    assert cache.count() % 20 == 0
    assert f": {cache.count():,} entries" in cli("cache", "--cache-dir", tmp_path)[1]
    assert ": 0 entries, 0.0 MB" in cli("cache", "clear", "--cache-dir", tmp_path)[1]
