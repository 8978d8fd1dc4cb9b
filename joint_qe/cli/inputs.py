"""The flags that say what to read, and the stream of segments that they give."""

import argparse
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from joint_qe.cli.processes import process_count
from joint_qe.errors import JointQeError
from joint_qe.formats.engine_output import ENGINE_FORMATS
from joint_qe.formats.files import DEFAULT_ENCODING, STDIN, check_outputs
from joint_qe.formats.format import Reading, columns
from joint_qe.formats.parallel import read_systems
from joint_qe.formats.registry import input_formats, read_examples
from joint_qe.records import Example, Segment


def add_reading_arguments(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--input-format",
        choices=input_formats(),
        help="default: by the file's name, and jsonl for -; fairseq is what fairseq-generate prints",
    )
    group.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=HEADER",
        help="read a field from a column with another name, such as src=English; may be repeated",
    )
    group.add_argument("--encoding", default=DEFAULT_ENCODING, help="of the input (default: UTF-8)")
    group.add_argument("--pretokenized", action="store_true", help="words are split at whitespace alone")


def reading_from(args: argparse.Namespace, labelled: bool = False) -> Reading:
    headers = {}
    for item in args.column:
        name, _, header = item.partition("=")
        if name not in columns() or not header:
            raise JointQeError(f"--column {item}: write FIELD=HEADER, with one of {', '.join(columns())}")
        headers[name] = header
    return Reading(args.encoding, args.input_format, headers, args.pretokenized, labelled)


def add_input_arguments(parser: argparse.ArgumentParser, resumable: bool = True) -> None:
    group = parser.add_argument_group("input")
    group.add_argument("-s", "--src", metavar="SRC", help="sources, one a line")
    group.add_argument(
        "-t", "--mt", action="extend", nargs="+", metavar="MT", help="translations; repeat for several systems"
    )
    group.add_argument(
        "-i", "--input", metavar="FILE", help=f"a file of rows ({', '.join(input_formats())}), or - for stdin"
    )
    group.add_argument(
        "--mt-format", choices=ENGINE_FORMATS, help="the -t files are an engine's output, with its log-probabilities"
    )
    group.add_argument("--logprobs", metavar="FILE", help="the engine's natural-log probabilities, a line a segment")
    group.add_argument("--logprob-tokens", metavar="FILE", help="the subwords that --logprobs belong to")
    add_reading_arguments(group)
    parser.set_defaults(resume=False)
    if resumable:
        group.add_argument("--resume", action="store_true", help="go on with a run to the same output that was stopped")


@dataclass(frozen=True)
class Input:
    """
    Attributes:
        count, digest: None for a pipe, which can be read only once.
        first: The first segment, which shows what else the rows carry.
    """

    examples: Iterator[Example]
    count: int | None
    digest: str | None
    first: Segment | None
    systems: int = 1

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Input":
        return cls(iter(examples), len(examples), None, examples[0].segment if examples else None)


def open_input(args: argparse.Namespace, outputs: Sequence[str | None]) -> Input:
    """Files are read through once here, so that a fault on the last line shows before any model loads."""
    parallel = [path for path in (args.src, *(args.mt or ()), args.logprobs, args.logprob_tokens) if path]
    if bool(args.input) == bool(parallel) or (parallel and not (args.src and args.mt)):
        raise JointQeError("give either -s SRC and -t MT, or -i FILE, whose rows hold any tokens and logprobs")
    if bool(args.logprobs) != bool(args.logprob_tokens):
        raise JointQeError("--logprobs and --logprob-tokens go together; give both")
    if args.mt_format and (args.input or args.logprobs):
        raise JointQeError("--mt-format is for -t files, which then hold the log-probabilities; drop -i and --logprobs")
    if args.logprobs and len(args.mt) > 1:
        raise JointQeError("--logprobs belong to one system; score each -t file in a run of its own")
    paths = parallel or [args.input]
    if paths.count(STDIN) > 1:
        raise JointQeError("only one file can be standard input; name the others")
    check_outputs(outputs, [*paths, getattr(args, "calibration", None)])

    count, digest = None, None
    if not any(path == STDIN or (Path(path).exists() and not Path(path).is_file()) for path in paths):
        count, running = 0, hashlib.sha256()
        for example in _examples(args):
            count += 1
            running.update(ascii(example.segment).encode())
        digest = running.hexdigest()
    elif process_count() > 1 or args.resume:
        raise JointQeError("a pipe can be neither shared by processes nor resumed; save the input to a file")
    examples = _examples(args)
    first = list(islice(examples, 1))
    return Input(chain(first, examples), count, digest, first[0].segment if first else None, len(args.mt or [None]))


def _examples(args: argparse.Namespace) -> Iterator[Example]:
    reading = reading_from(args)
    if args.input:
        return read_examples(args.input, reading)
    files = {"src": args.src, "tokens": args.logprob_tokens, "logprobs": args.logprobs}
    shared = {name: path for name, path in files.items() if path}
    return chain.from_iterable(read_systems(shared, args.mt, reading, args.mt_format))
