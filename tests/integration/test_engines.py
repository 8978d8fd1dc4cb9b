"""NMT models as users really have them."""

import json
import logging
import shutil

import boostedprob
import numpy as np
import pytest
import safetensors.torch
import torch
import transformers as tf

from joint_qe import JointQeError, Scorer, Segment
from joint_qe.model.encoder import Encoder
from joint_qe.nmt.backends import fairseq_codec
from joint_qe.nmt.backends.fairseq_codec import Splitter
from joint_qe.nmt.backends.registry import open_tracer
from joint_qe.nmt.boosting import boosted_probabilities
from joint_qe.options import ViewOptions
from joint_qe.text.batching import Row

import tiny
from stock import load_stock


def score(folder, lang="en-de"):
    return Scorer.untrained(lang, nmt=folder, passes=0, precision="fp32", cache=False).score(tiny.PAIRS[:1])[0].score


@pytest.fixture
def copy(nmt, tmp_path):
    return lambda family: shutil.copytree(nmt(family), tmp_path / family)


def add_to_checkpoint(folder, **extra_state):
    state = torch.load(folder / "en-de.pt", weights_only=False)
    state["extra_state"] |= extra_state
    torch.save(state, folder / "en-de.pt")


def test_a_checkpoint_with_the_meters_of_eval_bleu_loads(nmt, copy):
    from fairseq import metrics

    with metrics.aggregate(new_root=True) as meters:
        metrics.log_scalar("_bleu_counts", np.array([9, 5, 3, 1]))
    add_to_checkpoint(folder := copy("fairseq_bpe"), metrics={"valid": meters.state_dict()}, best=np.float64(21.5))
    assert score(folder) == score(nmt("fairseq_bpe"))


def test_code_inside_an_array_is_still_refused(copy, tmp_path):
    class Copier:
        def __reduce__(self):
            return shutil.copyfile, (__file__, str(tmp_path / "ran"))

    add_to_checkpoint(folder := copy("fairseq_bpe"), best=np.array([Copier()]))
    with pytest.raises(JointQeError, match="pickled code will not be run"):
        score(folder)
    assert not (tmp_path / "ran").exists()


def test_fast_bpe_codes_merge_with_the_end_of_word_on_the_last_letter():
    splitter = Splitter("en", b"l o 90\nlo w</w> 70\ne r</w> 50\n", is_bpe=True)
    assert splitter.split("low lower lo") == ["low", "lo@@", "w@@", "er", "l@@", "o"]


def test_an_engine_with_fast_bpe_codes_scores_and_broken_codes_are_named(nmt, copy):
    codes = copy("fairseq_bpe") / "bpecodes"
    _, *merges = codes.read_text().splitlines()
    codes.write_text("".join(f"{merge} 7\n" for merge in merges))
    assert score(codes.parent) == score(nmt("fairseq_bpe"))
    codes.write_text("#version: 0.2\na b\nc\n")
    with pytest.raises(JointQeError, match="bpecodes: line 3 of the BPE codes is not a merge"):
        score(codes.parent)


@pytest.mark.parametrize("part", ["nmt", "encoder"])
def test_missing_weights_are_named(nmt, xlmr, tmp_path, part):
    folder = shutil.copytree(nmt("marian") if part == "nmt" else xlmr, tmp_path / "model")
    weights = safetensors.torch.load_file(folder / "model.safetensors")
    del weights[name := next(name for name in weights if ".1." in name)]
    safetensors.torch.save_file(weights, folder / "model.safetensors")
    with pytest.raises(JointQeError, match=f"lack the weights {name};"):
        score(folder) if part == "nmt" else Encoder.from_pretrained(str(folder))


def test_transformers_is_told_not_to_fetch_kernels(xlmr, nmt, monkeypatch):
    asked, stock = [], tf.PreTrainedModel.set_use_kernels
    monkeypatch.setattr(tf.PreTrainedModel, "set_use_kernels", lambda *a, **k: asked.append(a[1]) or stock(*a, **k))
    tiny.joint_model(xlmr, nmt=nmt("t5"))
    assert asked == [False, False]


def test_a_marian_model_with_three_letter_codes_has_one_direction(nmt, copy):
    path = copy("marian") / "tokenizer_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"source_lang": "eng", "target_lang": "gem"}))
    assert score(path.parent) == score(nmt("marian"))
    with pytest.raises(JointQeError, match="cannot translate fr-de, only eng-gem"):
        score(path.parent, "fr-de")


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_locale_tags_choose_their_languages(nmt, family):
    assert score(nmt(family), "EN_us-de-AT") == score(nmt(family))


def test_boosted_prob_is_its_authors_and_gives_the_words_their_confidence(nmt):
    stock, settings = load_stock("marian", nmt("marian")), {"passes": 0, "precision": "fp32"}
    pairs = [*tiny.PAIRS, *tiny.parallel(20)]
    boosted, plain = (
        Scorer.untrained("en-de", nmt=nmt("marian"), features=features, **settings).score(pairs)
        for features in ("tp,boosted_prob", "tp")
    )
    for estimate, pair in zip(boosted, pairs, strict=True):
        source, start, target = stock.encode(*pair)
        expected = boostedprob.calculate_boostedprob(
            stock.distributions(source, start, target)[0], torch.tensor(target)
        )
        assert estimate.features["forward.boosted_prob"] == pytest.approx(expected.mean().item(), abs=1e-5)
    gains = [
        a.confidence / b.confidence
        for x, y in zip(boosted, plain, strict=True)
        for a, b in zip(x.mt_words, y.mt_words, strict=True)
    ]
    assert (min(gains) == pytest.approx(1, abs=1e-3), max(gains) > 1.5) == (True, True)


def test_boosted_prob_by_hand():
    top = torch.tensor([[0.5, 0.4, 0.05, 0.05]] * 2 + [[0.25] * 4]).log()
    chosen = torch.tensor([1, 2, 0])
    boosted = boosted_probabilities(top, torch.arange(4).expand(3, 4), top[range(3), chosen], chosen)
    assert boosted.tolist() == pytest.approx([0.9, 0.05, 0.25])


@pytest.mark.parametrize(
    ("lang", "name", "text", "words"),
    [
        ("en", None, "it's well-known", "it &apos;s well @-@ known"),
        ("en", "moses", "it's well-known", "it &apos;s well-known"),
        ("en", "none", "it &apos;s so", "it &apos;s so"),
        ("zh", "jieba", "他监督同事们。", "他 监督 同事 们 。"),
        ("ne", "indic", "यो घ\u200dर हो|", "यो घर हो ।"),
    ],
)
def test_an_engines_preprocessing_can_be_named(lang, name, text, words):
    pieces = Splitter(lang, b"#version: 0.2\nq q\n", is_bpe=True, preprocessing=name).split(text)
    assert " ".join(pieces).replace("@@ ", "") == words


@pytest.mark.parametrize(
    ("lang", "text", "advice"),
    [
        ("zh", "汉密尔顿在选任统治下监督他的同事们", "zh=jieba"),
        ("ne", "घर", "ne=indic"),
        ("en", "it &apos;s", "en=none"),
        ("en", "ca@@ t", "raw text"),
    ],
)
def test_text_that_looks_wrongly_tokenised_gets_one_warning(monkeypatch, lang, text, advice):
    warnings, splitter = [], Splitter(lang, b"#version: 0.2\nq q\n", is_bpe=True)
    monkeypatch.setattr(fairseq_codec.logger, "warning", lambda message, *values: warnings.append(message % values))
    Splitter("en", splitter.content, is_bpe=True).split("It's a well-known cat@example.org")
    splitter.split(text), splitter.split(text)
    assert [advice in warning for warning in warnings] == [True]


def test_a_row_may_bring_its_own_subwords_and_the_options_reach_the_engine(nmt):
    def trace(segment, **options):
        view = open_tracer("forward", str(nmt("fairseq_spm")), ViewOptions(**options))
        symbols = view.codec._symbols[1]
        return [symbols[index] for index in view.reader(Row.of(segment)).pair.target[:-1]]

    letters = Segment("the cat", "die Katze.", tokens=list("▁die▁Katze."), logprobs=[-1] * 11)
    assert trace(letters, own_subwords=True) == letters.tokens != trace(letters)
    assert trace(Segment("the cat", "die Katze."), own_subwords=True) == trace(letters)
    assert "".join(trace(letters, preprocessing="de=moses")) == "▁die▁Katze▁."


def test_python_callers_get_no_report_of_the_weights_that_we_never_use(tmp_path, caplog, monkeypatch):
    folder = tiny.make_xlmr(tmp_path / "xlmr")
    tf.XLMRobertaForMaskedLM(tf.AutoConfig.from_pretrained(folder)).save_pretrained(folder)
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)
    with caplog.at_level(logging.WARNING, logger="transformers"):
        Encoder.from_pretrained(str(folder))
        assert "lm_head" not in caplog.text
        tf.AutoModel.from_pretrained(folder)  # the caller's own loading still reports
        assert "lm_head" in caplog.text
