"""NMT models as users really have them."""

import json
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers as tf

from joint_qe import JointQeError, Scorer
from joint_qe.model.encoder import Encoder
from joint_qe.nmt.backends.fairseq_codec import Splitter

import tiny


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
