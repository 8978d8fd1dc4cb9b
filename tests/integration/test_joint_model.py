import math

import pytest
import torch

from joint_qe import Scorer, Segment
from joint_qe.formats.rows import parse_row
from joint_qe.model.decoder import estimate
from joint_qe.model.estimator import TagLogits
from joint_qe.model.joint import Output
from joint_qe.model.losses import head_losses, translation_loss
from joint_qe.model.memory import Sharding, expected_bytes
from joint_qe.model.training import checkpoint_activations
from joint_qe.nmt.trace import Needs
from joint_qe.options import LossOptions
from joint_qe.records import Labels
from joint_qe.text.batching import Row

import tiny
from stock import load_stock

EXAMPLES = [parse_row(row, labelled=True) for row in tiny.labelled_rows(3)]
BATCH, LABELS = [Row.of(example.segment) for example in EXAMPLES], [example.labels for example in EXAMPLES]
DIFFERENTIABLE = {
    "features": "tp,softmax_ent,sent_std,d_tp,d_var,d_combo",
    "word_features": True,
    "hidden_states": True,
}


def loss_of(model, labels=LABELS):
    return sum(head_losses(model, model(BATCH), labels, LossOptions()).values())


def test_the_encoder_reads_mt_then_source_and_a_word_is_its_first_subword(xlmr):
    encoder = tiny.joint_model(xlmr).encoder
    tokenizer = encoder._tokenizer
    layout = encoder.lay_out(Row.of(Segment("the cat", "die Katze isst")))
    assert layout.ids == tokenizer("die Katze isst").input_ids + tokenizer("the cat").input_ids
    for word, place in zip(["die", "Katze", "isst", "the", "cat"], layout.mt_words + layout.src_words, strict=True):
        first = next(piece for piece in tokenizer.tokenize(word) if piece != "▁")
        assert tokenizer.convert_ids_to_tokens(layout.ids[place]) == first


def test_typed_control_tokens_are_text_to_the_encoder(xlmr):
    encoder = tiny.joint_model(xlmr).encoder
    ids = encoder.lay_out(Row.of(Segment("<s>a</s>", "<mask> <pad>"))).ids
    assert [index for index in ids if index in encoder._tokenizer.all_special_ids] == [0, 2, 0, 2]


def test_the_losses_by_hand(xlmr):
    model = tiny.joint_model(xlmr)
    model.statistics.label_scaler("da").variance.fill_(4)
    tags = TagLogits(torch.zeros(5), torch.tensor([True, True, False, True, True]), [3, 2])
    output = Output(None, {"da": torch.tensor([3.0, 9.0])}, {"mt": tags})
    losses = head_losses(model, output, [Labels(da=1.0, mt_tags=[True, False, True]), Labels()], LossOptions())
    # A p_bad of 1/2 is 3/4 once BAD weighs three times as much. The third word was not seen.
    expected = {"da": 0.3 * (3 - 1) ** 2 / 4, "mt": (-3 * math.log(3 / 4) - math.log(1 / 4)) / 2}
    assert {head: loss.item() for head, loss in losses.items()} == pytest.approx(expected)


def test_a_row_trains_only_the_heads_that_it_has_labels_for(xlmr):
    model = tiny.joint_model(xlmr)
    loss_of(model, [Labels(hter=0.5), Labels(gap_tags=LABELS[1].gap_tags), Labels()]).backward()
    moved = {name for name, head in model.estimator.heads.items() if any(w.grad.any() for w in head.parameters())}
    assert moved == {"hter", "gap"}


def test_the_translation_loss_is_the_stock_models_on_the_post_edits(xlmr, nmt):
    model = tiny.joint_model(xlmr, nmt=nmt("marian"), nmt_mode="full")
    expected = -load_stock("marian", nmt("marian")).logprobs(BATCH[1].src.text, LABELS[1].pe).mean()
    torch.testing.assert_close(translation_loss(model, BATCH, [Labels(), LABELS[1], Labels()]), expected)


@pytest.mark.parametrize(("mode", "family"), [("full", "fairseq_bpe"), ("lora", "t5")])
def test_nmt_gradients_agree_with_finite_differences(xlmr, nmt, mode, family):
    model = tiny.joint_model(xlmr, nmt=nmt(family), nmt_mode=mode, **DIFFERENTIABLE).double().train()
    trainable = {name: weight for name, weight in model.gatherer.named_parameters() if weight.requires_grad}
    assert all(("lora_" in name) == (mode == "lora") for name in trainable)
    torch.manual_seed(0)
    for weight in trainable.values():
        weight.data += 0.05 * torch.randn_like(weight)  # LoRA's B starts at 0, which hides A's gradient
    loss_of(model).backward()
    assert all(weight.grad.any() for name, weight in trainable.items() if "k_proj.bias" not in name)

    for weight in list(trainable.values())[::7]:
        direction, sides = torch.randn_like(weight), []
        for step in (1e-7, -2e-7, 1e-7):
            weight.data += step * direction
            sides.append(loss_of(model).item())
        assert (weight.grad * direction).sum().item() == pytest.approx((sides[0] - sides[1]) / 2e-7, rel=1e-3, abs=1e-6)


def test_a_frozen_model_is_unchanged_bit_for_bit(xlmr, nmt):
    model = tiny.joint_model(xlmr, nmt=nmt("t5"), **DIFFERENTIABLE).train()
    before = {name: weight.clone() for name, weight in model.gatherer.state_dict().items()}
    optimizer = torch.optim.AdamW(model.parameters())
    loss_of(model).backward()
    optimizer.step()
    torch.testing.assert_close(model.gatherer.state_dict(), before, atol=0, rtol=0)
    assert not any(weight in optimizer.state for weight in model.gatherer.parameters())


@pytest.mark.parametrize(("mode", "changes"), [("frozen", False), ("full", True)])
def test_only_a_training_nmt_model_draws_new_masks_each_update(xlmr, nmt, mode, changes):
    (view,) = tiny.joint_model(xlmr, nmt=nmt("t5"), nmt_mode=mode).train().gatherer.nmt_views
    first = view(BATCH, Needs(pass_logprobs=True))[0].pass_logprobs
    view.update = 1
    assert torch.equal(view(BATCH, Needs(pass_logprobs=True))[0].pass_logprobs, first) != changes


def saved_for_backward(model, batch):
    weights, sizes = {weight.untyped_storage().data_ptr() for weight in model.parameters()}, {}

    def note(tensor):
        sizes[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        output = model(batch)
    return output, sum(size for address, size in sizes.items() if address not in weights)


def test_recomputing_activations_keeps_less_and_gives_the_same_gradients(xlmr, nmt):
    gradients, kept = [], []
    for recompute in (False, True):
        model = tiny.joint_model(xlmr, nmt=nmt("fairseq_spm"), nmt_mode="full").train()
        if recompute:
            checkpoint_activations(model)
        output, size = saved_for_backward(model, BATCH)
        sum(head_losses(model, output, LABELS, LossOptions()).values()).backward()
        gradients.append({name: weight.grad for name, weight in model.named_parameters()})
        kept.append(size)
    torch.testing.assert_close(*gradients)
    assert kept[1] < kept[0] / 3


def test_expected_memory_by_hand(xlmr):
    model = tiny.joint_model(xlmr)
    total = sum(weight.numel() for weight in model.parameters())
    trainable = total - sum(weight.numel() for weight in model.encoder.transformer.embeddings.parameters())
    state = {
        sharding.stage: [*expected_bytes(model, 1, 1, sharding).values()][:3]
        for sharding in (Sharding(), Sharding(1, 4), Sharding(2, 4, offload_optimizer=True), Sharding(3, 4))
    }
    assert state == {
        0: [4 * total, 4 * trainable, 8 * trainable],
        1: [4 * total, 4 * trainable, 2 * trainable],
        2: [4 * total, 0, 0],
        3: [total, trainable, 2 * trainable],
    }


def test_hidden_states_are_the_stock_decoders_across_passes(xlmr, nmt):
    (view,) = tiny.joint_model(xlmr, nmt=nmt("marian"), dropout=0.0).gatherer.nmt_views
    (trace,) = view(tiny.rows()[:1], Needs(states=True))
    stock = load_stock("marian", nmt("marian"))
    source, start, target = stock.encode(*tiny.PAIRS[0])
    inputs = {"input_ids": torch.tensor([source]), "decoder_input_ids": torch.tensor([start + target[:-1]])}
    mean = stock.model.model(**inputs).last_hidden_state[0].mean(0)
    torch.testing.assert_close(trace.states, torch.stack([mean, 0 * mean]), atol=1e-5, rtol=0)
    (view,) = tiny.joint_model(xlmr, nmt=nmt("marian")).gatherer.nmt_views
    assert view(tiny.rows()[:1], Needs(states=True))[0].states[1].min() > 1e-6


def test_word_features_reach_the_heads_of_their_own_side(xlmr):
    model = tiny.joint_model(xlmr, logged=True, features="none", word_features=True)
    first, second = (
        estimate(model, [Row.of(Segment("a b", "c d e", tokens=["c", "d", "e"], logprobs=[-1, value, -1, -1]))])[0]
        for value in (-1, -5)
    )

    def changed(name):
        return [a.p_bad != b.p_bad for a, b in zip(getattr(first, name), getattr(second, name), strict=True)]

    assert changed("mt_words") == [False, True, False]
    assert changed("gaps") == [False, True, True, False]
    assert changed("src_words") == [False, False]


def test_a_saved_lora_model_scores_as_it_did_with_its_adapters(xlmr, nmt, tmp_path):
    model = tiny.joint_model(xlmr, nmt=nmt("flan"), nmt_mode="lora", **DIFFERENTIABLE)
    untouched = estimate(model, tiny.rows())
    tiny.roughen(model.gatherer)
    expected = [each.score for each in estimate(model, tiny.rows())]
    loaded = Scorer.load(tiny.save(model, tmp_path), precision="fp32").score(tiny.PAIRS)
    assert [each.score for each in loaded] == pytest.approx(expected, abs=1e-4)
    assert expected != pytest.approx([each.score for each in untouched], abs=1e-3)


def test_the_encoder_tuned_for_scoring_gives_the_stock_layers_states(xlmr):
    encoder = tiny.roughen(tiny.joint_model(xlmr).encoder).eval()
    with torch.no_grad():
        stock = encoder(BATCH)[0]
        encoder.tune_for_scoring(torch.float32, torch.device("cpu"))
        torch.testing.assert_close(encoder(BATCH)[0], stock, atol=2e-5, rtol=0)
