"""Writes fixtures/COMMIT.tar.xz: what the code of each commit stored, and the output that it gave.

.venv/bin/python tests/released/make_fixtures.py [STEP ...]

It needs the git history, XLM-R base in the Hugging Face cache, and an environment with the entry points of 73d1a70.
For a new format, add a step and commit only its archive: the others are evidence, and stay as they are.
"""

import io
import json
import os
import random
import shutil
import subprocess
import sys
import tarfile
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXACT = ["--precision", "fp32", "--no-cache"]
ROWS = [
    {"src": "the cat sees the big dog.", "mt": "die Katze sieht die groß Hund."},
    {"src": "water", "mt": "Wasser und Brot, heute nicht", "id": "a", "system": "engine"},
    {"src": "the small green dog eats bread today", "mt": "nicht klein nicht Hund isst nicht nicht"},
    {"src": "the dog loves bread", "mt": "die Hund liebt Brot"},
    {"src": "the old house", "mt": ""},
    {"src": "", "mt": "alt Haus"},
    {"src": "green water", "mt": "green water"},
    {"src": "the cat", "mt": "猫 и Katze"},
    {"src": "the big dog eats bread and " * 12, "mt": "die groß Hund nicht Brot und " * 12},
]
# No dropout, so that a resumed run is repeatable, and no absolute path, which a checkpoint would keep.
SETTINGS = [
    *("model.encoder=xlmr", "model.head_dropout=0", "model.passes=3", "task.precision=fp32", "task.no_cache=true"),
    *("optimization.max_update=122", "optimization.lr=5e-3", "optimizer.encoder_lr=5e-3"),
    *("lr_scheduler.warmup_updates=3", "lr_scheduler.total_num_update=200"),
    *("common.cpu=true", "common.user_dir=null", "common.plasma_path=plasma"),
]
CACHED = ["task.no_cache=false", "task.cache_dir=cache"]


def cli(*words):
    from joint_qe.cli import main

    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        assert main(list(words)) == 0, errors.getvalue()
    return output.getvalue(), errors.getvalue()


def write(path, content):
    Path(path).write_text(json.dumps(content))
    return path


def record(name, model, *flags):
    output, errors = cli("score", "-i", "rows.jsonl", "--model", model, "--format", "jsonl", *EXACT, *flags)
    rows = [json.loads(line) for line in output.splitlines()]
    return write(f"{name}.expected.json", {"signature": errors.rpartition("signature: ")[2].strip(), "rows": rows})


def record_checkpoint(name, checkpoint):
    cli("export", checkpoint, "-o", f"{name}-exported")
    return record(name, f"{name}-exported")


def train(run, *settings):
    cli("train", "data", "-o", run, *SETTINGS, "task.data=data", f"checkpoint.save_dir={run}/checkpoints", *settings)
    return f"{run}/model"


def keep(name, model):
    shutil.copytree(model, name)
    return [name, record(name, name)]


def prepared():
    """Also makes the pretrained models for the later steps."""
    import torch
    import transformers

    import tiny

    config = transformers.AutoConfig.from_pretrained(tiny.make_xlmr(Path("xlmr")))
    # With three layers, the upper half is neither the last one nor all of them.
    config.update({"hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 3, "max_position_embeddings": 98})
    torch.manual_seed(0)
    transformers.XLMRobertaModel(config, add_pooling_layer=False).save_pretrained("xlmr")
    tiny.make_nmt("fairseq_bpe", Path("fairseq_bpe"))
    t5 = transformers.AutoModelForSeq2SeqLM.from_pretrained(tiny.make_nmt("t5", Path("t5"), layers=1))
    t5.decoder.final_layer_norm.weight.data *= 8  # or its entropy is so flat that the scaler magnifies rounding
    t5.save_pretrained("t5")
    tiny.write_jsonl(Path("rows.jsonl"), ROWS)
    for seed, (split, count) in enumerate({"train": 120, "valid": 24, "test": 10}.items()):
        rows, rng = tiny.labelled_rows(count, seed), random.Random(seed + 10)
        for row in rows:  # some wrong tags keep p_bad away from 0 and 1, where a mistake would not show
            row |= {key: [tag != (rng.random() < 0.15) for tag in row[key]] for key in row if key.endswith("_tags")}
        tiny.write_jsonl(Path(f"{split}.jsonl"), rows)
    cli("prepare", "--train=train.jsonl", "--valid=valid.jsonl", "--test=test.jsonl", "--lang=en-de", "-o", "data")
    return ["data", "rows.jsonl"]


def earliest():
    """Version 1 as it first was: no scaler for XLM-R, only its last layer, and `all` for the features."""
    folder = keep("earliest", train("run-0", "model.nmt=fairseq_bpe", "model.passes=0"))
    # The defaults of layer_decay and score_weight have changed since.
    settings = ["model.reverse_nmt=t5", "model.features=tp,d_var", "optimizer.layer_decay=1"]
    train("run-00", *settings, "checkpoint.save_interval_updates=118")
    Path("early/checkpoints").mkdir(parents=True)
    shutil.copy("run-00/config.yaml", "early")
    checkpoint = shutil.copy("run-00/checkpoints/checkpoint_15_118.pt", "early/checkpoints/checkpoint_last.pt")
    shutil.copytree("early", "early-resumed")
    train("early-resumed", *settings)
    return [
        *[*folder, "early", record_checkpoint("early", checkpoint)],
        write("early.settings.json", [*SETTINGS, *settings, "criterion.score_weight=1"]),
        record_checkpoint("early-resumed", "early-resumed/checkpoints/checkpoint_last.pt"),
    ]


def version_1():
    """Version 1 as it was released, with a checkpoint and a calibration."""
    # No d_lex_sim, which compares words: 73617ab changed where they are split. Later fixtures have it.
    features = "tp,softmax_ent,sent_std,d_tp,d_var,d_combo"
    settings = ["model.nmt=fairseq_bpe", "model.reverse_nmt=t5", f"model.features={features}"]
    settings += ["model.word_features=true", "model.hidden_states=true"]
    # Update 118 is inside an epoch, so a resumed run finishes that one and shuffles the next.
    model = train("run-1", *settings, "checkpoint.save_interval_updates=118")
    Path("stopped/checkpoints").mkdir(parents=True)
    shutil.copy("run-1/config.yaml", "stopped")
    checkpoint = shutil.copy("run-1/checkpoints/checkpoint_15_118.pt", "stopped/checkpoints/checkpoint_last.pt")
    shutil.copytree("stopped", "resumed")
    train("resumed", *settings)
    return [
        *keep("version-1", model),
        *calibration(),
        *["stopped", record_checkpoint("stopped", checkpoint), write("stopped.settings.json", SETTINGS + settings)],
        *["xlmr", "fairseq_bpe", "t5", record_checkpoint("resumed", "resumed/checkpoints/checkpoint_last.pt")],
    ]


def calibration():
    flags = ["--label", "hter", "--cutoff", "0.3", "--risk", "0.2", *EXACT]
    cli("calibrate", "data/train.jsonl", "--model", "version-1", *flags, "-o", "calibration.json")
    return ["calibration.json", record("calibration", "version-1", "--calibration", "calibration.json")]


def version_2():
    cli("refit", "data", train("run-2", *CACHED, "model.reverse_nmt=t5"), "-o", "refitted", *EXACT)
    command = ["ablate", "data", "--configs", "ablations/no-features", "ablations/only-tp", "--seeds", "1", "2"]
    command += ["--set", *SETTINGS, *CACHED, "model.reverse_nmt=t5", "--drop-models", "-o", "ablation"]
    table, _ = cli(*command)
    return [
        *keep("version-2", "refitted"),
        *Path("ablation").rglob("result.json"),
        write("ablation.expected.json", {"command": command, "table": table}),
    ]


def version_3():
    model = train("run-3", *CACHED, "model.reverse_nmt=t5", "model.late_features=true", "model.heads=da,hter,mt")
    checkpoint = shutil.copy("run-3/checkpoints/checkpoint_last.pt", "late.pt")
    return [*keep("version-3", model), checkpoint, record_checkpoint("late", checkpoint)]


def version_4():
    settings = ["model.nmt=fairseq_bpe", "model.features=tp,d_lex_sim,attention", "model.word_features=true"]
    return keep("version-4", train("run-4", *CACHED, *settings, "model.aligned_source=true", "model.heads=hter,mt,src"))


def forest_and_ensemble():
    flags = ["--reverse-nmt", "t5", "--features", "quest,attention,tp,d_tp,bleu2vec.subwords", "--trees", "5"]
    cli("forest", "data", *flags, *EXACT, "-o", "forest")
    cli("ensemble", "data", "version-2", "forest", *EXACT, "-o", "ensemble")
    return ["forest", record("forest", "forest"), "ensemble", record("ensemble", "ensemble")]


def version_5():
    """A folder like the shipped ones, a run of it that was stopped, its calibration, and what base-v2 gave."""
    import tiny

    for split, rows in {"train": tiny.rated_rows(200), "valid": tiny.rated_rows(40, 1)}.items():
        tiny.write_jsonl(Path(f"rated-{split}.jsonl"), rows)
    cli("prepare", "--train=rated-train.jsonl", "--valid=rated-valid.jsonl", "--lang=en-de", "-o", "rated")
    settings = [*SETTINGS, "task.data=rated", "model.passes=0", "model.evidence_dropout=0", "optimization.max_epoch=10"]
    settings += ["checkpoint.save_interval_updates=118", "model.storage=stored"]

    def train_rated(run):
        cli(
            "train", "rated", "--config", "multilingual", "-o", run, *settings, f"checkpoint.save_dir={run}/checkpoints"
        )

    train_rated("run-5")
    Path("stopped-5/checkpoints").mkdir(parents=True)
    shutil.copy("run-5/config.yaml", "stopped-5")
    checkpoint = shutil.copy("run-5/checkpoints/checkpoint_10_118.pt", "stopped-5/checkpoints/checkpoint_last.pt")
    shutil.copytree("stopped-5", "resumed-5")
    train_rated("resumed-5")
    folder = keep("version-5", "run-5/model")
    flags = ["--label", "major_error", "--risk", "0.55", *EXACT]
    cli("calibrate", "rated/train.jsonl", "--model", "version-5", *flags, "-o", "calibration-2.json")
    output, errors = cli(
        "score", "-i", str(HERE / "shipped_rows.jsonl"), "--model", "base-v2", "--format", "jsonl", *EXACT
    )
    shipped = {
        "signature": errors.rpartition("signature: ")[2].strip(),
        "rows": [*map(json.loads, output.splitlines())],
    }
    return [
        *[*folder, "rated", "stopped-5", record_checkpoint("stopped-5", checkpoint)],
        write("stopped-5.settings.json", settings),
        record_checkpoint("resumed-5", "resumed-5/checkpoints/checkpoint_last.pt"),
        *["calibration-2.json", record("calibration-2", "version-5", "--calibration", "calibration-2.json")],
        write("base-v2.expected.json", shipped),
    ]


STEPS = {
    "6f001df": prepared,
    "6f001df-models": earliest,
    "f77c8e3": version_1,
    "54cd9b8": version_2,
    "ec932cc": version_3,
    "6abb3fc": version_4,
    "73d1a70": forest_and_ensemble,
    "e79ca31": version_5,
}


def run_step(step, code):
    import fairseq_plugins
    import joint_qe

    for module in (joint_qe, import_module("joint_qe.configs"), fairseq_plugins):
        assert Path(module.__file__).is_relative_to(code), module
    paths = [Path(path) for path in STEPS[step]()]
    files = sorted(file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    places = tempfile.gettempdir(), sys.prefix, Path.home()
    with tarfile.open(HERE / "fixtures" / f"{step}.tar.xz", "w:xz") as archive:
        for file in files:
            content = file.read_bytes()
            assert not any(f"{place}/".encode() in content for place in places), file
            member = tarfile.TarInfo(file.as_posix())  # with no owner and no time
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def main(steps):
    (HERE / "fixtures").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for step in [step for step in STEPS if step not in steps]:
            shutil.unpack_archive(HERE / "fixtures" / f"{step}.tar.xz", scratch, filter="data")
        for step in steps:
            code = Path(scratch, step)
            source = subprocess.check_output(["git", "archive", step[:7]], cwd=HERE.parents[1])
            with tarfile.open(fileobj=io.BytesIO(source)) as archive:
                archive.extractall(code, filter="data")
            shutil.copytree(code / "configs", code / "joint_qe/configs")  # or the installed ones would be found
            environment = os.environ | {"PYTHONPATH": f"{code}:{code}/tests", "HF_HUB_OFFLINE": "1"}
            command = [sys.executable, HERE / "make_fixtures.py", "--in-old-code", step, code]
            subprocess.run(command, cwd=scratch, env=environment, check=True)


if __name__ == "__main__":
    run_step(sys.argv[2], Path(sys.argv[3])) if "--in-old-code" in sys.argv else main(sys.argv[1:] or STEPS)
