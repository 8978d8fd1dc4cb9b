import json
import math

import pytest
import torch

from joint_qe import Scorer
from joint_qe.model.aligning import aligned_logits
from joint_qe.model.encoder import UNSEEN, Layout

import tiny


def layout_of(mt_words, src_words):
    return Layout([], range(0), range(0), mt_words, src_words, UNSEEN, False)


def test_a_source_word_takes_the_logit_of_the_mt_word_that_points_its_way():
    east, north, between = [5.0, 0.0], [0.0, 0.1], [2.0, 2.0]
    states = torch.tensor([[east, north, between, east, north]] * 3)
    layouts = [layout_of([0, 1], [4, 2, 3]), layout_of([0, UNSEEN], [4]), layout_of([], [3])]
    carried = aligned_logits(states, layouts, torch.tensor([1.0, -3.0, 7.0, 100.0]))
    # Then a row whose second MT word was cut off, and a row with no MT.
    assert carried.tolist() == pytest.approx([-3, (1 - 3) / 2, 1, 7, 0], abs=1e-4)


def test_the_weights_are_a_softmax_of_thirty_times_the_cosine():
    states = torch.tensor([[[1.0, 0.0], [0.96, 0.28], [1.0, 0.0]]])
    carried = aligned_logits(states, [layout_of([0, 1], [2])], torch.tensor([1.0, 0.0]))
    assert carried.item() == pytest.approx(1 / (1 + math.exp(-30 * 0.04)), abs=1e-5)


def test_source_words_follow_the_mt_head_and_do_not_train_it(xlmr):
    model, batch = tiny.joint_model(xlmr, aligned_source=True), tiny.rows()
    before = model(batch).tags["src"].logits
    before.sum().backward()
    assert all(weight.grad is None for weight in model.estimator.heads["mt"].parameters())
    model.estimator.heads["mt"][-2].bias.data += 3
    torch.testing.assert_close(model(batch).tags["src"].logits, before + 3 / 2)


def test_a_row_s_verdicts_do_not_depend_on_its_batch(xlmr):
    model, batch = tiny.joint_model(xlmr, aligned_source=True), tiny.rows([*tiny.PAIRS, ("the cat", "")])
    model.estimator.heads["mt"][-2].weight.data *= 100  # or every MT word has nearly the same logit
    alone = torch.cat([model([row]).tags["src"].logits for row in batch])
    torch.testing.assert_close(model(batch).tags["src"].logits, alone, atol=1e-3, rtol=0)


def test_without_an_mt_head_the_source_head_stands_alone(xlmr):
    plain, aligned = (tiny.joint_model(xlmr, "src", each)(tiny.rows()).tags["src"].logits for each in (False, True))
    assert torch.equal(plain, aligned)


@pytest.mark.parametrize(("aligned_source", "version"), [(False, 1), (True, 4)])
def test_only_an_aligned_model_has_the_new_format(xlmr, tmp_path, aligned_source, version):
    model = tiny.joint_model(xlmr, aligned_source=aligned_source)
    folder = tiny.save(model, tmp_path / "model")
    manifest = json.loads((folder / "joint_qe.json").read_text())
    assert manifest["format_version"] == version
    assert ("aligned_source" in manifest["estimator_options"]) == aligned_source
    loaded = [word.p_bad for each in Scorer.load(folder, precision="fp32").score(tiny.PAIRS) for word in each.src_words]
    assert loaded == pytest.approx(model(tiny.rows()).tags["src"].logits.sigmoid().tolist(), abs=1e-5)
