"""The `joint-qe` command. Each subcommand's file parses, calls and prints, and imports torch only to run."""

import argparse
import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from joint_qe.cli.flags import StoreOnce
from joint_qe.errors import JointQeError, inert
from joint_qe.version import __version__

__all__ = ["main"]

_COMMANDS = """score report compare filter rerank calibrate evaluate serve features models adapt fine-tune label
    prepare train export refit forest ensemble ablate cache check-gpu"""


class _InertFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return inert(super().format(record), keep="\n")


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="joint-qe",
        description="How good is a machine translation, and which words are wrong? No reference needed.",
        epilog="Each command's --help has examples.",
    )
    parser.add_argument("--version", action="version", version=f"joint-qe {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in _COMMANDS.split():
        command = import_module(f"{__name__}.{name.replace('-', '_')}")
        summary, _, examples = (command.__doc__ or "").partition("\n\n")
        subparser = commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=examples,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,  # or a new flag could break a user's script
        )
        subparser.register("action", None, StoreOnce)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = build_parser()
    args, rest = parser.parse_known_args(argv)
    # argparse takes a list of positionals only where it first could, and overrides come last.
    if hasattr(args, "overrides") and not any(item.startswith("-") for item in rest):
        args.overrides += rest
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    return args


def main(argv: Sequence[str] | None = None) -> int:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_InertFormatter("joint-qe: %(message)s"))
    logging.basicConfig(handlers=[handler])
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    atexit.register(gc.freeze)  # or Python spends a second at exit on looking for garbage among torch's objects
    try:
        args = _parse(argv)
        if getattr(args, "quiet", False) or not sys.stderr.isatty():
            os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        args.run(args)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again at exit
        return 0
    except (JointQeError, OSError) as error:
        print(f"joint-qe: error: {inert(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0
