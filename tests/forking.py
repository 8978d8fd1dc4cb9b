"""Runs scripts in real processes of their own, forked from one that has imported the large libraries.

Importing those takes longer than most of the commands that the tests run.
"""

import atexit
import os
import runpy
import socket
import subprocess
import sys
import tempfile
from functools import cache
from multiprocessing import connection, forkserver, get_context, set_start_method
from pathlib import Path
from unittest.mock import patch

ENVIRONMENT = {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}


@cache
def server():
    context = get_context("forkserver")
    context.set_forkserver_preload(["warm_up"])
    with patch.dict(os.environ, ENVIRONMENT, PYTHONPATH=os.pathsep.join(sys.path)):
        forkserver.ensure_running()
    return context


def start(script, args, streams, env=None, cwd=None):
    """`streams` is a folder, in which the process reads `0` if it is there, and adds to `1` and `2`."""
    environment = {**os.environ, **ENVIRONMENT, **(env or {})}
    words = [str(word) for word in (script, *args)]
    process = server().Process(target=_run_script, args=(words, environment, str(cwd or Path.cwd()), streams))
    process.start()
    return process


def run(script, args, processes=1, env=None, cwd=None, input=""):
    """Several processes get the variables that torchrun would set, and all are stopped if one fails."""
    with tempfile.TemporaryDirectory() as name:
        streams = Path(name)
        (streams / "0").write_text(input)
        running = [start(script, args, streams, {**(env or {}), **rank}, cwd) for rank in _ranks(processes)]
        status = 0
        while running and not status:
            ended = connection.wait([process.sentinel for process in running], timeout=600)
            status = 0 if ended else "timed out"
            for process in [process for process in running if process.sentinel in ended]:
                process.join()
                running.remove(process)
                status = status or process.exitcode
        for process in running:
            process.kill()
            process.join()
        return subprocess.CompletedProcess(args, status, (streams / "1").read_text(), (streams / "2").read_text())


def _ranks(processes):
    if processes == 1:
        return [{}]
    with socket.create_server(("127.0.0.1", 0)) as free:
        shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free.getsockname()[1]}
    shared |= {"WORLD_SIZE": processes, "LOCAL_WORLD_SIZE": processes}
    ranks = [shared | {"RANK": rank, "LOCAL_RANK": rank} for rank in range(processes)]
    return [{name: str(value) for name, value in rank.items()} for rank in ranks]


def _run_script(words, environment, cwd, streams):
    set_start_method(None, force=True)  # or the script's own workers would each start a server
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    os.dup2(os.open(streams / "0", os.O_RDONLY | os.O_CREAT), 0)
    for number in (1, 2):
        os.dup2(os.open(streams / str(number), os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    sys.stdin, sys.argv = open(0, closefd=False), words  # noqa: SIM115
    atexit._clear()
    try:
        runpy.run_path(words[0], run_name="__main__")
    finally:
        atexit._run_exitfuncs()  # multiprocessing would leave without them
