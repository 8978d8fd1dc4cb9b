"""A new head, format, output, rule, fusion or tracer needs only its own code and one line in a table."""

import json
import math
import pickle

import pytest
import torch
import transformers as tf

from joint_qe import Estimate, Finding, Scorer
from joint_qe.documents.document import RowDocument
from joint_qe.documents.registry import DOCUMENTS
from joint_qe.files.inputs import read_lines
from joint_qe.heads import HEADS, ScoreHead, TagHead
from joint_qe.model.fusion import FUSIONS, Fusion
from joint_qe.model.joint import Output
from joint_qe.model.losses import head_losses
from joint_qe.nmt.backends import registry
from joint_qe.nmt.trace import Trace
from joint_qe.nmt.tracer import Tracer
from joint_qe.options import LossOptions
from joint_qe.outputs.output import Output as OutputFormat
from joint_qe.outputs.registry import OUTPUTS
from joint_qe.rules.registry import RULES
from joint_qe.rules.rule import Rule

import tiny

NEW_HEADS = {
    "wrong": ScoreHead(label="share_wrong", output="wrong", loss="absolute_error", higher_is_better=False),
    "severity": TagHead(label="severities", output="severity", level="mt", classes=("fine", "minor", "major")),
    "verdict": TagHead(label="ruling", output="verdict", level="sentence", classes=("good", "needs work")),
}
SEVERITIES = {"Katze": "minor", "nicht": "major"}


@pytest.fixture
def new_heads(monkeypatch):
    for name, head in NEW_HEADS.items():
        monkeypatch.setitem(HEADS, name, head)


@pytest.mark.usefixtures("new_heads")
def test_new_heads_are_read_trained_saved_written_and_evaluated(cli, xlmr, tmp_path):
    rows = [
        {
            "src": row["src"],
            "mt": row["mt"],
            "share_wrong": row["hter"],
            "severities": [SEVERITIES.get(word, "fine") for word in row["mt"].split()],
            "ruling": "needs work" if any(row["mt_tags"]) else "good",
        }
        for row in tiny.labelled_rows(240)
    ]
    data = tiny.prepare(tmp_path, {"train": rows[:200], "valid": rows[200:]})
    settings = [f"model.encoder={xlmr}", "task.precision=fp32", "optimization.max_update=90", "optimization.lr=5e-3"]
    assert (
        cli(
            "train",
            data,
            "-o",
            tmp_path / "run",
            *settings,
            "optimizer.encoder_lr=3e-3",
            "lr_scheduler.warmup_updates=5",
        )[0]
        == 0
    )

    for name in ("out.jsonl", "out.tsv"):
        assert (
            cli("score", "-i", data / "valid.jsonl", "--model", tmp_path / "run/model", "-o", tmp_path / name)[0] == 0
        )
        metrics = json.loads(cli("evaluate", data / "valid.jsonl", "-p", tmp_path / name, "--format", "json")[1])
        assert min(metrics["wrong"]["pearson"], metrics["verdict"]["mcc"]) > 0.7
    scored = tiny.read_jsonl(tmp_path / "out.jsonl")
    tags = [item["tag"] for row in scored for item in row["severity"]]
    expected = [tag for row in rows[200:] for tag in row["severities"]]
    assert set(tags) == {"fine", "minor", "major"}
    assert sum(tag == label for tag, label in zip(tags, expected, strict=True)) > 0.95 * len(tags)
    assert [Estimate.from_dict(row).to_dict() for row in scored] == scored
    assert all(row["score"] == 1 - row["wrong"] for row in scored)


@pytest.mark.usefixtures("new_heads")
def test_the_loss_of_three_classes_by_hand(xlmr):
    model = tiny.joint_model(xlmr, "severity")
    output = Output(None, {"severity": torch.tensor([[[0.0, math.log(2)]] * 2])})
    loss = head_losses(model, output, {"severity": torch.tensor([[0.0, 2.0]])}, LossOptions())["severity"]
    # Odds of 1 : 1 : 2 become 1 : 3 : 6 once an error weighs three times as much.
    assert loss.item() == pytest.approx((-math.log(1 / 10) - 3 * math.log(6 / 10)) / 2)


@pytest.mark.usefixtures("new_heads")
def test_a_saved_model_is_untouched_by_new_heads(saved_model):
    (estimate,) = Scorer.load(saved_model).score(tiny.PAIRS[:1])
    assert (estimate.extra, estimate.score) == ({}, estimate.da)


def test_a_new_rule_decides_and_is_explained(cli, files, saved_model, monkeypatch):
    def check(subject):
        if "Hund" in subject.mt:
            yield Finding.at("dog", "mt", subject.mt, (0, 4), "is a dog")

    monkeypatch.setattr("joint_qe.rules.checker.RULES", [*RULES, Rule("dog", "A dog is named.", "error", check)])
    (files / "in.csv").write_text("src,mt\nThe dog,Hund\n")
    _, output, _ = cli("score", "-i", "in.csv", "--model", saved_model, "--rules", "--format", "jsonl")
    assert [json.loads(output)[key] for key in ("decision", "reason")] == ["review", "rule: dog"]


def test_a_new_format_is_read_and_written_by_its_files_name(cli, files, saved_model, monkeypatch):
    class Bars(RowDocument):
        format, suffixes = "bars", (".bars",)

        def rows(self):
            for number, line in enumerate(read_lines(self.path, self.reading.encoding), 1):
                yield number, dict(zip(("src", "mt"), line.split(" ||| "), strict=False))

    def write(stream, estimates, writing):
        stream.writelines(f"{writing.title} ||| {estimate.mt} ||| {estimate.score}\n" for estimate in estimates)

    monkeypatch.setitem(DOCUMENTS, "bars", Bars)
    monkeypatch.setitem(OUTPUTS, "bars", OutputFormat(write, (".bars",)))
    (files / "in.bars").write_text("".join(f"{src} ||| {mt}\n" for src, mt in tiny.PAIRS))
    assert cli("score", "-i", "in.bars", "--model", saved_model, "-o", "out.BARS")[0] == 0
    estimates = Scorer.load(saved_model).score(tiny.PAIRS)
    assert (files / "out.BARS").read_text().splitlines() == [f"in.bars ||| {e.mt} ||| {e.score}" for e in estimates]
    assert "filter takes" in cli("filter", "-i", "in.bars", "--min-score", 0, "-o", "kept.bars")[2]
    (files / "in.bars").write_text("a ||| b\nc\n")
    assert "in.bars, line 2: mt must be text" in cli("score", "-i", "in.bars", "--model", saved_model)[2]


class Gate(Fusion):
    def __init__(self, inputs, features, outputs, ratio):
        super().__init__(inputs, features, outputs, ratio)
        self.text, self.gate = torch.nn.Linear(inputs, outputs), torch.nn.Linear(features, outputs)

    def forward(self, vectors, *features):
        return self.text(vectors) * self.gate(torch.cat(features, -1)).sigmoid()


def test_a_new_fusion_is_saved_and_loaded(xlmr, nmt, tmp_path, monkeypatch):
    monkeypatch.setitem(FUSIONS, "gate", Gate)
    model = tiny.joint_model(xlmr, nmt=nmt("t5", 1), fusion="gate")
    loaded = Scorer.load(tiny.save(model, tmp_path), precision="fp32").score(tiny.PAIRS)
    assert isinstance(model.estimator.bottlenecks["sentence"], Gate)
    assert [estimate.da for estimate in loaded] == pytest.approx(tiny.forward(model).heads["da"].tolist(), abs=1e-5)


@pytest.mark.parametrize(("fusion", "joined"), [("bottleneck", 13 + 4), ("wide", 64 + 4), ("residual", 13)])
def test_each_fusion_joins_the_four_features_to_a_layer_of_its_own_width(xlmr, nmt, fusion, joined):
    model = tiny.joint_model(xlmr, nmt=nmt("t5", 1), fusion=fusion)
    assert model.estimator.bottlenecks["sentence"].expand[0].in_features == joined


def read_bytes(row):
    return [*row.src.text.encode(), 0], [*row.mt.text.encode(), 0]


class ByteModel(Tracer):
    """A language model over bytes, on stock transformers."""

    def __init__(self, name, model, options):
        super().__init__(name, options)
        self.model, self.reader = model, read_bytes

    @classmethod
    def opens(cls, model):
        return tf.AutoConfig.from_pretrained(model).model_type == "gpt2"

    @classmethod
    def from_pretrained(cls, name, model, options):
        return cls(name, tf.GPT2LMHeadModel.from_pretrained(model), options)

    @classmethod
    def restore(cls, name, folder, settings, options):
        return cls(name, tf.GPT2LMHeadModel(tf.AutoConfig.from_pretrained(folder)), options)

    def save(self, folder):
        self.model.config.save_pretrained(folder)
        return {}

    def forward(self, rows, needs):
        traces = []
        for prompt, target in rows:
            logits = self.model(torch.tensor([prompt + target[:-1]])).logits[0, len(prompt) - 1 :]
            traces.append(Trace(logprobs=logits.log_softmax(1)[range(len(target)), target]))
        return traces


def test_a_new_tracer_scores_alone_and_inside_a_saved_model(xlmr, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "TRACERS", {"bytes": ByteModel, **registry.TRACERS})
    monkeypatch.setattr("joint_qe.model.saved_views.TRACERS", registry.TRACERS)
    config = tf.GPT2Config(vocab_size=256, n_embd=8, n_layer=1, n_head=2, tie_word_embeddings=False)
    stock = tiny.roughen(tf.GPT2LMHeadModel(config)).eval()
    stock.save_pretrained(tmp_path / "gpt")
    ids, labels = torch.tensor([[*b"cat\0Katze\0"]]), torch.tensor([[-100] * 4 + [*b"Katze\0"]])
    expected = {"forward.tp": pytest.approx(-stock(ids, labels=labels).loss.item(), abs=1e-5)}

    folder = tiny.save(tiny.joint_model(xlmr, nmt=tmp_path / "gpt", features="tp"), tmp_path / "model")
    for scorer in (Scorer.untrained(nmt=tmp_path / "gpt", passes=0), Scorer.load(folder)):
        assert scorer.score([("cat", "Katze")])[0].features == expected


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_the_collator_goes_to_another_process_without_any_weights(xlmr, nmt, family):
    collator = tiny.joint_model(xlmr, nmt=nmt(family)).collator
    expected, sent = collator(tiny.rows()), pickle.dumps(collator)
    batch = pickle.loads(pickle.dumps(pickle.loads(sent)(tiny.rows())))
    assert b"torch" not in sent
    assert batch.views == expected.views
    torch.testing.assert_close(batch.text, expected.text)
