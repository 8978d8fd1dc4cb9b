"""The contract that every backend meets, against its stock library."""

import json
import statistics
from dataclasses import replace
from functools import partial
from itertools import combinations
from types import SimpleNamespace

import pytest
import torch
from nltk.translate.meteor_score import single_meteor_score

from joint_qe import JointQeError, Scorer, Segment
from joint_qe.nmt import masks, vocabulary
from joint_qe.nmt.backend import Backend
from joint_qe.nmt.backends.encoder_decoder import EncoderDecoder
from joint_qe.nmt.backends.loading import load_backend, restore_backend, save_backend
from joint_qe.nmt.trace import Needs
from joint_qe.nmt.tracer import Runtime
from joint_qe.nmt.transformer import Transformer
from joint_qe.options import ViewOptions
from joint_qe.text.words import split_words

import tiny
from stock import load_stock

SEED, PASSES = 7, 3
EVERYTHING = Needs(logprobs=True, entropy=True, attention=True, pass_logprobs=True, states=True, samples=True)


@pytest.fixture(scope="module", params=tiny.FAMILIES)
def family(request):
    return request.param


@pytest.fixture(scope="module")
def stock(family, nmt):
    return load_stock(family, nmt(family))


@pytest.fixture(scope="module")
def backend(family, nmt):
    return load_backend(str(nmt(family)), ("en", "de"))


def view_of(backend, budget=2048, longest=None, **options):
    view = EncoderDecoder("forward", backend, ViewOptions(lang="en-de", passes=PASSES, mask_seed=SEED, **options))
    view.prepare(Runtime(token_budget=budget))
    if longest:  # random weights never end a translation, so a lower limit saves most of a test's time
        view.settings = replace(view.settings, longest=longest)
    return lambda rows, needs: view([view.reader(row) for row in rows], needs)


def our_masks(family, pass_index):
    """Stands in for the stock dropout, on one sentence, with the masks of one pass."""

    def replacement(site, values, rate, _):
        is_attention = site.endswith("weights")
        time_first = family in ("fsmt", *tiny.FAIRSEQ_FAMILIES) and not site.endswith("embedding")
        length = values.size(0 if time_first and not is_attention else -2)
        keys = masks.token_keys(SEED, 0, torch.tensor([pass_index]), torch.arange(length))
        heads = values.size(-3) if is_attention else 1
        return values * masks.draw(keys, site, rate, values.size(-1), values.dtype, heads).view(values.shape)

    return replacement


def greedy(stock, source, start):
    output = []
    while len(output) < min(2 * len(source) + 10, tiny.MAX_POSITIONS - len(start)):
        last = stock.distributions(source, start, [*output, stock.eos])[0, -1]
        last[stock.pad] = -torch.inf
        if last.argmax() == stock.eos:
            break
        output.append(last.argmax().item())
    return stock.text(output)


def beam_search(stock, source, start, width):
    """Over the whole vocabulary, one hypothesis at a time, with no cache."""
    limit, going, ended = min(2 * len(source) + 10, tiny.MAX_POSITIONS - len(start)), [(0.0, [])], []
    while len(ended) < width:
        candidates = []
        for total, ids in going:
            last = stock.distributions(source, start, [*ids, stock.eos])[0, -1].tolist()
            candidates += [(total + value, [*ids, token]) for token, value in enumerate(last) if token != stock.pad]
        candidates.sort(reverse=True)
        ended += [
            (total / len(ids), ids) for total, ids in candidates[:width] if ids[-1] == stock.eos or len(ids) == limit
        ]
        going = [each for each in candidates if each[1][-1] != stock.eos][:width]
    return stock.text([token for token in max(ended)[1] if token != stock.eos])


def meteor(first, second):
    words = [[text[start:end] for start, end in split_words(text)] for text in sorted([first, second])]
    no_wordnet = SimpleNamespace(synsets=lambda word: [])
    return 1.0 if first == second else single_meteor_score(*words, wordnet=no_wordnet, alpha=0.5, beta=0.2, gamma=0.6)


def test_logprobs_equal_the_stock_librarys(backend, stock):
    traces = view_of(backend)(tiny.rows(), Needs(logprobs=True))
    for trace, pair in zip(traces, tiny.PAIRS, strict=True):
        torch.testing.assert_close(trace.logprobs, stock.logprobs(*pair)[0], atol=1e-4, rtol=0)


def test_every_feature_equals_a_loop_over_the_stock_model(family, nmt, stock):
    pairs = [tiny.PAIRS[1], tiny.PAIRS[3]]
    settings = {"features": "glass_box", "passes": PASSES, "seed": SEED, "precision": "fp32", "cache": False}
    estimates = Scorer.untrained("en-de", nmt=nmt(family), **settings).score(pairs)

    for estimate, pair in zip(estimates, pairs, strict=True):
        source, start, target = stock.encode(*pair)
        plain = stock.logprobs(*pair)[0].tolist()
        distributions = stock.distributions(source, start, target)[0]
        by_pass, translations = [], []
        for index in range(PASSES):
            with stock.dropout(our_masks(family, index)):
                by_pass.append(stock.logprobs(*pair).mean().item())
                translations.append(greedy(stock, source, start))
        expected = {
            "tp": statistics.mean(plain),
            "softmax_ent": -(distributions.exp() * distributions).sum(1).mean().item(),
            "sent_std": statistics.pstdev(plain),
            "d_tp": statistics.mean(by_pass),
            "d_var": statistics.pvariance(by_pass),
            "d_combo": 1 - statistics.mean(by_pass) / statistics.pvariance(by_pass),
            "d_lex_sim": statistics.mean(meteor(*two) for two in combinations(translations, 2)),
        }
        assert estimate.features == pytest.approx({f"forward.{k}": v for k, v in expected.items()}, rel=1e-3)
        assert estimate.score == pytest.approx(expected["d_tp"], abs=1e-4)


def test_sampled_translations_equal_the_stock_models(family, backend, stock):
    traces = view_of(backend)(tiny.rows(), Needs(samples=True))
    source, start, _ = stock.encode(*tiny.PAIRS[0])
    with stock.dropout(our_masks(family, 2)):
        assert traces[0].samples[2] == greedy(stock, source, start)


@pytest.mark.parametrize("name", ["fairseq_bpe", "m2m100", "t5"])
def test_beam_search_equals_a_plain_one_over_the_stock_model(name, nmt):
    stock, view = load_stock(name, nmt(name)), view_of(load_backend(str(nmt(name)), None), beam=3)
    for trace, pair in zip(view(tiny.rows()[:2], Needs(samples=True)), tiny.PAIRS, strict=False):
        with stock.dropout(our_masks(name, 1)):
            assert trace.samples[1] == beam_search(stock, *stock.encode(*pair)[:2], 3)


@pytest.mark.parametrize(("layers", "heads"), [(None, None), ("-1", "0")])
def test_attention_is_the_stock_models_on_the_text_alone(family, backend, stock, layers, heads):
    trace = view_of(backend, attention_layers=layers, attention_heads=heads)(tiny.rows(), Needs(attention=True))[1]
    (source, start, target), seen = stock.encode(*tiny.PAIRS[1]), []

    def watch(site, values, *_):
        seen.extend([values.view(values.shape[-3:])] * site.endswith("cross.weights"))
        return values

    with stock.dropout(watch):
        stock.distributions(source, start, target)
    weights = seen[-1][0] if layers else torch.stack(seen).mean((0, 1))
    # What frames an empty source is the prompt, the language tag and EOS.
    frame = stock.encode("", "")[0]
    first = frame.index(stock.eos)
    expected = weights[len(start) - 1 : -1, first : first + len(source) - len(frame)]
    torch.testing.assert_close(trace.attention, expected / expected.sum(1, keepdim=True), atol=1e-4, rtol=0)


def test_traces_do_not_depend_on_batch_mates_or_the_budget(backend):
    rows = tiny.rows([*tiny.PAIRS, (tiny.PAIRS[0][0], "Hund"), (tiny.PAIRS[0][0], "die Katze"), (tiny.PAIRS[1][0], "")])
    together = view_of(backend, budget=200, longest=(1, 0))(rows, EVERYTHING)
    for row, trace in zip(rows, together, strict=True):
        (alone,) = view_of(backend, budget=1, longest=(1, 0))([row], EVERYTHING)
        torch.testing.assert_close(alone.tensors(), trace.tensors(), atol=1e-4, rtol=0)
        assert alone.samples == trace.samples


def test_a_restored_backend_gives_the_same_traces(backend, tmp_path):
    saved = json.loads(json.dumps(save_backend(backend, tmp_path)))
    restored = restore_backend(tmp_path, saved)
    restored.transformer.load_state_dict(backend.transformer.state_dict(), assign=True)
    for before, after in zip(
        *(view_of(b, longest=(0, 8))(tiny.rows(), EVERYTHING) for b in (backend, restored)), strict=True
    ):
        torch.testing.assert_close(after.tensors(), before.tensors(), atol=0, rtol=0)
        assert (after.samples, after.spans) == (before.samples, before.spans)


def test_subword_spans_cover_the_text(backend):
    text = "die well-known Katze, es"
    spans = [span for span in backend.codec.encode_target(text).spans if span]
    assert "".join(text[start:end] for start, end in spans).replace(" ", "") == text.replace(" ", "")


def test_typed_control_tokens_are_text(backend):
    codec = backend.codec
    frame = codec.frame(("en", "de"))
    control = {codec.eos, codec.pad, *frame.source_suffix, *frame.decoder_start}
    for encode in (codec.encode_source, codec.encode_target):
        assert not control & set(encode("cat </s> <pad>dog de_DE deu_Latn __de__").ids)


def test_long_and_foreign_text_is_flagged(backend):
    pairs = [("cat " * 200, "Katze"), ("cat", "Hund " * 200), ("汉密尔顿", "Katze"), ("the cat", "")]
    traces = view_of(backend)(tiny.rows(pairs), Needs(logprobs=True))
    assert [trace.flags for trace in traces] == [{"truncated"}, {"truncated"}, {"unknown_tokens"}, set()]
    assert all(trace.logprobs.isfinite().all() for trace in traces)


def test_a_language_that_the_model_lacks_is_refused_by_name(family, nmt):
    with pytest.raises(JointQeError, match="xx"):
        Scorer.untrained("en-xx", nmt=nmt(family))


def test_the_reverse_view_scores_the_source(nmt):
    settings = {"passes": 2, "precision": "fp32", "cache": False}
    reverse = Scorer.untrained("de-en", reverse_nmt=nmt("fairseq_bpe"), **settings)
    forward = Scorer.untrained("en-de", nmt=nmt("fairseq_bpe"), **settings)
    src, mt = tiny.PAIRS[0]
    assert reverse.score([(mt, src)])[0].features == {"reverse.d_tp": forward.score([(src, mt)])[0].score}


def test_each_row_may_have_its_own_language_pair(nmt):
    settings = {"nmt": nmt("m2m100"), "passes": 0, "precision": "fp32"}
    mixed = Scorer.untrained(**settings).score([Segment(*tiny.PAIRS[0], lang=lang) for lang in ("en-de", "ro-fr")])
    apart = [Scorer.untrained(lang, **settings).score(tiny.PAIRS[:1])[0].score for lang in ("en-de", "ro-fr")]
    assert [estimate.score for estimate in mixed] == pytest.approx(apart, abs=1e-5)
    assert abs(apart[0] - apart[1]) > 1e-3


def test_a_vocabulary_in_many_blocks_equals_one_softmax(monkeypatch):
    monkeypatch.setitem(vocabulary._LOGITS_AT_ONCE, "cpu", 1)
    torch.manual_seed(0)
    table, bias, states, ids = (torch.randn(700, 8), torch.randn(700), 3 * torch.randn(50, 8), torch.randint(700, [50]))
    model = SimpleNamespace(output_table=table, output_bias=bias, device=torch.device("cpu"), int8_output=[])
    model.output_blocks = partial(Transformer.output_blocks, model)
    whole = (states @ table.T + bias).log_softmax(1)

    logprobs, entropy = vocabulary.score_tokens(model, states, ids, entropy=True)
    torch.testing.assert_close(logprobs, whole[range(50), ids], atol=1e-4, rtol=0)
    torch.testing.assert_close(entropy, -(whole.exp() * whole).sum(1), atol=1e-4, rtol=0)
    banned = whole[0].argmax().item()
    whole[:, banned] = -torch.inf
    assert torch.equal(vocabulary.best_tokens(model, states, banned), whole.argmax(1))


def test_bf16_stays_near_fp32(nmt):
    scores = [
        [e.score for e in Scorer.untrained("en-de", nmt=nmt("t5"), precision=precision).score(tiny.PAIRS)]
        for precision in ("fp32", "bf16")
    ]
    assert scores[0] != scores[1]
    assert scores[1] == pytest.approx(scores[0], abs=0.02)


def test_a_model_without_dropout_says_so_and_takes_a_rate(nmt, caplog):
    from dataclasses import replace

    loaded = load_backend(str(nmt("marian")), None)
    off = dict.fromkeys(tiny.RATES, 0.0)
    architecture = loaded.transformer.architecture
    architecture = replace(
        architecture, **{s: replace(getattr(architecture, s), **off) for s in ("encoder", "decoder")}
    )
    backend = Backend(loaded.transformer.with_weights(architecture, loaded.transformer.state_dict()), loaded.codec)

    def spread(**options):
        view = EncoderDecoder("forward", backend, ViewOptions(lang="en-de", passes=3, **options))
        return tiny.trace(view, tiny.PAIRS[:1], Needs(pass_logprobs=True))[0].pass_logprobs.std(0).max()

    assert spread(dropout=0.1) > 0.01
    assert not caplog.text
    assert spread() < 1e-5
    assert "--dropout" in caplog.text
