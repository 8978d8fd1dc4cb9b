"""The flags that say what to read, and the stream of segments that they give."""

import argparse
import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from joint_qe.cli.flags import refuse_unused
from joint_qe.documents.reading import Reading, columns
from joint_qe.documents.registry import FORMATS, format_of, input_formats, read_examples
from joint_qe.documents.tables.engine_output import ENGINE_FORMATS
from joint_qe.documents.tables.parallel import read_systems
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import DEFAULT_ENCODING, STDIN
from joint_qe.files.outputs import check_outputs
from joint_qe.jobs.arrivals import Arrivals
from joint_qe.jobs.processes import process_count
from joint_qe.language_pairs import pairs_agree
from joint_qe.records import Example, Segment
from joint_qe.store.shipped import find_model

_MODEL_FILES = (
    *("joint_qe.json", "*config.json", "vocab*.json", "tokenizer*.json", "merges.txt", "dict.*.txt", "*bpecodes"),
    *(f"*.{suffix}" for suffix in ("safetensors", "bin", "pt", "model", "spm")),
    *(f"{part}/**/*" for part in ("encoder", "forward", "reverse", "members")),
)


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
        help="read a field from a column with another name, such as src=English; repeat mt= for several systems",
    )
    group.add_argument("--encoding", default=DEFAULT_ENCODING, help="of the input (default: UTF-8)")
    group.add_argument("--pretokenized", action="store_true", help="words are split at whitespace alone")
    group.add_argument(
        "--markup",
        action=argparse.BooleanOptionalAction,
        help="the model does not read tags and placeholders (default: on for XLIFF, TMX, PO, Excel and subtitles)",
    )


def reading_from(args: argparse.Namespace, labelled: bool = False) -> Reading:
    headers: dict[str, list[str]] = {}
    for item in dict.fromkeys(args.column):
        name, _, header = item.partition("=")
        if name not in columns() or not header:
            raise JointQeError(f"--column {item}: write FIELD=HEADER, with one of {', '.join(columns())}")
        headers.setdefault(name, []).append(header)
    systems = headers["mt"] if len(headers.get("mt", ())) > 1 and not labelled else []
    for name, own in headers.items():
        if len(own) > 1 and own is not systems:
            raise JointQeError(f"--column names {name} more than once, as {own[0]!r} and {own[1]!r}; give one")
    # Only an NMT model needs a language, and it can have that from --lang.
    needs_lang = not getattr(args, "lang", None) and bool(
        getattr(args, "nmt", None) or getattr(args, "reverse_nmt", None)
    )
    chosen = {name: own[-1] for name, own in headers.items()}
    reading = Reading(args.encoding, args.input_format, chosen, args.pretokenized, labelled, systems, needs_lang)
    lang, sources, on_error = (getattr(args, name, None) for name in ("lang", "src", "on_error"))
    reading = replace(reading, lang=lang, markup=args.markup, sources=sources, skips_errors=on_error == "skip")
    return replace(
        reading, source_encoding=getattr(args, "source_encoding", None), reopens=getattr(args, "reopen", False)
    )


def input_format(args: argparse.Namespace) -> str:
    """That of the -i file, or of the first -t file."""
    path = args.input or (args.mt[0] if args.mt else None)
    kind = args.input_format or format_of(path, "jsonl" if args.input else "text", input_formats())
    return kind if args.input or kind in ("srt", "vtt") else "text"


def is_job(args: argparse.Namespace) -> bool:
    return FORMATS[input_format(args)].is_job


def model_files(args: argparse.Namespace) -> list[Path]:
    """The files of the models that the flags name. They are inputs too, and no output may replace one."""
    files: list[Path] = []
    for name in filter(None, (getattr(args, flag, None) for flag in ("model", "nmt", "reverse_nmt"))):
        path = find_model(name)
        folder = path.parent if path.is_file() else path
        files += [path, *(file for pattern in _MODEL_FILES for file in folder.glob(pattern))]
    return files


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
    group.add_argument("--source-encoding", metavar="ENCODING", help="of the -s file (default: that of --encoding)")
    parser.set_defaults(resume=False)
    if resumable:
        group.add_argument("--resume", action="store_true", help="go on with a run to the same output that was stopped")


@dataclass(frozen=True)
class Input:
    """
    Attributes:
        count, digest: None for a pipe, which can be read only once.
        first: The first segment, which shows what else the rows carry.
        langs: The rows' language pairs. For a pipe, that of the first row.
        waiting: For a pipe, tells how many more rows have come.
    """

    examples: Iterator[Example]
    count: int | None
    digest: str | None
    first: Segment | None
    langs: Collection[str | None] = ()
    systems: int = 1
    waiting: Callable[[], int] | None = None

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Input":
        langs = {example.segment.lang for example in examples}
        return cls(iter(examples), len(examples), None, examples[0].segment if examples else None, langs)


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
    if args.input:
        refuse_unused({"--source-encoding": args.source_encoding}, "-i has one encoding, which --encoding names")
    else:
        refuse_unused({"--column": args.column}, "-s and -t files have no columns")
    paths = parallel or [args.input]
    if paths.count(STDIN) > 1:
        raise JointQeError("only one file can be standard input; name the others")
    check_outputs(
        outputs, [*paths, *(getattr(args, name, None) for name in ("calibration", "glossary")), *model_files(args)]
    )
    reading = reading_from(args)

    count, digest, langs = None, None, set()
    if not any(path == STDIN or (Path(path).exists() and not Path(path).is_file()) for path in paths):
        count, running = 0, hashlib.sha256()
        for example in _examples(args, reading):
            count += 1
            langs |= set() if example.error else {example.segment.lang}
            running.update(ascii(example.segment).encode())
        digest = running.hexdigest()
        if args.lang and langs and not any(lang is None or pairs_agree(lang, args.lang) for lang in langs):
            stated = ", ".join(sorted(map(str, langs))[:5])
            raise JointQeError(f"the rows say that they are {stated}, and --lang says {args.lang}; drop --lang")
    elif process_count() > 1 or args.resume:
        raise JointQeError("a pipe can be neither shared by processes nor resumed; save the input to a file")
    examples = _examples(args, reading)
    opening = list(islice(examples, 1))
    while opening and opening[-1].error and (following := next(examples, None)):
        opening.append(following)
    arrivals = Arrivals(examples) if digest is None else None
    first, systems = opening[-1].segment if opening else None, len(args.mt or reading.systems or [None])
    langs |= {first.lang} if first else set()
    waiting = arrivals.waiting if arrivals else None
    return Input(chain(opening, arrivals or examples), count, digest, first, langs, systems, waiting)


def _examples(args: argparse.Namespace, reading: Reading) -> Iterator[Example]:
    if args.input:
        return read_examples(args.input, reading)
    if is_job(args):
        rows = (
            replace(row, segment=replace(row.segment, system=path))
            for path in args.mt
            for row in read_examples(path, reading)
        )
        return iter(sorted(rows, key=lambda row: str(row.segment.id)))  # by time, so that the systems take turns
    files = {"src": args.src, "tokens": args.logprob_tokens, "logprobs": args.logprobs}
    shared = {name: path for name, path in files.items() if path}
    return chain.from_iterable(read_systems(shared, args.mt, reading, args.mt_format))
