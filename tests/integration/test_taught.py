"""Learning from a teacher: its estimates in the labels, and the loss on a word's chance of being wrong."""

import math

import pytest
import torch

from joint_qe import JointQeError, Scorer
from joint_qe.documents.rows import parse_row
from joint_qe.model.collator import collate_labels
from joint_qe.model.joint import Output
from joint_qe.model.losses import head_losses
from joint_qe.options import LossOptions
from joint_qe.text.batching import Row

import tiny

TEXT = {"src": "red cat", "mt": "blaue Katze"}
MAJOR = [{"start": 0, "end": 5, "severity": "major"}]
TEACHERS = TEXT | {
    "score": 40.0,
    "quality": 40.0,
    "errors": [{"start": 0, "end": 5, "severity": "critical", "side": "mt", "confidence": 0.8}],
    "mt_words": [
        {"text": "blaue", "start": 0, "end": 5, "p_bad": 0.8},
        {"text": "Katze", "start": 6, "end": 11, "p_bad": 0.2},
    ],
    "src_words": [
        {"text": "red", "start": 0, "end": 3, "p_bad": 0.1},
        {"text": "cat", "start": 4, "end": 7, "p_bad": 0.001},
    ],
}


@pytest.fixture
def teach(cli, tmp_path):
    def run(rows, estimates, *flags):
        data = tiny.prepare(tmp_path, {"train": rows, "valid": [TEXT | {"quality_100": 7}]})
        scored = tiny.write_jsonl(tmp_path / "teacher.jsonl", estimates)
        return cli("prepare", "taught", "--from", data, "--scored", scored, "-o", tmp_path / "taught", *flags)

    return run


def test_a_rows_own_labels_are_blended_and_those_that_it_lacks_are_the_teachers(teach, tmp_path):
    rows = [TEXT | {"quality_100": 60, "error_spans": MAJOR}, TEXT]
    assert teach(rows, [TEACHERS] * 2, "--teacher-weight", "0.25")[0] == 0
    blended, unlabelled = tiny.read_jsonl(tmp_path / "taught/train.jsonl")
    assert (blended["quality_100"], unlabelled["quality_100"]) == (55, 40)
    assert blended["error_chances"] == [[0, 5, 0.95], [6, 11, 0.05]]
    assert unlabelled["error_chances"] == [[0, 5, 0.8], [6, 11, 0.2]]
    assert [row["error_spans"][0]["severity"] for row in (blended, unlabelled)] == ["major", "critical"]
    assert (blended["omission_spans"], blended["omission_chances"]) == ([], [[0, 3, 0.1]])
    assert tiny.read_jsonl(tmp_path / "taught/valid.jsonl")[0]["quality_100"] == 7


@pytest.mark.parametrize(
    ("estimates", "flags", "message"),
    [
        ([TEACHERS | {"mt": "gelbe Katze"}], [], "lacks the text of row 1"),
        ([TEACHERS] * 2, [], "has more than the 1 rows"),
        ([TEXT | {"score": -1.0}], [], "has no quality and error spans"),
        ([TEACHERS], ["--teacher-weight", "2"], "must be from 0 to 1"),
    ],
)
def test_a_teachers_file_that_does_not_fit_is_refused(teach, tmp_path, estimates, flags, message):
    status, _, error = teach([TEXT], estimates, *flags)
    assert (status, message in error, (tmp_path / "taught").exists()) == (1, True, False)


@pytest.mark.parametrize("chances", [[[0, 5, 1.5]], [[0, 5]], [[0.5, 5, 0.1]], "likely", 3, [[0, 5, math.nan]]])
def test_chances_that_are_none_are_refused(chances):
    with pytest.raises(JointQeError, match="error_chances must be a list such as"):
        parse_row(TEXT | {"error_spans": [], "error_chances": chances}, labelled=True)


def error_loss(model, labels, logits, bad_weight):
    example = parse_row(TEXT | labels, labelled=True)
    targets = collate_labels([example.labels], model.heads, model.collator([Row.of(example.segment)]))
    options = LossOptions()
    options.error_bad_weight = bad_weight
    return head_losses(model, Output(None, {"error": logits}), targets, options)["error"]


def test_the_loss_by_hand(xlmr):
    """Each word has the probabilities .5 for OK, and .25, .125 and .125 for the severities."""
    model, logits = tiny.joint_model(xlmr, "error"), torch.tensor([0.5, 0.25, 0.25]).log().expand(1, 3, 3)
    chances = {"error_chances": [[0, 5, 0.75], [6, 11, 0.25]]}
    assert error_loss(model, {"error_spans": MAJOR}, logits, 1) == pytest.approx((3 + 1) / 2 * math.log(2))
    soft = (0.25 * 1 + 0.75 * 3 + 1) / 2 * math.log(2)
    assert error_loss(model, {"error_spans": MAJOR} | chances, logits, 1) == pytest.approx(soft)


def test_the_loss_is_least_at_the_taught_chances_whatever_an_error_weighs(xlmr):
    model, logits = tiny.joint_model(xlmr, "error"), torch.zeros(1, 3, 3, requires_grad=True)
    labels, optimizer = {"error_spans": [], "error_chances": [[0, 5, 0.7], [6, 11, 0.1]]}, torch.optim.SGD([logits], 2)
    for _ in range(100):
        optimizer.zero_grad()
        error_loss(model, labels, logits, 3).backward()
        optimizer.step()
    assert logits[0, :2].logsumexp(1).sigmoid().tolist() == pytest.approx([0.7, 0.1], abs=1e-3)


def test_a_student_learns_from_rows_that_have_no_label_of_their_own(cli, shipped, xlmr, tmp_path):
    rows = [{"src": row["src"], "mt": row["mt"]} for row in tiny.rated_rows(200, 2)]
    data, scored = tiny.prepare(tmp_path, {"train": rows, "valid": tiny.rated_rows(40, 1)}), tmp_path / "teacher.jsonl"
    assert cli("score", "-i", data / "train.jsonl", "--model", "base", "-o", scored)[0] == 0
    assert cli("prepare", "taught", "--from", data, "--scored", scored, "-o", tmp_path / "taught")[0] == 0
    settings = f"model.encoder={xlmr} task.precision=fp32 optimization.max_update=90 lr_scheduler.warmup_updates=3"
    settings += " optimization.lr=5e-3 optimizer.encoder_lr=3e-3 model.logged=false model.optional_views=false"
    settings += " model.apart_layers=1 model.top_layers=1 optimization.max_epoch=0"
    status, _, error = cli(
        "train", tmp_path / "taught", "--config", "multilingual", "-o", tmp_path / "run", *settings.split()
    )
    assert status == 0, error
    right, wrong = Scorer.load(tmp_path / "run/model").score([("the cat", "die Katze"), ("the cat", "die nicht")])
    assert (right.errors, [error.text for error in wrong.errors]) == ([], ["nicht"])
    assert right.score > wrong.score + 5
