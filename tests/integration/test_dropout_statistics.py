"""Our masks against the stock models' own random dropout."""

import pytest
import torch

from joint_qe.features.glass_box import d_tp, d_var
from joint_qe.nmt import masks
from joint_qe.nmt.backends.encoder_decoder import EncoderDecoder
from joint_qe.nmt.backends.loading import load_backend
from joint_qe.nmt.trace import Needs
from joint_qe.nmt.tracer import Runtime
from joint_qe.options import ViewOptions

import tiny
from stock import load_stock

PAIR = ("the cat", "die Katze")
PASSES = 1500
LIMIT = 4.5  # standard errors


@pytest.fixture(scope="module", params=["fairseq_bpe", "marian", "m2m100", "mbart50", "fsmt", "t5"])
def models(request, nmt):
    folder = nmt(request.param, layers=1)
    view = EncoderDecoder("forward", load_backend(str(folder), None), ViewOptions(lang="en-de", passes=PASSES))
    view.prepare(Runtime(token_budget=1 << 16))
    return view, load_stock(request.param, folder, layers=1)


def stock_tp(stock, is_on):
    torch.manual_seed(0)
    with stock.dropout(lambda site, values, rate, dropout: dropout(values, rate) if is_on(site) else values) as calls:
        by_pass = stock.logprobs(*PAIR, copies=PASSES).mean(1)
    assert calls == stock.site_names(), "the stock model has dropout sites that we do not know"
    return by_pass


def distance(view, stock_by_pass, is_on, monkeypatch):
    """How many standard errors our d_tp or d_var is from the stock model's, whichever is more."""
    draw = masks.draw
    with monkeypatch.context() as patch:
        patch.setattr(masks, "draw", lambda keys, site, rate, *rest: draw(keys, site, rate * is_on(site), *rest))
        (trace,) = tiny.trace(view, [PAIR], Needs(pass_logprobs=True))
    samples = trace.pass_logprobs.mean(1), stock_by_pass
    squares = [(sample - sample.mean()).square() for sample in samples]
    return max(
        abs(ours - theirs.mean()) / ((mine.var() + theirs.var()) / PASSES).sqrt()
        for ours, (mine, theirs) in ((d_tp(trace), samples), (d_var(trace), squares))
    )


def test_with_all_sites_on_d_tp_and_d_var_agree(models, monkeypatch):
    view, stock = models
    assert distance(view, stock_tp(stock, bool), bool, monkeypatch) < LIMIT


def test_each_site_agrees_and_is_missed_if_left_out(models, monkeypatch):
    """One site at a time, since among all the others a quiet site's share is lost in the noise."""
    view, stock = models
    for site in stock.site_names():
        expected = stock_tp(stock, site.__eq__)
        assert distance(view, expected, site.__eq__, monkeypatch) < LIMIT, site
        assert distance(view, expected, lambda _: False, monkeypatch) > LIMIT, site
