"""The stock fairseq-train, which kills itself at the moment that $KILL_AT names."""

import os
import shutil
import signal
from pathlib import Path

import torch
from fairseq.trainer import Trainer
from fairseq_cli.train import cli_main

MOMENT, UPDATE = os.environ["KILL_AT"].split(":")
updates = 0
set_num_updates, save, copyfile = Trainer.set_num_updates, torch.save, shutil.copyfile


def die_at(moment, half_written=None):
    if (moment, str(updates)) == (MOMENT, UPDATE):
        if half_written:
            os.truncate(half_written, Path(half_written).stat().st_size // 2)
        os.kill(os.getpid(), signal.SIGKILL)


def counting(trainer, number):
    global updates
    set_num_updates(trainer, number)
    updates = number
    die_at("update")


def saving(state, file, *args, **kwargs):
    save(state, file, *args, **kwargs)
    if "optim_states" in str(file):
        die_at("shard", file)


def copying(source, target):
    copyfile(source, target)
    if "checkpoint_last" in target:
        die_at("copy", target)


Trainer.set_num_updates, torch.save, shutil.copyfile = counting, saving, copying
cli_main()
