"""Everything in documented/ is still accepted. test_documented_runs.py runs the part that tiny models can."""

import argparse
import dataclasses
import hashlib
import inspect
import os
import re
import runpy
import sys
import tomllib
from importlib.resources import files
from itertools import takewhile

import pytest

import joint_qe
from joint_qe.cli import build_parser

from commands import ROOT
from released.promised import ENTRIES, FOLDER, RETIRED, commands_of, kept, program_and_words

CHECKSUM = "852099916a66194fb81679e040e016e8a75e472267dd62ae5c2d079cff9808a0"
REQUIRED = {
    "calibrate": "1 -o 1",
    "evaluate": "1",
    "adapt": "-o 1",
    "filter": "--accepted",
    "fine-tune": "1 -o 1",
    "prepare": "-o 1",
    "train": "1 -o 1",
    "export": "1 -o 1",
    "refit": "1 1 -o 1",
    "forest": "1 -o 1",
    "ensemble": "1 1 1 -o 1",
    "ablate": "1 --configs 1 -o 1",
}
TAKE_OVERRIDES = ("train", "fine-tune", "check-gpu")
SCRIPTS = {line: parts for line in kept("commands") if (parts := program_and_words(line))[0].endswith((".py", ".sh"))}


def without_upgrade_step(retired, changelog):
    rows = re.findall(r"^\| (.+?) \| (.+) \|$", changelog, re.MULTILINE)
    changes = [change for change, step in rows if step not in ("None", "---", "Upgrade step")]
    return [entry for entry, words in retired.items() if sum(words in change for change in changes) != 1]


def test_an_entry_leaves_only_with_an_upgrade_step():
    text = "".join(path.read_text() for path in sorted(FOLDER.iterdir()))
    assert hashlib.sha256(text.encode()).hexdigest() == CHECKSUM, "leave documented/ as it is, and add to RETIRED"
    assert RETIRED.keys() <= {entry for entries in ENTRIES.values() for entry in entries}
    assert without_upgrade_step(RETIRED, (ROOT / "CHANGELOG.md").read_text()) == []


def test_a_change_with_no_step_retires_nothing():
    changelog = "| Change | Upgrade step |\n| --- | --- |\n| `-a` is gone | Give `-b` |\n| `-c` is gone | None |\n"
    retired = {"a": "`-a` is gone", "b": "`-b`", "c": "`-c` is gone", "d": "`-d` is gone", "e": "Change"}
    assert without_upgrade_step(retired, changelog) == ["b", "c", "d", "e"]


def test_every_command_is_ours_to_check_or_is_another_tools():
    checked = commands_of("joint-qe", "fairseq-train", "fairseq-generate", "fairseq-hydra-train", "pip", "curl")
    assert [line for line in kept("commands") if line not in checked | SCRIPTS and "unbabel-comet" not in line] == []


def parses(parser, words):
    try:
        _, rest = parser.parse_known_args(words)
    except SystemExit:
        return False
    return all(words[0] in TAKE_OVERRIDES and re.match(r"\w+\.\w+=", word) for word in rest)


def test_the_commands_parse():
    parser = build_parser()
    assert [line for line, words in commands_of("joint-qe").items() if not parses(parser, words)] == []
    assert not any(parses(parser, ["score", *words]) for words in (["--gone"], ["--format", "gone"], ["a.b=1"]))


def test_the_flags_and_their_choices_parse():
    parser = build_parser()

    def is_accepted(command, *words):
        """Some flags stand in for a required one."""
        return any(parses(parser, [command, *base, *words]) for base in (REQUIRED.get(command, "").split(), []))

    assert [entry for entry in kept("flags") if not is_accepted(*entry.split())] == []


def test_the_help_still_offers_the_choices_that_are_checked_after_parsing(cli, capsys):
    for flag in ("--precision", "--wmt-level", "--label", "--features", "--preprocessing"):
        entries = [words for entry in kept("flags") if (words := entry.split())[1] == flag]
        command = entries[0][0]
        with pytest.raises(SystemExit):
            cli(command, "--help")
        offered = re.findall(r"\w+", capsys.readouterr().out)
        assert [words for words in entries if words[0] == command and words[2] not in offered] == []


def values_after(flag, words):
    """A list for each time that the flag is given."""
    starts = [place + 1 for place, word in enumerate(words) if word == flag]
    return [list(takewhile(lambda word: not word.startswith("-"), words[start:])) for start in starts]


def overrides_by_config():
    """All that any command gives to each config, so that each is composed once. A later value replaces an earlier."""
    found = {}
    for words in commands_of("joint-qe", "fairseq-hydra-train").values():
        named = [values[0] for flag in ("--config", "--config-name") for values in values_after(flag, words)]
        several = [name for values in values_after("--configs", words) for name in values]
        configs = {"fine-tune": ["fine-tune-shipped"], "check-gpu": ["base"], "ablate": several}.get(words[0], named)
        overrides = [word for word in words if re.match(r"\+?\w+\.\w+=", word)]
        overrides += [f"{key}={value}" for key, *values in values_after("--grid", words) for value in values]
        for config in configs:
            found.setdefault(config, []).extend(overrides)
    return found


def is_shipped(config):
    """test_configs.py composes and trains each one that is."""
    return (files("joint_qe.configs") / f"{config}.yaml").is_file()


def test_the_configs_are_shipped_and_take_the_overrides_and_every_key(cli, tmp_path):
    def fault(config, overrides):
        """`train` checks its config, and only then misses its data."""
        _, _, error = cli("train", tmp_path / "absent", "--config", config, "-o", tmp_path / "run", *overrides)
        return None if "absent: there is no such folder" in error else error

    assert [name for name in [*kept("configs"), *overrides_by_config()] if not is_shipped(name)] == []
    cases = [*(case for case in overrides_by_config().items() if case[1]), ("base", kept("config keys"))]
    needed = {"fine-tune-shipped": ["model.init_model=base"]}  # `fine-tune` gives it
    assert [error for config, given in cases if (error := fault(config, needed.get(config, []) + given))] == []
    assert "unknown config key" in fault("base", ["model.gone=1"])


def test_fairseqs_commands_parse(monkeypatch):
    import fairseq_plugins  # noqa: F401

    # isort: split
    from fairseq import options

    monkeypatch.chdir(ROOT)
    monkeypatch.setattr(sys, "argv", ["fairseq"])
    parsers = {"fairseq-train": options.get_training_parser, "fairseq-generate": options.get_generation_parser}
    for program, parser in parsers.items():
        for line, words in commands_of(program).items():
            assert options.parse_args_and_arch(parser(), words, parse_known=True)[1] == [], line


def test_the_extras_exist():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    named = re.findall(r"\.\[(\w+)\]", " ".join(commands_of("pip")))
    assert named
    assert set(named) <= extras.keys()


class Parsed(Exception):
    """Stops a script once it has accepted its arguments."""


@pytest.mark.parametrize("script", sorted({program for program, _ in SCRIPTS.values()}))
def test_the_scripts_load_and_take_their_arguments(script, monkeypatch):
    path, parse_args = ROOT / script, argparse.ArgumentParser.parse_args
    if path.suffix == ".sh":
        assert os.access(path, os.X_OK)
        return

    def parse_and_stop(*args):
        raise Parsed(parse_args(*args))

    monkeypatch.syspath_prepend(path.parent)
    names = runpy.run_path(str(path))
    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    for program, words in SCRIPTS.values():
        if program == script and words and "parse_args(" in path.read_text():
            monkeypatch.setattr(sys, "argv", [script, *words])
            with pytest.raises(Parsed):
                names["main"]()


def takes(function, documented):
    """Whether each call that the documented signature allows still means the same."""
    names = {}
    exec(f"def documented{documented}: ...", names)
    old = list(inspect.signature(names["documented"]).parameters.values())
    new = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    by_name = {each.name: each for each in new}
    by_place = [each.name for each in old if each.kind is each.POSITIONAL_OR_KEYWORD]
    return (
        [each.name for each in new if each.kind is each.POSITIONAL_OR_KEYWORD][: len(by_place)] == by_place
        and all(each.name in by_name and each.default in (each.empty, by_name[each.name].default) for each in old)
        and {each.name for each in new if each.default is each.empty} <= {each.name for each in old}
    )


def exists(entry):
    name, member, signature = re.fullmatch(r"(\w+)\.?(\w*)(.*)", entry).groups()
    if name not in joint_qe.__all__:
        return False
    public = getattr(joint_qe, name)
    fields = [field.name for field in dataclasses.fields(public)] if dataclasses.is_dataclass(public) else []
    if member and member not in [*dir(public), *fields]:
        return False
    return not signature or takes(getattr(public, member), signature)


def test_python_has_the_names_and_takes_the_arguments():
    assert [entry for entry in kept("python names") if not exists(entry)] == []
    assert not any(map(exists, ["Gone", "Estimate.gone", "Scorer.gone()", "Scorer.score(pairs, *, gone=1)"]))


@pytest.mark.parametrize(
    ("function", "is_kept"),
    [
        (lambda a, b=1, new=0, *, c=2, newer=0: None, True),
        (lambda a, b=1: None, False),
        (lambda a, b=1, *, c=3: None, False),
        (lambda a, new=0, b=1, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda a, b=1, *, c=2, new: None, False),
    ],
)
def test_a_signature_may_only_gain_optional_arguments(function, is_kept):
    assert takes(function, "(a, b=1, *, c=2)") == is_kept
