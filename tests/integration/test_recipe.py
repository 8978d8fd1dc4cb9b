"""The options that the shipped models' recipe is chosen among: the plain estimator, fewer layers, and ranking."""

import json
import math
import pickle
import random

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from fairseq_plugins.dataset import ByteDictionary, GroupedDataset
from joint_qe import JointQeError, Scorer, Segment
from joint_qe.model.decoder import estimate_rows
from joint_qe.model.joint import Output
from joint_qe.model.losses import ranking_loss
from joint_qe.records import Example
from joint_qe.text.batching import Row

import tiny

ROWS = [Row.of(Segment(src, mt, id=0)) for src, mt in tiny.PAIRS]


def test_the_plain_estimator_is_one_tanh_layer_on_the_stock_models_states(xlmr):
    model = tiny.joint_model(xlmr, "da", estimator="plain", encoder_layers=1, pooling="cls", features="none")
    batch = model.collator(ROWS[:1])
    stock = AutoModel.from_pretrained(xlmr)(batch.text.ids, output_hidden_states=True).hidden_states
    assert len(stock) > 2
    hidden, _, output = model.estimator.heads["da"]
    states = stock[1][0, 0] * 0.5 / model.statistics.encoder.deviation
    expected = output.weight @ torch.tanh(hidden.weight @ states + hidden.bias) + output.bias
    assert model(batch).heads["da"].item() == pytest.approx(expected.item(), abs=1e-6)


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_a_plain_model_of_fewer_layers_is_saved_with_what_a_reader_needs(xlmr, nmt, tmp_path, precision):
    evidence = {"nmt": nmt("t5"), "word_features": True, "hidden_states": True}
    model = tiny.joint_model(xlmr, estimator="plain", encoder_layers=1, **evidence)
    folder = tiny.save(model, tmp_path / "model")
    assert json.loads((folder / "joint_qe.json").read_text())["requires"] == ["encoder_layers", "plain_estimator"]
    expected = [estimate.score for estimate in estimate_rows(model, ROWS)]
    scores = [estimate.score for estimate in Scorer.load(folder, precision=precision).score(tiny.PAIRS)]
    assert scores == pytest.approx(expected, abs=1e-4 if precision == "fp32" else 1e-2)


def test_the_pretrained_separator_and_unscaled_states_are_the_stock_models_and_are_saved(xlmr, tmp_path):
    shape = {
        "estimator": "plain",
        "top_layers": 1,
        "pooling": "cls",
        "separator": "pretrained",
        "unscaled_states": True,
    }
    model = tiny.joint_model(xlmr, "da", features="none", **shape)
    model.statistics.encoder.variance.fill_(9)
    src, mt = tiny.PAIRS[0]
    ids = AutoTokenizer.from_pretrained(xlmr)(mt, src, return_tensors="pt").input_ids
    assert pickle.loads(pickle.dumps(model.collator))(ROWS[:1]).text.ids.tolist() == ids.tolist()
    hidden, _, output = model.estimator.heads["da"]
    expected = output(torch.tanh(hidden(AutoModel.from_pretrained(xlmr)(ids).last_hidden_state[0, 0]))).item()
    folder = tiny.save(model, tmp_path / "model")
    assert {"separator", "unscaled_states"} <= set(json.loads((folder / "joint_qe.json").read_text())["requires"])
    assert Scorer.load(folder, precision="fp32").score([(src, mt)])[0].da == pytest.approx(expected, abs=1e-6)


def test_more_layers_than_the_encoder_has_are_refused(xlmr):
    with pytest.raises(JointQeError, match="encoder_layers is 99"):
        tiny.joint_model(xlmr, encoder_layers=99)


def test_the_ranking_loss_by_hand(xlmr):
    model = tiny.joint_model(xlmr, "da")
    model.statistics.label_scaler("da").variance.fill_(16)  # so that a lead of 1 is odds of e to 1

    def loss(estimates, labels, groups):
        output, targets = Output(None, {"da": torch.tensor(estimates)}), {"da": torch.tensor(labels)}
        return ranking_loss(model, output, targets, torch.tensor(groups)).item()

    # The labels give odds of 3 to 1, and the estimates even odds. Both rows count, and the others have no partner.
    divergence = 0.75 * math.log(0.75 / 0.5) + 0.25 * math.log(0.25 / 0.5)
    assert loss([5.0, 5.0, 1.0, 9.0], [math.log(3), 0.0, math.nan, 0.0], [1, 1, 1, 2]) == pytest.approx(2 * divergence)
    assert loss([7.0, 5.0, -3.0, -4.0], [2.0, 0.0, 1.0, 0.0], [1, 1, 2, 2]) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("mix_lengths", [True, False])
def test_no_batch_parts_a_group_and_batches_stay_full(xlmr, mix_lengths):
    rng = random.Random(0)
    sizes = [*(rng.randint(1, 4) for _ in range(200)), 11]
    examples = [Example(Segment(*rng.choice(tiny.PAIRS), id=n)) for n, size in enumerate(sizes) for _ in range(size)]
    dataset = GroupedDataset(examples, tiny.joint_model(xlmr), ByteDictionary(), True, mix_lengths)
    np.random.seed(0)
    batches = dataset.batch_by_size(dataset.ordered_indices(), max_sentences=8)
    assert sorted(row for batch in batches for row in batch) == [*range(len(examples))] != sum(batches, [])  # noqa: RUF017
    homes = [sum(any(examples[row].segment.id == n for row in batch) for batch in batches) for n in range(200)]
    assert set(homes) == {1}
    assert max(map(len, batches)) == 8
    assert len(batches) <= 1.04 * len(examples) / 8


def test_ranking_trains_through_fairseq_and_needs_groups(cli, xlmr, tmp_path, caplog):
    rows = [row | {"id": number // 2} for number, row in enumerate(tiny.rated_rows(64))]
    data = tiny.prepare(tmp_path, {"train": rows, "valid": rows[:16]})
    command = ["train", data, "--config", "multilingual", f"model.encoder={xlmr}", "task.precision=fp32"]
    command += ["model.estimator=plain", "model.encoder_layers=1", "criterion.ranking_weight=1"]
    assert "set task.groups=true" in cli(*command, "-o", tmp_path / "refused")[2]
    for name, weight in (("ranked", 1), ("unranked", 0)):
        assert cli(*command, "task.groups=true", f"criterion.ranking_weight={weight}", "-o", tmp_path / name)[0] == 0
    ranked, unranked = (Scorer.load(tmp_path / name / "model").score(tiny.PAIRS) for name in ("ranked", "unranked"))
    assert ranked[0].score != pytest.approx(unranked[0].score, abs=1e-4)


def test_only_a_short_pair_is_read_in_the_frame_and_its_words_keep_their_places(xlmr, tmp_path):
    model = tiny.joint_model(xlmr, "da,mt,src", features="none", separator="pretrained", framed_up_to=2)
    stock = AutoTokenizer.from_pretrained(xlmr)
    pairs = [("the cat", "die Katze"), ("the cat the cat", "Katze"), ("cat", "Katze " * 600)]
    text = pickle.loads(pickle.dumps(model.collator))(tiny.rows(pairs)).text
    framed = stock("The translation reads: die Katze.", "The original reads: the cat.").input_ids
    assert [ids[ids != stock.pad_token_id].tolist() for ids in text.ids[:2]] == [
        framed,
        stock(*pairs[1][::-1]).input_ids,
    ]
    words = text.ids[0, [*text.mt_slots[0, :2], *text.src_slots[0, :2]]]
    assert stock.decode(words) == "die Katze the cat"
    assert stock.decode(text.ids[2, -3:]) == "cat.</s>"
    assert text.ids.size(1) == model.collator.length(tiny.rows(pairs)[2]) == model.encoder.family.positions

    folder = tiny.save(model, tmp_path / "model")
    assert "framing" in json.loads((folder / "joint_qe.json").read_text())["requires"]
    scores = [estimate.da for estimate in Scorer.load(folder, precision="fp32").score(pairs)]
    assert scores == pytest.approx(tiny.forward(model, pairs).heads["da"].tolist(), abs=1e-4)


def discounting_model(xlmr, discount, heads="quality,error"):
    return tiny.joint_model(xlmr, heads, features="none", estimator="plain", error_discount=discount)


def test_the_discount_counts_each_subword_of_the_translation_however_its_words_are_split(xlmr, tmp_path):
    plain, model = discounting_model(xlmr, None), discounting_model(xlmr, 0.5)
    last = plain.estimator.heads["error"][-1]
    with torch.no_grad():  # the odds of each of three severities are 1 to 9, so a subword is wrong one time in four
        last.weight.zero_()
        last.bias.fill_(math.log(1 / 9))
        plain.statistics.label_scaler("quality").mean.fill_(70)
    model.load_state_dict(plain.state_dict())
    stock = AutoTokenizer.from_pretrained(xlmr)
    whole = tiny.forward(plain, tiny.PAIRS).heads["quality"].tolist()
    expected = [own / math.sqrt(1 + len(stock.tokenize(mt))) for own, (_, mt) in zip(whole, tiny.PAIRS, strict=True)]

    folder = tiny.save(model, tmp_path / "model")
    assert "error_discount" in json.loads((folder / "joint_qe.json").read_text())["requires"]
    as_one_word = [Segment(src, mt, mt_spans=[(0, len(mt))]) for src, mt in tiny.PAIRS]
    for rows in (tiny.PAIRS, as_one_word):
        scores = [estimate.score for estimate in Scorer.load(folder, precision="fp32").score(rows)]
        assert scores == pytest.approx(expected, abs=1e-3)


def test_a_score_does_not_train_the_error_head_through_the_discount(xlmr):
    model = discounting_model(xlmr, 0.5)
    model(model.collator(ROWS)).heads["quality"].sum().backward()
    assert model.estimator.heads["quality"][-1].weight.grad.any()
    assert model.estimator.heads["error"][-1].weight.grad is None


def test_with_no_error_head_there_is_nothing_to_discount(xlmr):
    plain, model = discounting_model(xlmr, None, "quality"), discounting_model(xlmr, 0.5, "quality")
    model.load_state_dict(plain.state_dict())
    assert torch.equal(*(tiny.forward(each, tiny.PAIRS).heads["quality"] for each in (plain, model)))


def test_the_discount_refuses_word_features(xlmr, nmt):
    with pytest.raises(JointQeError, match="error_discount reads subwords"):
        tiny.joint_model(xlmr, "quality,error", nmt=str(nmt("t5")), word_features=True, error_discount=0.5)
