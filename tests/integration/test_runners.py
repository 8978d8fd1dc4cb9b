"""The XLM-R half: every runner gives the fp32 result, and the half itself can be exported."""

from collections import Counter

import pytest
import torch
from torch.export import Dim
from torch.utils._python_dispatch import TorchDispatchMode

from joint_qe import Scorer
from joint_qe.model.collator import EncoderInputs
from joint_qe.model.runners.registry import RUNNERS
from joint_qe.nmt.products import HAS_ONEDNN

import tiny

CPU = torch.device("cpu")
TOLERANCES = {"fp32": 1e-4, "bf16": 0.1, "int8": 0.1}
OTHER_BATCHES = [tiny.parallel(7), [("", "")], [("the cat " * 200, "die Katze " * 200), ("water", "")]]


@pytest.fixture
def model(xlmr, nmt):
    """Every kind of evidence, aligned source tags and a fitted residual."""
    model = tiny.joint_model(
        xlmr, nmt=nmt("t5", 1), reverse_nmt=nmt("t5", 1), word_features=True, hidden_states=True, aligned_source=True
    )
    tiny.roughen(model.encoder)
    generator = torch.Generator().manual_seed(0)
    for head in model.estimator.heads.values():
        head[-1].weight.data *= 30
    for curves in model.curves.values():
        scores, *features = torch.randn(9, 50, generator=generator)
        curves.fit(scores, torch.stack(features, 1) - 3, scores + sum(features) / 8)
    return model.requires_grad_(False)


def arguments(model, pairs=tiny.PAIRS):
    batch = model.collator(tiny.rows(pairs))
    evidence = model.gather(batch)
    return batch.text, evidence.features, evidence.inputs


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.counts[str(function.overloadpacket)] += 1
        return function(*args, **kwargs or {})


def operations(function, *args):
    with Operations() as mode:
        function(*args)
    return mode.counts


@pytest.mark.parametrize("precision", TOLERANCES)
@pytest.mark.parametrize("name", RUNNERS)
def test_every_runner_gives_the_fp32_result(model, name, precision):
    if not RUNNERS[name].suits(precision, CPU):
        pytest.skip("this processor lacks what the runner needs")
    batches = [arguments(model, pairs) for pairs in (tiny.PAIRS, *OTHER_BATCHES)]
    expected = [model.xlmr_half()(*batch) for batch in batches]
    assert all(values.std() > TOLERANCES["bf16"] for values in (expected[0]["mt"], expected[0]["src"]))
    runner = RUNNERS[name](model.xlmr_half(), precision, CPU)
    torch.testing.assert_close([runner(*batch) for batch in batches], expected, atol=TOLERANCES[precision], rtol=0)


def test_the_encoder_gives_the_mean_of_the_stock_models_top_layers(model):
    ids = arguments(model)[0].ids
    is_text = ids != model.encoder.transformer.config.pad_token_id
    stock = model.encoder.transformer(input_ids=ids, attention_mask=is_text, output_hidden_states=True).hidden_states
    assert not is_text.all()
    torch.testing.assert_close(model.encoder(ids, 2)[is_text], (stock[1] + stock[2])[is_text] / 2)


@pytest.mark.skipif(not HAS_ONEDNN, reason="needs an x86 processor")
def test_a_scorer_multiplies_with_onednn_and_the_model_itself_does_not(xlmr, tmp_path):
    model = tiny.joint_model(xlmr)
    layers = sum(isinstance(module, torch.nn.Linear) for module in model.modules())
    with torch.no_grad():
        plain = operations(tiny.forward, model)
    tuned = operations(Scorer.load(tiny.save(model, tmp_path), precision="fp32").score, tiny.PAIRS)
    names = ("aten.addmm", "aten.gelu", "mkldnn._linear_pointwise")
    assert [[counts[name] for name in names] for counts in (plain, tuned)] == [[layers, 2, 0], [0, 0, layers]]


def test_the_half_neither_loops_over_rows_nor_reads_a_value(model):
    half = model.xlmr_half()
    few, many = (operations(half, *arguments(model, pairs)) for pairs in (tiny.PAIRS, tiny.parallel(9)))
    assert few == many
    assert not {"aten._local_scalar_dense", "aten.nonzero", "aten.is_nonzero", "aten.equal"} & few.keys()


def test_the_exported_half_takes_any_batch_size_and_length(model):
    rows, positions, mt_slots, src_slots = Dim("rows"), Dim("positions", max=512), Dim.DYNAMIC, Dim.DYNAMIC
    by_row, mt, src = {0: rows}, {0: rows, 1: mt_slots}, {0: rows, 1: src_slots}
    text = EncoderInputs({0: rows, 1: positions}, by_row, by_row, mt, src, mt)
    shapes = (text, by_row, {"features": by_row, "states": by_row, "mt": mt, "src": src})
    half = model.xlmr_half().eval()
    program = torch.export.export(half, arguments(model), dynamic_shapes=shapes)
    assert "mkldnn" not in str(program.graph)
    for pairs in OTHER_BATCHES:
        batch = arguments(model, pairs)
        torch.testing.assert_close(program.module()(*batch), half(*batch), atol=1e-4, rtol=0)
