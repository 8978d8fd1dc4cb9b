import json
import math
import os
import random
import shutil
import unicodedata

import pytest
import torch

from joint_qe import JointQeError, Scorer, Segment
from joint_qe.nmt.backends import encoder_decoder
from joint_qe.nmt.cache import TraceCache
from joint_qe.training.exporting import export_checkpoint

import tiny

PAIRS = [*tiny.PAIRS, *tiny.parallel(20), tiny.PAIRS[0]]


def numbers(estimates):
    return [
        value
        for each in estimates
        for value in (
            each.score,
            *each.features.values(),
            *(i.p_bad for i in each.mt_words + each.src_words + each.gaps),
        )
    ]


@pytest.fixture(scope="module")
def scorer(saved_model):
    return Scorer.load(saved_model, precision="fp32", cache=False)


@pytest.mark.parametrize("batch_size", [1, 3, 100])
def test_scores_are_the_same_for_any_batch_size_and_order(scorer, batch_size):
    order = random.Random(batch_size).sample(range(len(PAIRS)), len(PAIRS))
    expected = scorer.score(PAIRS)
    shuffled = scorer.score([PAIRS[index] for index in order], batch_size=batch_size)
    assert [each.id for each in shuffled] == list(range(len(PAIRS)))
    assert numbers(shuffled) == pytest.approx(numbers(expected[index] for index in order), abs=1e-4)


def test_the_cache_changes_no_score_and_a_second_run_computes_nothing(nmt, tmp_path, monkeypatch):
    def score(cache):
        settings = {"features": "all", "passes": 3, "precision": "fp32"}
        return Scorer.untrained("en-de", nmt=nmt("t5"), cache=cache, **settings).score(tiny.PAIRS)

    expected = score(False)
    assert score(tmp_path) == expected
    monkeypatch.setattr(encoder_decoder, "trace_pairs", lambda *_: pytest.fail("computed"))
    assert score(tmp_path) == expected


@pytest.mark.parametrize(
    "change", [{"seed": 2}, {"passes": 3}, {"dropout": 0.5}, {"precision": "bf16"}, {"lang": "de-en"}, {"nmt": "flan"}]
)
def test_the_cache_is_keyed_by_weights_and_options(nmt, tmp_path, change):
    def score(cache, **settings):
        settings = {"lang": "en-de", "passes": 2, "precision": "fp32", **settings}
        settings["nmt"] = nmt(settings.get("nmt", "t5"))
        return Scorer.untrained(cache=cache, **settings).score(tiny.PAIRS)

    first = score(tmp_path)
    assert first != score(tmp_path, **change) == score(False, **change)


def test_a_full_cache_drops_its_oldest_traces(tmp_path):
    cache = TraceCache(str(tmp_path), max_bytes=200_000)
    keys = [bytes([index]) for index in range(100)]
    for key in keys:
        cache.write({key: bytes(8000)})
    assert set(keys[-10:]) <= set(cache.read(keys)) < set(keys[50:])
    assert cache.path.stat().st_size < 250_000


def test_a_damaged_cache_is_a_warning(nmt, tmp_path, caplog):
    TraceCache(str(tmp_path)).path.write_bytes(b"not a database" * 100)
    scores = [Scorer.untrained("en-de", nmt=nmt("t5"), cache=cache).score(tiny.PAIRS) for cache in (tmp_path, False)]
    assert scores[0] == scores[1]
    assert "going on without the trace cache" in caplog.text


def test_decomposed_accents_score_the_same_and_offsets_are_the_rows_own(scorer):
    pair = ("the grün cat", "grün Katze, grün")
    composed, decomposed = scorer.score([pair, tuple(unicodedata.normalize("NFD", text) for text in pair)])
    assert numbers([decomposed]) == pytest.approx(numbers([composed]), abs=1e-5)
    assert [(word.start, word.end) for word in decomposed.mt_words] == [(0, 5), (6, 11), (11, 12), (13, 18)]
    assert all(decomposed.mt[word.start : word.end] == word.text for word in decomposed.mt_words)


@pytest.mark.parametrize("is_trained", [True, False])
def test_empty_and_copied_rows_are_flagged_and_an_empty_translation_ranks_last(scorer, nmt, is_trained):
    scorer = scorer if is_trained else Scorer.untrained("en-de", nmt=nmt("t5"))
    estimates = scorer.score([("the cat", " "), ("", "die"), ("", ""), ("the cat", "the  cat"), ("the cat", "die")])
    assert [each.flags for each in estimates] == [["empty"], ["empty"], ["empty"], ["copy"], []]
    assert all(math.isfinite(each.score) and each.score > estimates[0].score for each in estimates[1:])
    assert len(estimates[0].gaps) == 1


def test_a_word_that_the_model_never_saw_gets_no_tag(scorer):
    (estimate,) = scorer.score([("the cat", "Katze " * 200)])
    seen = [word.tag is not None for word in estimate.mt_words]
    assert estimate.flags == ["loop", "truncated"]
    assert seen == sorted(seen, reverse=True)
    assert 0 < sum(seen) < 200
    assert [gap.tag is not None for gap in estimate.gaps] == [*seen, False]
    assert all(word.tag for word in estimate.src_words)
    assert estimate.to_dict()["mt_words"][-1] == {"text": "Katze", "start": 1194, "end": 1199}


def test_the_untrained_score_is_the_mean_over_views(nmt):
    scorer = Scorer.untrained("en-de", nmt=nmt("t5"), reverse_nmt=nmt("t5"), logged=True, passes=2)
    (estimate,) = scorer.score([Segment("the cat", "die", tokens=["die"], logprobs=[-1, -2])])
    assert list(estimate.features) == ["forward.d_tp", "reverse.d_tp", "logged.tp"]
    assert estimate.features["logged.tp"] == -1.5
    assert estimate.score == pytest.approx(sum(estimate.features.values()) / 3)


def test_a_model_that_needs_the_logged_view_says_so(xlmr, tmp_path):
    scorer = Scorer.load(tiny.save(tiny.joint_model(xlmr, logged=True), tmp_path))
    with pytest.raises(JointQeError, match=r"row 0 .*--logprobs"):
        scorer.score(tiny.PAIRS[:1])


def test_one_pair_that_is_not_in_a_list_is_refused(scorer):
    with pytest.raises(JointQeError, match="list of"):
        scorer.score(("Hi", "Ho"))


def test_the_signature_follows_the_settings(saved_model):
    signature = Scorer.load(saved_model, passes=5, seed=9, precision="fp32").signature
    assert signature.endswith("|views:forward+reverse|passes:5|seed:9|precision:fp32")
    with pytest.raises(JointQeError, match="trained with 3 passes"):
        Scorer.load(saved_model, passes=0)


def newer(path):
    path.write_text(json.dumps({**json.loads(path.read_text()), "format_version": 99}))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.safetensors", lambda path: os.truncate(path, path.stat().st_size - 9), "cut off"),
        ("forward/source.symbols", lambda path: os.truncate(path, 30), "cut off"),
        ("encoder/tokenizer.json", os.remove, "cut off"),
        ("joint_qe.json", lambda path: os.truncate(path, 30), "cut off"),
        ("joint_qe.json", os.remove, "not a joint-qe model folder"),
        ("joint_qe.json", newer, "newer format 99"),
    ],
)
def test_a_damaged_model_folder_says_what_is_wrong(saved_model, tmp_path, name, damage, message):
    damage(shutil.copytree(saved_model, tmp_path / "model") / name)
    with pytest.raises(JointQeError, match=message):
        Scorer.load(tmp_path / "model")


class MakesAFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_bad_checkpoints_say_what_is_wrong_and_run_no_code(nmt, tmp_path):
    torch.save({"model": MakesAFolder(tmp_path / "ran")}, tmp_path / "code.pt")
    torch.save({"task_state": {"joint_qe": {"format_version": 99}}}, tmp_path / "newer.pt")
    (tmp_path / "cut.pt").write_bytes((tmp_path / "newer.pt").read_bytes()[:-50])
    cases = {"code.pt": "will not be run", "newer.pt": "newer format", "cut.pt": "cut off", "none.pt": "no such file"}
    for name, message in {**cases, nmt("fairseq_bpe") / "en-de.pt": "not a joint-qe checkpoint"}.items():
        with pytest.raises(JointQeError, match=message):
            export_checkpoint(tmp_path / name, tmp_path / "model")
    for name in ("code.pt", "cut.pt"):
        with pytest.raises(JointQeError, match=cases[name]):
            Scorer.untrained(nmt=tmp_path / name)
    assert not (tmp_path / "ran").exists()
    assert not (tmp_path / "model").exists()
