"""The format that an output's name or the flags ask for."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from joint_qe.cli.inputs import input_format, reading_from
from joint_qe.documents.registry import FORMATS, format_of
from joint_qe.errors import JointQeError
from joint_qe.files.compression import unpacked_name
from joint_qe.files.inputs import shown
from joint_qe.files.outputs import STDOUT
from joint_qe.records import Estimate

_NOT_WRITTEN = (".xml", ".xls", ".ods", ".parquet", ".pdf", ".docx", ".md", ".yaml", ".zip", ".zst")


def output_format(args: argparse.Namespace, default: str) -> str:
    suffix = Path(unpacked_name(args.output or "").lower()).suffix
    kind = args.format or ("html" if suffix in (".html", ".htm") else format_of(args.output, default))
    if suffix in _NOT_WRITTEN and not args.format:
        raise JointQeError(f"joint-qe writes no {suffix} files; end the output's name in .csv, .jsonl or .html")
    if kind in FORMATS and FORMATS[kind].annotate:
        check_copy(args, kind, args.output)
    return kind


def check_copy(args: argparse.Namespace, kind: str, output: str | None) -> None:
    """For a format whose output is a copy of the input."""
    if kind != input_format(args):
        raise JointQeError(f"{kind} is written as a copy of an input in that format; end the output's name in .csv")
    if len(args.mt or ()) > 1 or reading_from(args).systems:
        raise JointQeError("a copy of the input holds one system's findings; score each in a run of its own")
    if not Path(args.input or args.mt[0]).is_file() and Path(args.input or args.mt[0]).name in ("-", "stdin"):
        raise JointQeError("a copy of the input needs a file that can be read again; save the input to one")
    if (output is None or output in STDOUT) and sys.stdout.isatty():
        raise JointQeError(f"{kind} is not for a terminal; give -o")


def notes_beside(output: str | None, kind: str) -> list[str]:
    """The table that takes the results, if the output's own format has no place for them."""
    if kind not in FORMATS or FORMATS[kind].holds_notes:
        return []
    if output == os.devnull:
        return [output]
    if output is None or output in STDOUT or (Path(output).exists() and not Path(output).is_file()):
        raise JointQeError(f"{kind} has no place for notes; give -o a file, and they go beside it, or use --format csv")
    return [f"{output}.qe.csv"]


def write_copy(
    stream: TextIO, copy: Callable[..., bytes], estimates: Iterable[Estimate], args: argparse.Namespace
) -> None:
    stream.buffer.write(copy(args.input or args.mt[0], replace(reading_from(args), is_silent=True), estimates))


def write_page(stream: TextIO, estimates: Iterable[Estimate], args: argparse.Namespace) -> None:
    from joint_qe.outputs.report.page import render

    if not (rows := [estimate for estimate in estimates if not estimate.error]):
        raise JointQeError("the input has no rows, so there is no page to write; check the input")
    stream.write(
        render(rows, None, ", ".join(Path(shown(path)).name for path in args.mt or [args.input or args.scored]))
    )
