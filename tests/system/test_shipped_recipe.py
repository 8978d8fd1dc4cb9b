"""The scripts that make the shipped models, from published files to a model folder, on a tiny encoder."""

import importlib
import json
import lzma
import os
import subprocess
import sys
import zipfile
from itertools import pairwise
from pathlib import Path

from joint_qe import Scorer, Segment

import tiny
from commands import ROOT
from toy_corpora import write_corpora

RECIPE = """
experiments/train_large.sh published 1 --finish
experiments/ship.sh published runs/large-final/model made/large 2
experiments/train_small.sh published made/large
experiments/ship.sh published runs/small-taught/model made/small 0
"""
RECORDER = f"""#!/bin/sh
[ "$1" = -c ] && exec {sys.executable} "$@"
printf '%s\\t' "$@" >> calls.tsv; echo >> calls.tsv
"""
SMALLER = {"--rows": "240", "--masked-words": "0"}
IN_THE_TOY_DATA = {"all": "ro-en"} | dict.fromkeys(("bn", "el", "hu", "vi"), "da")
TINY = "model.encoder_layers=2 model.encoder_lora_layers=1 task.precision=fp32 lr_scheduler.warmup_updates=1"


def write_compressed(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.compress("".join(f"{json.dumps(row)}\n" for row in rows).encode()))


def write_published(folder):
    folder.mkdir()
    write_corpora(folder)
    tiny.write_mlqe_clone(folder / "mlqe-pe", tiny.mlqe_files(tiny.labelled_rows(60)))
    pairs = tiny.parallel(200)
    rows = [{"lang": "en-de", "src": src, "mt": mt, "doc": str(n)} for n, (src, mt) in enumerate(pairs)]

    (folder / "mqm").mkdir()
    lines = ["system\tdoc\tseg_id\trater\tsource\ttarget\tcategory\tseverity"]
    for n, (src, mt) in enumerate(pairs):
        lines.append(f"a\t{n}\t{n}\tr\t{src}\t{mt}\tNo-error\tNo-error")
        lines.append(f"b\t{n}\t{n}\tr\t{src}\t{mt} <v>Hund</v>\tAccuracy/Addition\tMajor")
    (folder / "mqm/mqm_ted_ende.tsv").write_text("\n".join(lines) + "\n")

    news = [{"doc": str(n // 3), "text": {"en": src, "de": mt, "da": mt[::-1]}} for n, (src, mt) in enumerate(pairs)]
    write_compressed(folder / "ntrex/ntrex.jsonl.xz", news)
    (folder / "tatoeba").mkdir()
    with zipfile.ZipFile(folder / "tatoeba/deu-eng.zip", "w") as archive:
        archive.writestr("deu.txt", "".join(f"{src}\t{mt}\n" for src, mt in pairs))

    rated = [row | {"score": n % 2} for n, row in enumerate(rows)]
    tiny.write_jsonl(folder / "rated/mlqe-pe-four-pairs.jsonl", [row | {"hter": 0, "edited": []} for row in rated])
    tiny.write_jsonl(folder / "rated/mlqe-pe-critical.jsonl", [row | {"split": "train", "votes": []} for row in rated])
    tiny.write_jsonl(folder / "rated/paracrawl-v3.jsonl", [row | {"label": "AV"[row["score"]]} for row in rated])

    marked = [row | {"spans": [{"start": 0, "end": 3, "severity": "major"}]} for row in rows[:20]]
    for lang in ("en-cs", "en-zh"):
        write_compressed(folder / f"unseen/dev/wmt24-esa.{lang}.dev.jsonl.xz", marked)
    strings = [row | {"mt_wrong": "Hund"} for row in rows[:20]]
    write_compressed(folder / "unseen/interface/spree-wrong.dev.jsonl.xz", strings)


def calls_of(recipe, desk):
    """What the shell scripts ask of Python, each once. A new process for each would take minutes."""
    (desk / "experiments").symlink_to(ROOT / "experiments")
    (desk / "python").write_text(RECORDER)
    (desk / "python").chmod(0o755)
    path = f"{desk}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", recipe], check=True, cwd=desk, env=os.environ | {"PATH": path})
    return [line.split("\t")[:-1] for line in dict.fromkeys((desk / "calls.tsv").read_text().splitlines())]


def test_the_recipe_makes_two_models_that_are_ready_to_ship(cli, xlmr, nmt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("joint_qe.training.doubt_fitting.UPDATES", 3)
    monkeypatch.setattr("error_threshold.FALSE_ALARMS", 0.4)
    monkeypatch.setattr("fit_decision.CONFIDENCES", [0.7])  # so that the odds are shifted
    monkeypatch.setattr("fit_doubts.ENGINE_LANGUAGES", ["de"])
    monkeypatch.setattr("fit_decision.SHORTEST_SENTENCE", 25)
    write_published(tmp_path / "published")
    more = {
        "pairs-large": [f"model.encoder={xlmr}", *TINY.split()],
        "pairs-small": [f"model.encoder={xlmr}", *TINY.split(), "model.apart_layers=1"],
        "experiments/fit_decision.py": ["--rows", "20"],
        "experiments/fit_doubts.py": ["--rows", "20", "--engine", str(nmt("t5"))],
        "experiments/error_threshold.py": ["--rows", "12"],
    }
    for call in calls_of(RECIPE, tmp_path):
        words = [SMALLER.get(before) or IN_THE_TOY_DATA.get(word, word) for before, word in pairwise(["", *call])]
        words += [added for word in call for added in more.get(word, ())]
        if words[:2] == ["-m", "joint_qe"]:
            status, _, error = cli(*words[2:])
            assert status == 0, (words, error)
        elif "recipe_search" not in words[0]:  # it only samples dev rows for the search
            monkeypatch.setattr(sys, "argv", words)
            importlib.import_module(Path(words[0]).stem).main()

    sure, unsure = (Segment("the dog", "der Hund", tokens=["der", "Hund"], logprobs=[p, p]) for p in (-0.1, -12))
    for name, rank in (("made/large", 2), ("made/small", 0)):
        manifest = json.loads((tmp_path / name / "joint_qe.json").read_text())
        assert (manifest["accuracy_rank"], manifest["defaults"]["precision"]) == (rank, "int8")
        assert "error_discount" in manifest["requires"]
        assert {"accept_from", "error_under"} <= manifest["defaults"].keys()
        first, second = Scorer.load(tmp_path / name, logged=True, precision="fp32").score([sure, unsure])
        assert first.score > second.score
