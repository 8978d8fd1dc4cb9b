"""Flags that would otherwise be passed over in silence."""

import argparse
from typing import Any

from joint_qe.errors import JointQeError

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


def refuse_unused(flags: dict[str, object], reason: str) -> None:
    """`flags` has each flag's value, which is None, False or empty unless the user gave it."""
    if given := [flag for flag, value in flags.items() if value is not None and value is not False and value != []]:
        raise JointQeError(f"{reason}; drop {' and '.join(given)}")
