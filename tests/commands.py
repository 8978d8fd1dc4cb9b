"""Runs the stock fairseq commands, and reads what they print and save."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import torch

import forking

ROOT = Path(__file__).parents[1]
PLUGIN = ["--user-dir", ROOT / "fairseq_plugins", "--task", "joint_qe", "--precision", "fp32"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page, language):
    lines = "".join(blocks(page, language)).replace("\\\n", "").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def run(command, *args, processes=1, check=True, cold=False, **kwargs):
    """`command` is an installed script's name, or a path. A cold run starts a new Python, as a user's would."""
    script = Path(sys.executable).parent / command
    if cold:
        words, environment = [sys.executable, script, *args], {**os.environ, **forking.ENVIRONMENT}
        done = subprocess.run(map(str, words), capture_output=True, text=True, env=environment, timeout=600, **kwargs)
    else:
        done = forking.run(script, args, processes, **kwargs)
    assert not check or done.returncode == 0, done.stdout[-2000:] + done.stderr[-6000:]
    return done


def run_online(*args, **kwargs):
    """Runs joint-qe in a process that may download a shipped model's encoder."""
    online = {name: value for name, value in os.environ.items() if name != "HF_HUB_OFFLINE"}
    words = [sys.executable, "-m", "joint_qe", *args]
    done = subprocess.run(words, env=online, capture_output=True, encoding="utf-8", **kwargs)
    assert done.returncode == 0, done.stderr
    return done


def training_flags(data, xlmr, engine, save_dir):
    return [
        data, *PLUGIN, "--arch", "joint_qe", "--criterion", "joint_qe", "--encoder", xlmr, "--nmt", engine,
        "--passes", 2, "--features", "tp,softmax_ent,d_tp,d_var", "--optimizer", "joint_qe_adamw", "--lr", 3e-3,
        "--encoder-lr", 2e-3, "--clip-norm", 1, "--lr-scheduler", "polynomial_decay", "--warmup-updates", 3,
        "--total-num-update", 80, "--required-batch-size-multiple", 1, "--num-workers", 0, "--log-format", "json",
        "--best-checkpoint-metric", "pearson", "--maximize-best-checkpoint-metric", "--no-epoch-checkpoints",
        "--save-dir", save_dir,
    ]  # fmt: skip


def logged(done, tag):
    """The JSON logs with a tag, such as `train` or `valid`, without the tag in their keys."""
    lines = [line.partition("{")[2] for line in (done.stdout + done.stderr).splitlines() if f'"{tag}_loss"' in line]
    return [{k.removeprefix(f"{tag}_"): float(v) for k, v in json.loads("{" + line).items()} for line in lines]


def printed(done, kind):
    """What follows each `H-3`, `P-3` and so on, in the order of the numbers."""
    rows = [line.split("\t") for line in done.stdout.splitlines() if line.startswith(f"{kind}-")]
    return [row[1:] for row in sorted(rows, key=lambda row: int(row[0][2:]))]


def weights(save_dir, name="checkpoint_last.pt"):
    from joint_qe.store.checkpoints import read_checkpoint

    return read_checkpoint(save_dir / name)["model"]


def assert_same_weights(first, second, tolerance):
    ours, theirs = weights(first), weights(second)
    # The scalers' variances are not weights, and are large enough that fp32 cannot hold them to 1e-5.
    scalers = [
        {name: each.pop(name) for name in list(each) if ".statistics.inputs." in name} for each in (ours, theirs)
    ]
    torch.testing.assert_close(ours, theirs, atol=tolerance, rtol=0)
    torch.testing.assert_close(*scalers, atol=tolerance, rtol=tolerance)
