import math

import pytest
import torch

from joint_qe import Scorer, Segment
from joint_qe.documents.rows import parse_row
from joint_qe.model.collator import collate_labels
from joint_qe.model.decoder import estimate_rows
from joint_qe.model.joint import Output
from joint_qe.model.losses import head_losses, translation_loss
from joint_qe.model.memory import Sharding, expected_bytes
from joint_qe.model.training import checkpoint_activations
from joint_qe.nmt.trace import Needs
from joint_qe.options import LossOptions, RuntimeOptions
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
    batch = model.collator(BATCH)
    return sum(head_losses(model, model(batch), collate_labels(labels, model.heads, batch), LossOptions()).values())


def test_the_encoder_reads_mt_then_source_and_a_word_is_its_first_subword(xlmr):
    encoder = tiny.joint_model(xlmr).encoder.pair_tokenizer
    tokenizer = encoder.tokenizer
    layout = encoder.lay_out(Row.of(Segment("the cat", "die Katze isst")))
    assert layout.ids == tokenizer("die Katze isst").input_ids + tokenizer("the cat").input_ids
    for word, place in zip(["die", "Katze", "isst", "the", "cat"], layout.mt_words + layout.src_words, strict=True):
        first = next(piece for piece in tokenizer.tokenize(word) if piece != "▁")
        assert tokenizer.convert_ids_to_tokens(layout.ids[place]) == first


def test_typed_control_tokens_are_text_to_the_encoder(xlmr):
    encoder = tiny.joint_model(xlmr).encoder.pair_tokenizer
    ids = encoder.lay_out(Row.of(Segment("<s>a</s>", "<mask> <pad>"))).ids
    assert [index for index in ids if index in encoder.tokenizer.all_special_ids] == [0, 2, 0, 2]


def test_the_losses_by_hand(xlmr):
    model = tiny.joint_model(xlmr)
    model.statistics.label_scaler("da").variance.fill_(4)
    output = Output(None, {"da": torch.tensor([3.0, 9.0]), "mt": torch.zeros(2, 3, 1)})
    targets = {"da": torch.tensor([1.0, math.nan]), "mt": torch.tensor([[1, 0, math.nan], [math.nan] * 3])}
    losses = head_losses(model, output, targets, LossOptions())
    # A p_bad of 1/2 is 3/4 once BAD weighs three times as much. The third word was not seen.
    expected = {"da": 0.3 * (3 - 1) ** 2 / 4, "mt": (-3 * math.log(3 / 4) - math.log(1 / 4)) / 2}
    assert {head: loss.item() for head, loss in losses.items()} == pytest.approx(expected)


def test_a_word_that_was_cut_off_has_no_target_and_nor_have_the_gaps_beside_it(xlmr):
    model = tiny.joint_model(xlmr)
    batch = model.collator(tiny.rows([("a", "die " * 200), ("a", "die Katze")]))
    labels = [Labels(mt_tags=[1] * 200, gap_tags=[1] * 201), Labels(mt_tags=[0, 1], gap_tags=[0, 0, 1])]
    targets = collate_labels(labels, model.heads, batch)
    words, gaps = (targets[head][0].nansum() for head in ("mt", "gap"))
    assert 10 < words == gaps < 200
    assert targets["mt"][1].nan_to_num(-1).tolist() == [0, 1] + [-1] * 199
    assert targets["gap"][1].nan_to_num(-1).tolist() == [0, 0, 1] + [-1] * 198


def test_a_row_trains_only_the_heads_that_it_has_labels_for(xlmr):
    model = tiny.joint_model(xlmr)
    loss_of(model, [Labels(hter=0.5), Labels(gap_tags=LABELS[1].gap_tags), Labels()]).backward()
    moved = {name for name, head in model.estimator.heads.items() if any(w.grad.any() for w in head.parameters())}
    assert moved == {"hter", "gap"}


def test_the_translation_loss_is_the_stock_models_on_the_post_edits(xlmr, nmt):
    model = tiny.joint_model(xlmr, nmt=nmt("marian"), nmt_mode="full")
    expected = -load_stock("marian", nmt("marian")).logprobs(BATCH[1].src.text, LABELS[1].pe).mean()
    post_edits = tiny.rows((row.src.text, pe) for row, pe in zip(BATCH, ["", LABELS[1].pe, ""], strict=True))
    torch.testing.assert_close(translation_loss(model, model.collator(post_edits)), expected)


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
    first = tiny.trace(view, tiny.PAIRS, Needs(pass_logprobs=True))[0].pass_logprobs
    view.update = 1
    assert torch.equal(tiny.trace(view, tiny.PAIRS, Needs(pass_logprobs=True))[0].pass_logprobs, first) != changes


def saved_for_backward(model, compute=loss_of):
    weights, sizes = {weight.untyped_storage().data_ptr() for weight in model.parameters()}, {}

    def note(tensor):
        sizes[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        result = compute(model)
    return result, sum(size for address, size in sizes.items() if address not in weights)


def test_recomputing_activations_keeps_less_and_gives_the_same_gradients(xlmr, nmt):
    gradients, kept = [], []
    for recompute in (False, True):
        model = tiny.joint_model(xlmr, nmt=nmt("fairseq_spm"), nmt_mode="full").train()
        if recompute:
            checkpoint_activations(model)
        loss, size = saved_for_backward(model)
        loss.backward()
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


def test_expected_memory_in_bf16_with_a_frozen_nmt_model_by_hand(xlmr, nmt):
    model = tiny.joint_model(xlmr, nmt=nmt("t5"))
    model.prepare(RuntimeOptions(precision="bf16", no_cache=True), torch.device("cpu"))
    frozen = sum(weight.nbytes for weight in model.gatherer.parameters())
    rest = sum(weight.numel() for part in (model.encoder, model.estimator) for weight in part.parameters())
    trainable = rest - sum(weight.numel() for weight in model.encoder.transformer.embeddings.parameters())
    # Without DeepSpeed there are fp32 weights and autocast's copies. With it, bf16 weights and an fp32 master.
    assert [[*expected_bytes(model, 0, 1, sharding).values()] for sharding in (Sharding(), Sharding(3, 2))] == [
        [4 * rest + frozen, 4 * trainable, 8 * trainable, 2 * trainable],
        [rest + frozen, trainable, 6 * trainable, 0],
    ]


@pytest.mark.parametrize("mode", ["frozen", "full"])
def test_expected_activations_are_near_what_autograd_keeps(tmp_path, nmt, mode):
    views = {"nmt": nmt("marian"), "nmt_mode": mode} if mode == "full" else {}
    model = tiny.joint_model(tiny.make_xlmr(tmp_path, dropout=0.1), "da", **views).train()
    pairs = [(f"{'the cat ' * 9}{word}", f"{'die Katze ' * 9}{word}") for word in ("dog", "big", "old", "not")]
    rows, length = model.collator(tiny.rows(pairs)).text.ids.shape
    kept = saved_for_backward(model, lambda model: tiny.forward(model, pairs))[1]
    assert expected_bytes(model, rows, length, Sharding())["activations"] == pytest.approx(kept, rel=0.3)


def test_hidden_states_are_the_stock_decoders_across_passes(xlmr, nmt):
    (view,) = tiny.joint_model(xlmr, nmt=nmt("marian"), dropout=0.0).gatherer.nmt_views
    (trace,) = tiny.trace(view, tiny.PAIRS[:1], Needs(states=True))
    stock = load_stock("marian", nmt("marian"))
    source, start, target = stock.encode(*tiny.PAIRS[0])
    inputs = {"input_ids": torch.tensor([source]), "decoder_input_ids": torch.tensor([start + target[:-1]])}
    mean = stock.model.model(**inputs).last_hidden_state[0].mean(0)
    torch.testing.assert_close(trace.states, torch.stack([mean, 0 * mean]), atol=1e-5, rtol=0)
    (view,) = tiny.joint_model(xlmr, nmt=nmt("marian")).gatherer.nmt_views
    assert tiny.trace(view, tiny.PAIRS[:1], Needs(states=True))[0].states[1].min() > 1e-6


def test_word_features_reach_the_heads_of_their_own_side(xlmr):
    model = tiny.joint_model(xlmr, logged=True, features="none", word_features=True)
    first, second = (
        estimate_rows(model, [Row.of(Segment("a b", "c d e", tokens=["c", "d", "e"], logprobs=[-1, value, -1, -1]))])[0]
        for value in (-1, -5)
    )

    def changed(name):
        return [a.p_bad != b.p_bad for a, b in zip(getattr(first, name), getattr(second, name), strict=True)]

    assert changed("mt_words") == [False, True, False]
    assert changed("gaps") == [False, True, True, False]
    assert changed("src_words") == [False, False]


def test_a_saved_lora_model_scores_as_it_did_with_its_adapters(xlmr, nmt, tmp_path):
    model = tiny.joint_model(xlmr, nmt=nmt("flan"), nmt_mode="lora", **DIFFERENTIABLE)
    untouched = estimate_rows(model, tiny.rows())
    tiny.roughen(model.gatherer)
    expected = [each.score for each in estimate_rows(model, tiny.rows())]
    loaded = Scorer.load(tiny.save(model, tmp_path), precision="fp32").score(tiny.PAIRS)
    assert [each.score for each in loaded] == pytest.approx(expected, abs=1e-4)
    assert expected != pytest.approx([each.score for each in untouched], abs=1e-3)
