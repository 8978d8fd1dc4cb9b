"""Decoder-only models as a view, against stock transformers on one row at a time."""

import pickle
from dataclasses import replace
from types import SimpleNamespace

import boostedprob
import pytest
import torch
import transformers as tf

from joint_qe import JointQeError, Scorer
from joint_qe.model.decoder import estimate_rows
from joint_qe.model.saving import pack_files, restore_packed
from joint_qe.nmt import masks
from joint_qe.nmt.backends.registry import open_tracer
from joint_qe.nmt.trace import Needs
from joint_qe.nmt.tracer import Runtime
from joint_qe.options import ViewOptions

import tiny

PLAIN = Needs(logprobs=True, entropy=True, attention=True, boosted=True)
PAIRS = [*tiny.PAIRS, ("the cat", ""), ("", "die Katze")]
SEED, PASSES = 7, 3


@pytest.fixture(scope="module", params=tiny.DECODER_ONLY_FAMILIES)
def stock(request, nmt):
    folder = nmt(request.param)
    model = tf.AutoModelForCausalLM.from_pretrained(folder, attn_implementation="eager")
    tokenizer = tf.AutoTokenizer.from_pretrained(folder)

    def encode(src, mt):
        if request.param == "llama":
            messages = [{"role": "user", "content": f"Translate this English text into German.\n\n{src}"}]
            prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True).input_ids
            return prompt, tokenizer(f"{mt}<|end|>").input_ids
        return tokenizer(f"English: {src}\nGerman:").input_ids, tokenizer(f" {mt}\n" if mt else "\n").input_ids

    return SimpleNamespace(family=request.param, folder=folder, model=model, tokenizer=tokenizer, encode=encode)


def view_of(stock, budget=2048, **options):
    settings = {"lang": "en-de", "nmt": "it", "passes": PASSES, "mask_seed": SEED, **options}
    view = open_tracer("forward", str(stock.folder), ViewOptions(**settings))
    view.prepare(Runtime(token_budget=budget))
    view.settings = replace(view.settings, longest=(0, 6))
    return view


@torch.no_grad()
def distributions(stock, prompt, target):
    return stock.model(torch.tensor([prompt + target[:-1]])).logits[0, len(prompt) - 1 :].log_softmax(1)


@pytest.mark.parametrize(("budget", "order"), [(2048, 1), (1, -1)])
def test_traces_equal_the_stock_models_in_any_batch(stock, budget, order):
    traces = tiny.trace(view_of(stock, budget), PAIRS[::order], PLAIN)[::order]
    for trace, pair in zip(traces, PAIRS, strict=True):
        prompt, target = stock.encode(*pair)
        whole = distributions(stock, prompt, target)
        expected = {
            "logprobs": whole[range(len(target)), target],
            "entropy": -(whole.exp() * whole).sum(1),
            "boosted": boostedprob.calculate_boostedprob(whole.clone(), torch.tensor(target)),
        }
        torch.testing.assert_close({name: getattr(trace, name) for name in expected}, expected, atol=1e-4, rtol=0)


def test_attention_is_the_stock_models_on_the_sources_tokens(stock):
    src, mt = tiny.PAIRS[3]
    trace = tiny.trace(view_of(stock, attention_layers="-1", attention_heads="0,2"), PAIRS, PLAIN)[3]
    prompt, target = stock.encode(src, mt)
    source = stock.tokenizer(src if stock.family == "llama" else f" {src}").input_ids
    first = next(n for n in range(len(prompt)) if prompt[n : n + len(source)] == source)
    weights = stock.model(torch.tensor([prompt + target]), output_attentions=True).attentions[-1][0, [0, 2]].mean(0)
    expected = weights[len(prompt) - 1 : -2, first : first + len(source)]
    torch.testing.assert_close(trace.attention, expected / expected.sum(1, keepdim=True), atol=1e-4, rtol=0)


def test_each_pass_is_the_stock_model_with_that_passs_masks_on_its_blocks(stock):
    trace = tiny.trace(view_of(stock, budget=150), PAIRS[:2], Needs(pass_logprobs=True, samples=True))[1]
    prompt, target = stock.encode(*PAIRS[1])
    layers, attention, rate = {"llama": ("model.layers", "self_attn", 0.1), "gpt2": ("transformer.h", "attn", 0.2)}[
        stock.family
    ]

    def dropping(site, pass_index):
        def hook(module, inputs, output):
            states = output[0] if site.endswith(attention) else output
            keys = masks.token_keys(SEED, 0, torch.tensor([pass_index]), torch.arange(states.size(1)))
            states.mul_(masks.draw(keys, site, rate, 16, states.dtype))

        return stock.model.get_submodule(site).register_forward_hook(hook)

    for index in range(PASSES):
        hooks = [dropping(f"{layers}.{layer}.{block}", index) for layer in (0, 1) for block in (attention, "mlp")]
        expected, answer = distributions(stock, prompt, target)[range(len(target)), target], []
        while (
            len(answer) < 6 and (token := distributions(stock, prompt, [*answer, 0])[-1].argmax().item()) != target[-1]
        ):
            answer.append(token)
        for hook in hooks:
            hook.remove()
        torch.testing.assert_close(trace.pass_logprobs[index], expected, atol=1e-4, rtol=0)
        assert trace.samples[index] == stock.tokenizer.decode(answer, skip_special_tokens=True).strip()
    assert trace.pass_logprobs.std(0).max() > 0.01


def test_bytes_land_on_their_words_and_typed_control_tokens_are_text(stock):
    reader = pickle.loads(pickle.dumps(view_of(stock).reader))
    typed, long = map(reader, tiny.rows([("<|end|>", "a <|start|>"), ("cat " * 300, "Katze " * 300)]))
    assert [(typed.pair.source + typed.pair.target).count(n) for n in (0, 1)] == [2 * (stock.family == "llama")] * 2
    assert (typed.flags, long.flags) == (set(), {"truncated"})
    assert 150 < len(long.pair.source + long.pair.target) <= 200

    (estimate,) = Scorer.untrained("en-de", nmt=stock.folder, passes=0, precision="fp32").score([("cat", "die猫")])
    prompt, target = stock.encode("cat", "die猫")
    three_bytes = distributions(stock, prompt, target)[range(len(target)), target][-4:-1].sum().exp()
    assert estimate.mt_words[1].confidence == pytest.approx(three_bytes.item(), rel=1e-3)


def test_a_users_prompt_is_used_and_signed(stock, cli, files):
    flags = ["score", "-s", "src", "-t", "a.de", "--nmt", stock.folder, "--passes", 0]
    _, usual, signature = cli(*flags, "--lang", "en-de")
    _, own, own_signature = cli(*flags, "--prompt", "In German | {text} =")
    assert len(own.split()) == len(usual.split()) == 4
    assert not set(own.split()) & set(usual.split())
    assert ("|prompt:" in signature, "|prompt:" in own_signature, "German" in own_signature) == (False, True, False)
    assert "give them with --lang" in cli(*flags)[2]
    assert "must hold {text} once" in cli(*flags, "--prompt", "Translate")[2]


def test_a_prompt_for_a_model_that_takes_none_is_refused(nmt):
    with pytest.raises(JointQeError, match="prompt does not apply"):
        Scorer.untrained("en-de", nmt=nmt("t5"), prompt="{text}")


@pytest.mark.parametrize(("family", "mode"), [("llama", "lora"), ("gpt2", "frozen")])
def test_a_joint_model_holds_it_and_is_saved_with_it(xlmr, nmt, tmp_path, family, mode):
    settings = {"features": "tp,d_var,cdp,boosted_prob", "word_features": True, "hidden_states": True}
    model = tiny.joint_model(xlmr, reverse_nmt=nmt(family), nmt_mode=mode, **settings)
    tiny.forward(model.train()).heads["da"].sum().backward()
    moved = [name for name, weight in model.gatherer.named_parameters() if weight.grad is not None]
    assert len(moved) == (2 * 4 * 2 if mode == "lora" else 0)
    tiny.roughen(model.gatherer)
    expected = pytest.approx([estimate.score for estimate in estimate_rows(model.eval(), tiny.rows())], abs=1e-4)
    loaded = Scorer.load(tiny.save(model, tmp_path), precision="fp32", cache=False)
    assert [estimate.score for estimate in loaded.score(tiny.PAIRS)] == expected

    restored = restore_packed(pack_files(model))
    tiny.select_trainable(restored)
    restored.load_state_dict(model.state_dict())
    assert [estimate.score for estimate in estimate_rows(restored.eval(), tiny.rows())] == expected
