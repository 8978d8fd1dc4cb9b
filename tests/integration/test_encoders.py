"""Each family of encoders, held to stock transformers, which reads one row at a time and so sees no padding."""

import json
import shutil
import subprocess
import sys

import pytest
import safetensors.torch
import torch
import transformers as tf

from joint_qe import JointQeError, Scorer
from joint_qe.model.bare_transformer import BareTransformer
from joint_qe.model.encoder import Encoder
from joint_qe.model.runners import int8
from joint_qe.model.runners.registry import RUNNERS
from joint_qe.model.sides import Meeting
from joint_qe.nmt.precision import has_int8
from joint_qe.store.manifest import ScoringDefaults

import tiny

CPU = torch.device("cpu")
POSITIONS = 64
PAIRS = [*tiny.PAIRS, ("", ""), ("the <pad> cat", "<s>"), ("the cat " * 99, "die Katze " * 99)]
MOST_ERROR = {"fp32": 1e-5, "int8": 0.05}
needs_int8 = pytest.mark.skipif(not has_int8(CPU), reason="needs an x86 processor")


@pytest.fixture(scope="module")
def encoders(tmp_path_factory, xlmr):
    """All have XLM-R's tokeniser. As in the real MiniLM, BERT's config has 0, which is `<s>`, for its pad id."""
    tokenizer, folders = tf.AutoTokenizer.from_pretrained(xlmr), {}
    shape = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 64}
    for name, kind in {"minilm": "bert", "xlm_roberta": "xlm-roberta", "xlm_roberta_xl": "xlm-roberta-xl"}.items():
        config = tf.AutoConfig.for_model(kind, vocab_size=len(tokenizer), max_position_embeddings=POSITIONS, **shape)
        folders[name] = tmp_path_factory.mktemp(name)
        tiny.roughen(tf.AutoModel.from_config(config)).save_pretrained(folders[name])
        tokenizer.save_pretrained(folders[name])
    return folders


def worst_error(folder, ids, states, layers):
    """The largest relative error of a row's states, against the mean of the stock model's `layers`."""
    stock, errors = tf.AutoModel.from_pretrained(folder), []
    for own_ids, own_states in zip(ids, states, strict=True):
        is_text = own_ids != 1
        hidden = stock(input_ids=own_ids[is_text][None], output_hidden_states=True).hidden_states
        expected = sum(hidden[layer][0] for layer in layers) / len(layers)
        errors.append(float((own_states[is_text] - expected).norm() / expected.norm()))
    return max(errors)


@pytest.mark.parametrize(("runner", "precision"), [("cast", "fp32"), ("onednn", "fp32"), ("int8", "int8")])
@pytest.mark.parametrize(("family", "longest"), [("minilm", POSITIONS), ("xlm_roberta", POSITIONS - 2)])
@torch.no_grad()
def test_a_padded_batch_gives_the_stock_models_states(encoders, family, longest, runner, precision):
    if not RUNNERS[runner].suits(precision, CPU):
        pytest.skip("this processor lacks what the runner needs")
    model = tiny.joint_model(encoders[family], top_layers=2)
    ids = model.collator(tiny.rows(PAIRS)).text.ids
    assert (ids.size(1), ids[4, :5].tolist()) == (longest, [0, 2, 0, 2, 1])
    states = RUNNERS[runner](model.xlmr_half(), precision, CPU).encode(ids)
    assert worst_error(encoders[family], ids, states, (2, 3)) < MOST_ERROR[precision]


@pytest.mark.parametrize("family", ["minilm", "xlm_roberta"])
@torch.no_grad()
def test_the_lowest_layers_are_kept_through_saving(encoders, family, tmp_path):
    model = tiny.joint_model(encoders[family], encoder_layers=2, top_layers=1)
    ids = model.collator(tiny.rows(PAIRS)).text.ids
    assert worst_error(encoders[family], ids, model.encoder(ids, 1), (2,)) < MOST_ERROR["fp32"]
    loaded = Scorer.load(tiny.save(model, tmp_path), precision="fp32").score(tiny.PAIRS)
    assert [each.da for each in loaded] == pytest.approx(tiny.forward(model).heads["da"].tolist(), abs=1e-4)


def stock_states_apart(folder, ids, meeting):
    """Each side alone through the stock model's two lower layers, and both through its third."""
    stock, split = tf.AutoModel.from_pretrained(folder), ids.tolist().index(2) + 1
    lower = [
        stock(input_ids=side[None], output_hidden_states=True).hidden_states[2] for side in ids.tensor_split([split])
    ]
    sides = (torch.arange(len(ids)) >= split).long()[None]
    return stock.encoder.layer[2](meeting(torch.cat(lower, 1), sides))[0]


@pytest.mark.parametrize(("runner", "precision"), [("cast", "fp32"), ("onednn", "fp32"), ("int8", "int8")])
@pytest.mark.parametrize("family", ["minilm", "xlm_roberta"])
@torch.no_grad()
def test_the_lower_layers_read_each_side_as_the_stock_model_reads_it_alone(encoders, family, runner, precision):
    if not RUNNERS[runner].suits(precision, CPU):
        pytest.skip("this processor lacks what the runner needs")
    model = tiny.joint_model(encoders[family], apart_layers=2, top_layers=1)
    model.meeting.contrast.weight.normal_(std=0.1, generator=torch.Generator().manual_seed(0))
    shared = [("the cat", "die Katze"), ("the cat", "der Hund"), ("die Katze", "the cat"), ("a </s> cat", "</s>")]
    ids = model.collator(tiny.rows(PAIRS + shared)).text.ids
    expected = [stock_states_apart(encoders[family], row[row != 1], model.meeting) for row in ids]
    states = RUNNERS[runner](model.xlmr_half(), precision, CPU).encode(ids)
    errors = [(own[: len(stock)] - stock).norm() / stock.norm() for own, stock in zip(states, expected, strict=True)]
    assert max(errors) < MOST_ERROR[precision]


def test_a_token_is_told_of_its_best_match_on_the_other_side_alone():
    meeting = Meeting(2).requires_grad_(False)
    meeting.hints.weight.copy_(torch.tensor([[1 / 3, 0, 0], [0, 10, 20]]))
    states = torch.tensor([[[1.0, 0], [1, 0], [3, 4], [1, 0]]])  # two of the MT, one of the source, and padding
    hints = meeting(states, torch.tensor([[0, 0, 1, 2]])) - states
    torch.testing.assert_close(hints[0, :3], torch.tensor([[0.0, 10], [0, 10], [0, 20]]))


@needs_int8
def test_a_source_with_many_candidates_passes_the_lower_layers_once(encoders, tmp_path, monkeypatch):
    scorer = Scorer.load(
        tiny.save(tiny.joint_model(encoders["minilm"], apart_layers=2, top_layers=1), tmp_path), precision="int8"
    )
    assert "apart_layers" in json.loads((tmp_path / "joint_qe.json").read_text())["requires"]
    texts, run = [], int8._in_pieces
    monkeypatch.setattr(int8, "_in_pieces", lambda *own, **more: texts.append(len(own[1])) or run(*own, **more))
    pairs = [("the cat", mt) for _, mt in tiny.PAIRS]
    together = [each.da for each in scorer.score(pairs)]
    assert texts == [len(pairs) + 1, len(pairs)]
    assert together == pytest.approx([each.da for each in scorer.score(pairs, batch_size=1)], abs=1e-4)


def test_the_layers_that_the_heads_read_must_read_both_sides(encoders):
    with pytest.raises(JointQeError, match="give apart_layers of at most 1"):
        tiny.joint_model(encoders["minilm"], apart_layers=2, top_layers=2)


@pytest.mark.parametrize("kind", [tf.AutoModel, tf.AutoModelForMaskedLM])
@pytest.mark.parametrize("family", ["minilm", "xlm_roberta"])
def test_an_encoder_for_int8_has_the_stock_models_weights_and_embeddings(encoders, family, kind, tmp_path):
    folder = shutil.copytree(encoders[family], tmp_path / "encoder")
    kind.from_pretrained(folder).save_pretrained(folder)
    bare, stock = (Encoder.from_pretrained(str(folder), int8_only) for int8_only in (True, False))
    assert (type(bare.transformer), isinstance(stock.transformer, tf.PreTrainedModel)) == (BareTransformer, True)
    torch.testing.assert_close(bare.state_dict(), stock.state_dict(), atol=0, rtol=0)
    ids = torch.tensor([[0, 9, 8, 2, 0, 7, 2]])
    assert torch.equal(bare.embedded(ids), stock.transformer.embeddings(input_ids=ids))


def test_an_encoder_whose_file_has_older_names_is_left_to_transformers(encoders, tmp_path):
    folder = shutil.copytree(encoders["minilm"], tmp_path / "encoder")
    weights = safetensors.torch.load_file(encoders["minilm"] / "model.safetensors")
    renamed = {name.replace("LayerNorm.weight", "LayerNorm.gamma"): weight for name, weight in weights.items()}
    safetensors.torch.save_file(renamed, folder / "model.safetensors", {"format": "pt"})
    norm = Encoder.from_pretrained(str(folder), int8_only=True).family.embeddings.LayerNorm
    assert torch.equal(norm.weight, weights["embeddings.LayerNorm.weight"])


@needs_int8
def test_scoring_in_int8_imports_neither_the_stock_model_classes_nor_scipy(shipped):
    program = "import sys, joint_qe; joint_qe.Scorer.load(sys.argv[1]).score([('cat', 'Katze')]); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program, shipped], capture_output=True, text=True).stdout.split()
    assert "torch" in modules
    assert not {"transformers.modeling_utils", "torch._dynamo", "scipy"} & {*modules}


def test_minilm_can_train_the_embedding_of_its_first_token(encoders):
    model = tiny.joint_model(encoders["minilm"], train_embeddings=True)
    tiny.forward(model).heads["da"].sum().backward()
    assert model.encoder.transformer.embeddings.word_embeddings.weight.grad[0].any()


@pytest.mark.parametrize("precision", ["fp32", pytest.param("int8", marks=needs_int8)])
def test_minilm_trains_with_lora_and_its_folder_scores_alike_in_every_way(cli, encoders, shipped, tmp_path, precision):
    settings = [f"model.encoder={encoders['minilm']}", f"task.precision={precision}", "model.encoder_lora_layers=2"]
    settings += ["optimization.max_update=6", "lr_scheduler.warmup_updates=1", "optimizer.encoder_lr=1e-2"]
    status, _, error = cli("train", shipped.parents[1] / "data", "--config", "multilingual", "-o", tmp_path, *settings)
    assert status == 0, error
    weights = safetensors.torch.load_file(tmp_path / "model/model.safetensors")
    adapted = [name.split(".")[4] for name, weight in weights.items() if "lora_B" in name and weight.any()]
    assert sorted(adapted) == ["1"] * 6 + ["2"] * 6

    assert cli("export", tmp_path / "model", "--self-contained", "-o", tmp_path / "whole")[0] == 0
    assert json.loads((tmp_path / "whole/joint_qe.json").read_text())["requires"] == ["encoder_family"]

    def word_odds(name, precision, batch_size=16):
        scorer = Scorer.load(tmp_path / name, precision=precision, cache=tmp_path / "cache")
        return [word.p_bad for each in scorer.score(tiny.PAIRS, batch_size=batch_size) for word in each.mt_words]

    own = word_odds("model", precision)
    assert word_odds("model", precision) == own  # in int8, from the cache
    assert word_odds("whole", precision, batch_size=1) == pytest.approx(own, abs=1e-3)
    assert word_odds("model", "fp32") == pytest.approx(own, abs=0.05)


@needs_int8
def test_a_family_whose_layers_int8_cannot_run_is_refused_only_if_it_is_asked_for(encoders, tmp_path):
    model = tiny.joint_model(encoders["xlm_roberta_xl"])
    model.take_defaults(ScoringDefaults(precision="int8"))
    assert "int8" not in Scorer.load(tiny.save(model, tmp_path)).signature
    loaded = Scorer.load(tmp_path, precision="fp32").score(tiny.PAIRS)
    assert [each.da for each in loaded] == pytest.approx(tiny.forward(model).heads["da"].tolist(), abs=1e-4)
    with pytest.raises(JointQeError, match="XLM-R XL cannot run in int8"):
        Scorer.load(tmp_path, precision="int8")


def test_a_model_of_no_family_is_refused(encoders, nmt, tmp_path):
    bert = shutil.copytree(encoders["minilm"], tmp_path / "bert")
    tokens = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "cat")
    tf.BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(bert)
    for kind, folder in {"bert": bert, "t5": nmt("t5")}.items():
        with pytest.raises(JointQeError, match=f"a {kind} model of no known family; .* multilingual MiniLM"):
            Encoder.from_pretrained(str(folder))


def test_a_folder_of_a_later_family_asks_for_an_upgrade(encoders, tmp_path):
    path = tiny.save(tiny.joint_model(encoders["minilm"]), tmp_path) / "joint_qe.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"encoder_family": "later"}))
    with pytest.raises(JointQeError, match="needs the encoder family later, which this release lacks"):
        Scorer.load(tmp_path)
