"""Reads documented/, which holds what the README and the user docs of commit e79ca31 show.

Those files never change. An entry that has to stop working goes in RETIRED, and the tests then pass over it.
"""

import re
import shlex
from itertools import product
from pathlib import Path

FOLDER = Path(__file__).with_name("documented")

RETIRED = {
    "model.late_features=false": "`model.late_features` is gone",
    "Scorer.score(pairs, *, batch_size=16, progress=False, on_error='raise')": "no longer 16",
    "Scorer.stream(pairs, *, batch_size=16, on_progress=None, on_error='raise', read_ahead=None)": "no longer 16",
}
"""Each entry, with words from the change in CHANGELOG.md that gives its upgrade step."""


def _lines(name):
    return [line for line in (FOLDER / name).read_text().splitlines() if line and not line.startswith("#")]


def _flags():
    """Such as `score --format tsv`."""
    commands = []
    for line in _lines("flags.txt"):
        if line.endswith(":"):
            commands = line.removesuffix(":").split()
        else:
            yield from map(" ".join, product(commands, *(word.split("|") for word in line.split())))


_, *_pieces = re.split(r"^# (docs/.*)\n", (FOLDER / "python-blocks.txt").read_text(), flags=re.MULTILINE)
PYTHON_BLOCKS = dict(zip(_pieces[::2], _pieces[1::2], strict=True))

ENTRIES = {
    "commands": _lines("commands.txt"),
    "flags": list(_flags()),
    "configs": _lines("configs.txt"),
    "config keys": _lines("config-keys.txt"),
    "python names": _lines("python-names.txt"),
    "python blocks": list(PYTHON_BLOCKS),
    "routes": _lines("routes.txt"),
    "output keys": _lines("output-keys.txt"),
    "opusfilter configs": ["opusfilter.yaml"],
}


def kept(kind):
    return [entry for entry in ENTRIES[kind] if entry not in RETIRED]


def program_and_words(line):
    """What a line of shell starts, without the pipe, the variables, the launcher or the Python before it."""
    line = re.sub(r"^(echo .* \||JOINT_QE_API_KEY=\S+ \S+|(torchrun|accelerate) .* --no-python|\S*python) ", "", line)
    program, *words = shlex.split(re.sub(r"^(torchrun|accelerate) .* -m joint_qe ", "joint-qe ", line))
    return program, words


def commands_of(*programs):
    """The words after any of these programs, by the whole line."""
    parts = {line: program_and_words(line) for line in kept("commands")}
    return {line: words for line, (program, words) in parts.items() if program in programs}
