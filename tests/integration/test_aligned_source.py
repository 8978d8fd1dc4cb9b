import math

import pytest
import torch

from joint_qe import Scorer
from joint_qe.model.aligning import aligned_logits
from joint_qe.model.decoder import estimate_rows

import tiny


def test_a_source_word_takes_the_logit_of_the_mt_word_that_points_its_way():
    east, north, between = [5.0, 0.0], [0.0, 0.1], [2.0, 2.0]
    src, mt = torch.tensor([[north, between, east]] * 3), torch.tensor([[east, north]] * 3)
    # Then a row whose second MT word was cut off, and a row with no MT.
    seen = torch.tensor([[True, True], [True, False], [False, False]])
    carried = aligned_logits(src, mt, seen, torch.tensor([[1.0, -3.0], [7.0, 100.0], [5.0, 5.0]]).unsqueeze(2))
    assert carried.flatten().tolist() == pytest.approx([-3, (1 - 3) / 2, 1, 7, 7, 7, 0, 0, 0], abs=1e-4)


def test_the_weights_are_a_softmax_of_thirty_times_the_cosine():
    src, mt = torch.tensor([[[1.0, 0.0]]]), torch.tensor([[[1.0, 0.0], [0.96, 0.28]]])
    carried = aligned_logits(src, mt, torch.tensor([[True, True]]), torch.tensor([[[1.0], [0.0]]]))
    assert carried.item() == pytest.approx(1 / (1 + math.exp(-30 * 0.04)), abs=1e-5)


def test_source_words_follow_the_mt_head_and_do_not_train_it(xlmr):
    model = tiny.joint_model(xlmr, aligned_source=True)
    before = tiny.forward(model).heads["src"]
    before.sum().backward()
    assert all(weight.grad is None for weight in model.estimator.heads["mt"].parameters())
    model.estimator.heads["mt"][-1].bias.data += 3
    torch.testing.assert_close(tiny.forward(model).heads["src"], before + 3 / 2)


def p_bad(estimates):
    return [word.p_bad for estimate in estimates for word in estimate.src_words]


def test_a_row_s_verdicts_do_not_depend_on_its_batch(xlmr):
    model, rows = tiny.joint_model(xlmr, aligned_source=True), tiny.rows([*tiny.PAIRS, ("the cat", "")])
    model.estimator.heads["mt"][-1].weight.data *= 100  # or every MT word has nearly the same logit
    alone = p_bad(estimate_rows(model, [row])[0] for row in rows)
    assert p_bad(estimate_rows(model, rows)) == pytest.approx(alone, abs=1e-4)


def test_without_an_mt_head_the_source_head_stands_alone(xlmr):
    plain, aligned = (tiny.forward(tiny.joint_model(xlmr, "src", aligned_source=on)) for on in (False, True))
    assert torch.equal(plain.heads["src"], aligned.heads["src"])


def test_a_saved_model_stays_aligned(xlmr, tmp_path):
    model = tiny.joint_model(xlmr, aligned_source=True)
    loaded = Scorer.load(tiny.save(model, tmp_path / "model"), precision="fp32").score(tiny.PAIRS)
    assert p_bad(loaded) == pytest.approx(p_bad(estimate_rows(model, tiny.rows())), abs=1e-5)
