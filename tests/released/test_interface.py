"""Nothing that was released may go away. Additions pass.

At a release, add its names to interface/ with: RECORD_INTERFACE=1 pytest tests/released/test_interface.py -k keeps
"""

import argparse
import ast
import dataclasses
import inspect
import json
import os
import re
import sys
from importlib.resources import files
from pathlib import Path
from types import ModuleType

import griffe
import pytest

import joint_qe
from joint_qe.cli import build_parser, main

HERE = Path(__file__).parent
RECORDING = bool(os.environ.get("RECORD_INTERFACE"))


def snapshot(name):
    return HERE / "interface" / f"{name}.txt"


def missing(name, current):
    return sorted(set(snapshot(name).read_text().splitlines()) - set(current))


def assert_kept(name, current):
    current = set(current)
    assert missing(name, current) == []
    if RECORDING:
        snapshot(name).write_text("".join(f"{line}\n" for line in sorted(current)))


def function_stub(name, function, defaults=None):
    parameters = [
        parameter.replace(annotation=parameter.empty, default=(defaults or {}).get(parameter.name, parameter.default))
        for parameter in inspect.signature(function).parameters.values()
    ]
    return f"def {name}{inspect.Signature(parameters)}: ..."


def class_stub(name, cls):
    bases = [base for base in cls.__mro__[1:] if base.__module__ == "builtins"]
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    lines = []
    # Only the records are made by calling their class. A Scorer's own arguments are internal types.
    if fields:
        made = {field.name: field.default_factory() for field in fields if callable(field.default_factory)}
        lines.append(function_stub("__init__", cls.__init__, made))
    for member in sorted({*dir(cls), *(field.name for field in fields)} - {*dir(bases[0])}):
        if not member.startswith("_"):
            value = getattr(cls, member, None)
            lines.append(function_stub(member, value) if inspect.isroutine(value) else f"{member} = ...")
    header = f"class {name}({', '.join(base.__name__ for base in bases)}):"
    return "\n    ".join([header, *(lines or ["..."])])


def python_stub():
    """The live objects as one flat module, so that neither their own modules nor a default's spelling counts."""
    lines = [f"__all__ = {[*joint_qe.__all__, 'main']}", function_stub("main", main)]
    for name in joint_qe.__all__:
        value = getattr(joint_qe, name)
        if inspect.isclass(value):
            lines.append(class_stub(name, value))
        else:
            lines.append(function_stub(name, value) if callable(value) else f"{name} = ...")
    return "\n".join(lines) + "\n"


def python_breakages():
    stubs = snapshot("python").read_text(), python_stub()
    released, current = (griffe.visit("joint_qe", snapshot("python"), stub) for stub in stubs)
    return [
        f"{breakage.obj.path}: {breakage.kind.value}: {getattr(breakage.old_value, 'name', breakage.old_value)}"
        for breakage in griffe.find_breaking_changes(released, current)
    ]


def choices(action):
    """Some flags check their values after parsing, and list them only in their help, in any wording."""
    if action.choices:
        return list(action.choices)
    if not RECORDING:
        return re.findall(r"\w+", action.help or "")
    listed = re.findall(r"(?:: |\()(\w+(?:, \w+)+)(?:\)|$| \()", action.help or "")
    return [choice for group in listed for choice in group.split(", ")]


def parser_names(prefix, parser):
    yield prefix
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, subparser in action.choices.items():
                yield from parser_names(f"{prefix} {command}", subparser)
            continue
        for flag in action.option_strings or [f"<argument {positionals.index(action) + 1}>"]:
            yield f"{prefix} {flag}"
            yield from (f"{prefix} {flag} {choice}" for choice in choices(action))


def fairseq_names():
    import fairseq_plugins  # noqa: F401

    # isort: split
    from fairseq import models, registry, tasks

    registries = {"task": tasks.TASK_REGISTRY, "model": models.MODEL_REGISTRY, "arch": models.ARCH_MODEL_REGISTRY}
    registries |= {kind: entry["registry"] for kind, entry in registry.REGISTRIES.items()}
    for kind, classes in registries.items():
        for name, cls in classes.items():
            if cls.__module__.startswith(("fairseq_plugins.", "joint_qe.")):
                parser = argparse.ArgumentParser(add_help=False)
                if kind != "arch":  # its flags are its model's
                    cls.add_args(parser)
                yield from parser_names(f"{kind} {name}", parser)


def key_paths(prefix, value):
    if isinstance(value, dict):
        for key, child in value.items():
            yield f"{prefix} {key}"
            yield from key_paths(f"{prefix} {key}", child)
    elif isinstance(value, list):
        for child in value:
            yield from key_paths(prefix, child)


def test_python_keeps_its_names_arguments_and_defaults():
    assert python_breakages() == []
    if RECORDING:
        snapshot("python").write_text(python_stub())


def test_a_footprint_keeps_its_attributes(stored):
    footprint = joint_qe.Scorer.load("ensemble", cache=False).footprint
    assert footprint.disk_bytes > footprint.parameters > footprint.models == 2


def test_the_command_line_keeps_its_commands_flags_and_choices():
    assert_kept("cli", parser_names("joint-qe", build_parser()))


def test_the_fairseq_plugin_keeps_its_names_and_flags():
    assert_kept("fairseq", fairseq_names())


def test_a_config_keeps_its_keys():
    from fairseq_plugins.configuring import resolve_config

    config = resolve_config(Path(), "base", Path(), [])
    ours = ("task", "model", "criterion", "optimizer", "export")  # the other groups are fairseq's
    assert_kept("config-keys", (f"{group}.{key}" for group in ours for key in config[group]))


def test_the_package_keeps_its_configs():
    folder = Path(str(files("joint_qe.configs") / "base.yaml")).parent
    paths = [*folder.rglob("*.yaml"), *folder.rglob("*.json")]
    assert_kept("configs", (path.relative_to(folder).as_posix() for path in paths))


def test_the_output_keeps_its_keys(stored, cli):
    def output(*words):
        status, printed, errors = cli(*words, "--precision", "fp32", "--no-cache")
        assert status == 0, errors
        return printed

    names = []
    calibrated = ["--model", "version-1", "--calibration", "calibration.json"]
    untrained = ["--lang", "en-de", "--nmt", "t5", "--passes", 2]
    for scorer, flags in {"calibrated": calibrated, "untrained": untrained}.items():
        lines = output("score", "-i", "rows.jsonl", *flags, "--format", "jsonl").splitlines()
        names += key_paths(f"score {scorer} jsonl", [json.loads(line) for line in lines])
        header = output("score", "-i", "rows.jsonl", *flags, "--format", "tsv").splitlines()[0]
        names += [f"score {scorer} tsv {column}" for column in header.split("\t")]
    header = output("features", "-i", "rows.jsonl", *untrained).splitlines()[0]
    names += [f"features tsv {column}" for column in header.split("\t")]

    Path("baseline.txt").write_text("".join(f"{row}\n" for row in range(10)))
    flags = ["--model", "version-1", "--baseline", "baseline.txt", "--by-feature", "--format", "json"]
    names += key_paths("evaluate json", json.loads(output("evaluate", "data/test.jsonl", *flags)))
    assert_kept("output", names)


def test_the_repository_keeps_its_scripts():
    root = HERE.parents[1]
    runnable = [path for path in root.glob("scripts/**/*.py") if "__main__" in path.read_text()]
    runnable += [path for path in root.glob("scripts/**/*.sh") if os.access(path, os.X_OK)]
    assert_kept("scripts", (path.relative_to(root).as_posix() for path in runnable))


# The rest shows that the checks can fail.


def commands_of(parser):
    (action,) = (action for action in parser._actions if isinstance(action, argparse._SubParsersAction))
    return action.choices


def test_a_removed_flag_choice_or_command_is_noticed_and_a_new_flag_is_not():
    parser = build_parser()
    score = commands_of(parser)["score"]
    score.add_argument("--something-new")
    score._remove_action(score._option_string_actions["--show-words"])
    score._option_string_actions["--format"].choices = ["text", "tsv", "jsonl", "wmt"]
    assert missing("cli", parser_names("joint-qe", parser)) == [
        "joint-qe score --format csv",
        "joint-qe score --show-words",
    ]
    del commands_of(parser)["export"]
    assert "joint-qe export" in missing("cli", parser_names("joint-qe", parser))


def test_a_removed_fairseq_name_is_noticed(monkeypatch):
    assert missing("fairseq", fairseq_names()) == []
    monkeypatch.delitem(sys.modules["fairseq.optim"].OPTIMIZER_REGISTRY, "joint_qe_adamw")
    assert "optimizer joint_qe_adamw --encoder-lr" in missing("fairseq", fairseq_names())


@pytest.mark.parametrize(
    ("edited", "breakage"),
    [
        ("def score(self, pairs, *, batch_size=2 * 8, progress=False, new=None): ...", None),
        ("def score(self, pairs, *, batch_size=16): ...", "Parameter was removed: progress"),
        ("def score(self, pairs, *, batch_size=32, progress=False): ...", "Parameter default was changed: batch_size"),
        ("def renamed(self, pairs, *, batch_size=16, progress=False): ...", "Public object was removed: score"),
    ],
)
def test_an_edit_to_a_copy_of_the_scorers_source_is_noticed_only_if_it_breaks(monkeypatch, edited, breakage):
    original = inspect.getmodule(joint_qe.Scorer)
    tree = ast.parse(inspect.getsource(original))
    (scorer,) = (node for node in tree.body if getattr(node, "name", None) == "Scorer")
    scorer.body = [node for node in scorer.body if getattr(node, "name", None) != "score"] + ast.parse(edited).body

    moved = ModuleType(f"{original.__name__}_moved")
    moved.__package__ = original.__package__
    monkeypatch.setitem(sys.modules, moved.__name__, moved)
    exec(ast.unparse(tree), vars(moved))
    monkeypatch.setitem(vars(joint_qe), "Scorer", moved.Scorer)
    assert python_breakages() == ([f"joint_qe.Scorer.score: {breakage}"] if breakage else [])
