"""Follows docs/tutorial.md, with an engine that experiments/train_engine.py trains on a toy corpus."""

import json
import math
import zipfile

import pytest
import sentencepiece as spm

import train_engine
from joint_qe import JointQeError, Scorer
from joint_qe.cli import main

import tiny
from commands import ROOT, commands, run

SMALL = "--held-out 40 --valid 20 --updates 60 --lr 1e-2 --width 32 --layers 1 --vocabulary 90".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tutorial")
    for name in ("fairseq_plugins", "examples"):
        (folder / name).symlink_to(ROOT / name)
    tiny.make_xlmr(folder / "FacebookAI/xlm-roberta-base")
    with zipfile.ZipFile(folder / "deu-eng.zip", "w") as archive:
        lines = (f"{src}{end}\t{mt}{end}\n" for src, mt in tiny.parallel(500) for end in ".!")
        archive.writestr("deu.txt", "".join(lines))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(train_engine, "stock", run)  # the same commands, without a new Python for each
        train_engine.main(["deu-eng.zip", "-o", "engine", *SMALL])
        for program, *words in commands(ROOT / "docs/tutorial.md", "sh"):
            if program == "joint-qe":
                assert main(words) == 0, words
            else:
                run(program, *words)
    return folder


def test_the_tutorial_ends_in_tagged_estimates_of_the_engines_output(desk):
    estimates, labelled = (tiny.read_jsonl(desk / name) for name in ("estimates.jsonl", "valid.jsonl"))
    assert [row["mt"] for row in estimates] == [row["mt"] for row in labelled]
    assert all("hter" in row and all("tag" in word for word in row["mt_words"]) for row in estimates)
    references = [" ".join(tiny.LEXICON[word] for word in row["src"][:-1].split()) + "." for row in labelled]
    assert [row["pe"] for row in labelled] == references
    assert len(references) == 20


def test_forward_tp_is_the_score_that_fairseq_generate_printed(desk):
    cells = [line.split("\t") for line in (desk / "out/generate-test.txt").read_text().splitlines()]
    printed = {row[0]: row[1:] for row in cells}
    subwords = spm.SentencePieceProcessor(str(desk / "engine/sentencepiece.bpe.model"))
    pairs, scores = [], []
    for index in range(40):
        (source,), (score, hypothesis) = printed[f"S-{index}"], printed[f"H-{index}"]
        pair = [subwords.decode(text.split()) for text in (source, hypothesis)]
        if subwords.encode(pair[1], out_type=str) == hypothesis.split():
            pairs.append(pair)
            scores.append(float(score) * math.log(2))
    estimates = Scorer.untrained(nmt=desk / "engine", passes=0, precision="fp32").score(pairs)
    assert [each.features["forward.tp"] for each in estimates] == pytest.approx(scores, abs=1e-3)
    assert len(pairs) >= 10


def test_no_held_out_source_is_trained_on_in_any_punctuation(desk):
    train, valid, test = (
        {line.replace(" ", "").strip(".!") for line in (desk / f"engine/text/{split}.en").read_text().splitlines()}
        for split in ("train", "valid", "test")
    )
    assert len(train | valid | test) == len(train) + 20 + 40


def test_a_finished_engine_is_left_alone_and_other_flags_are_refused(desk):
    command, before = [str(desk / "deu-eng.zip"), "-o", str(desk / "engine"), *SMALL], sorted(desk.glob("engine/*"))
    times = [path.stat().st_mtime_ns for path in before]
    train_engine.main(command)
    assert [path.stat().st_mtime_ns for path in before] == times
    with pytest.raises(JointQeError, match="other flags"):
        train_engine.main([*command, "--share", "0.5"])
    assert json.loads((desk / "engine/settings.json").read_text())["share"] == 1
