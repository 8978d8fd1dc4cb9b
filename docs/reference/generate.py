"""Write the manual's reference pages from the code: python docs/reference/generate.py"""

import argparse
import inspect
import re
from collections.abc import Collection, Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import joint_qe
from joint_qe.cli import build_parser
from joint_qe.files.outputs import writing_file

NOTICE = "<!-- Written by generate.py from the code. Edit the code, and run that again. -->"


def row(*cells: str) -> str:
    return f"| {' | '.join(cell.replace('|', '&#124;') for cell in cells)} |"


def flags_table(actions: list[argparse.Action]) -> str:
    lines = [row("Argument", "Meaning"), row("---", "---")]
    for action in actions:
        value = str(action.metavar or action.dest.upper())
        usage = f"{', '.join(action.option_strings)} {value * (action.nargs != 0)}".strip()
        meaning = (action.help or "") % vars(action)
        if unnamed := [str(choice) for choice in action.choices or () if str(choice) not in meaning]:
            choices = ", ".join(map(str, action.choices or unnamed))
            meaning = f"{meaning}; one of {choices}".removeprefix("; ")
        lines.append(row(f"`{usage}`", meaning))
    return "\n".join(lines)


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield "`joint-qe COMMAND --help` prints the same text."
    (commands,) = (action for action in build_parser()._actions if isinstance(action, argparse._SubParsersAction))
    first_use: dict[str, str] = {}
    for name, parser in commands.choices.items():
        notes, _, examples = (parser.epilog or "").partition("examples:\n")
        yield from (f"## {name}", parser.description or "", notes.strip())
        if examples:
            yield f"```bash\n{inspect.cleandoc(chr(10) + examples)}\n```"
        for group in parser._action_groups:
            if actions := [a for a in group._group_actions if a.dest != "help" and a.help != argparse.SUPPRESS]:
                first = first_use.setdefault(table := flags_table(actions), name)
                title = f"**{(group.title or '').removesuffix(' arguments').capitalize()}:**"
                yield f"{title}\n\n{table}" if first == name else f"{title} as for [{first}](#{first})."


def config_page() -> Iterator[str]:
    from fairseq_plugins import criterion, model, optimizer, task

    yield "# Config keys"
    yield (
        "Give a key to `joint-qe train` as `key=value`, or put it in [a config](../training.md#configs). For\n"
        "`fairseq-train`, each key is a flag: `model.reverse_nmt` is `--reverse-nmt`. fairseq's own keys work too."
    )
    groups = {
        "model": model.JointQeModelConfig,
        "task": task.JointQeTaskConfig,
        "criterion": criterion.JointQeCriterionConfig,
        "optimizer": optimizer.JointQeAdamWConfig,
    }
    for group, config in groups.items():
        lines = [row("Key", "Default", "Meaning"), row("---", "---", "---")]
        for key in fields(config):
            if "help" in key.metadata and key.name != "data":
                default = str(key.default).lower() if isinstance(key.default, bool) else key.default
                lines.append(
                    row(f"`{group}.{key.name}`", "" if default is None else f"`{default}`", key.metadata["help"])
                )
        yield from (f"## {group}", "\n".join(lines))


def prose(thing: Any) -> str:
    """A docstring, with its Attributes section as a list."""
    text, _, attributes = (inspect.getdoc(thing) or "").partition("Attributes:\n")
    items = re.sub(r"^    (\w[\w, ]*):", r"- `\1`:", re.sub(r"\n {8}", " ", attributes), flags=re.MULTILINE)
    return f"{text}{items}".strip()


def short(annotation: object) -> str:
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    return re.sub(r"\b(?:[a-z_]+\.)+(?=[A-Za-z])", "", text)


INTERNAL = {
    "Scorer": "policy with_pauses",
    "Job": "default_format running writing judged processes",
    "Document": "is_pipe write_copy lines_of where",
}
"""What the package's own modules call, and users should not."""


def call(name: str, function: Any, internal: Collection[str] = ()) -> str:
    given = inspect.signature(function).parameters.values()
    bare = [item.replace(annotation=item.empty) for item in given if item.name not in ("self", *internal)]
    return f"`{name}{inspect.Signature(bare)}`"


def python_page() -> Iterator[str]:
    yield "# Python API"
    yield "Import these names from `joint_qe`. [Use it from Python](../python.md) has examples."
    for name in sorted(set(joint_qe.__all__) - {"__version__"}, key=lambda name: (name not in ("Job", "Scorer"), name)):
        public = getattr(joint_qe, name)
        internal = INTERNAL.get(name, "").split()
        usage = call(name, public, internal) if name in ("Job", "open_document") else ""
        yield from (f"## {name}", usage, prose(public))
        if is_dataclass(public):
            yield "\n".join(["```text", *(f"{field.name}: {short(field.type)}" for field in fields(public)), "```"])
        for key, member in vars(public).items():
            is_method = isinstance(member, classmethod) or inspect.isfunction(member)
            if key[0] != "_" and key not in internal and (is_method or isinstance(member, property)):
                yield f"### {name}.{key}"
                yield call(key, getattr(public, key)) if is_method else ""
                yield prose(getattr(public, key))


def pages() -> dict[Path, str]:
    parts = {"cli.md": commands_page(), "config.md": config_page(), "python.md": python_page()}
    texts = {name: "\n\n".join(filter(None, [*own, NOTICE])) + "\n" for name, own in parts.items()}
    return {Path(__file__).with_name(name): text for name, text in texts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        with writing_file(path) as stream:
            stream.write(text)
