"""Flags that come from `options.py`, and flags that would otherwise be passed over in silence."""

import argparse
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from joint_qe.errors import JointQeError, as_flags

_INPUT_FILES = ("FILE", "SRC", "MT", "PE", "PATH", "ZIP")
"""The metavars of the flags that name something to read."""


class StoreOnce(argparse.Action):
    """In place of argparse's `store`, which lets a second file drop the first."""

    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: Any, flag: str | None = None
    ) -> None:
        if flag and self.metavar in _INPUT_FILES and getattr(args, self.dest) not in (self.default, value):
            raise JointQeError(f"{flag} is given twice, and one file would be passed over; give each a run of its own")
        setattr(args, self.dest, value)


def given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The values of those flags that the command has and the user gave."""
    values = {name: getattr(args, name, None) for name in names}
    return {name: value for name, value in values.items() if value is not None and value is not False and value != []}


def refuse_unused(args: argparse.Namespace, names: Iterable[str], reason: str) -> None:
    if unused := given(args, names):
        raise JointQeError(f"{reason}; drop {as_flags(unused)}")


def add_option(
    group: argparse._ActionsContainer, options_class: type, name: str, flag: str | None = None, shown_default: str = ""
) -> None:
    """A flag from a field of `options.py`. It is None unless given, so a saved model's value can stand."""
    (field,) = (item for item in fields(options_class) if item.name == name)
    settings: dict[str, Any] = {"help": field.metadata["help"], "dest": name}
    if field.type is bool:
        settings["action"] = "store_true"
    else:
        settings |= {
            "type": getattr(field.type, "__args__", [field.type])[0],
            "metavar": name.rpartition("_")[2].upper(),
        }
        settings["help"] += f" (default: {shown_default or field.default})" if field.default is not None else ""
    group.add_argument(flag or f"--{name.replace('_', '-')}", **settings)


def add_options(group: argparse._ActionsContainer, options_class: type) -> None:
    for field in fields(options_class):
        add_option(group, options_class, field.name)
