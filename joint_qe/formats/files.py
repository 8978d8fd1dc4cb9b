"""Reading lines, and writing so that a failure leaves what was there before."""

import io
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any, TextIO, cast

from joint_qe.errors import JointQeError

STDIN = "-"
STDOUT = ("-", "/dev/stdout", "/dev/fd/1")
DEFAULT_ENCODING = "utf-8-sig"

_UNDECODED = re.compile("[\x00\udc80-\udcff]")


def shown(path: str | Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def read_lines(path: str | Path, encoding: str = DEFAULT_ENCODING) -> Iterator[str]:
    """Only LF ends a line, and a CR before it is dropped."""
    number = 0
    try:
        source = sys.stdin.fileno() if str(path) == STDIN else path
        with open(source, encoding=encoding, errors="surrogateescape", newline="\n", closefd=source is path) as lines:
            for number, line in enumerate(lines, 1):
                if _UNDECODED.search(line):
                    raise _wrong_encoding(path, number, encoding)
                text = line.removesuffix("\n").removesuffix("\r")
                if number == 1 and "\r" in text and not line.endswith("\n"):
                    raise JointQeError(
                        f"{shown(path)}, line 1: it has CR line ends and no LF, so it would be one line; "
                        "save it with LF or CRLF line ends"
                    )
                yield text.removeprefix("\ufeff") if number == 1 else text
    except UnicodeError:
        raise _wrong_encoding(path, number + 1, encoding) from None
    except LookupError:
        raise JointQeError(f"{encoding!r} is not an encoding; try utf-8, utf-16 or cp1252") from None
    except OSError as error:
        raise JointQeError(f"{shown(path)}: {error.strerror}; check the path") from None


def _wrong_encoding(path: str | Path, line: int, encoding: str) -> JointQeError:
    name = "UTF-8" if encoding == DEFAULT_ENCODING else encoding
    return JointQeError(
        f"{shown(path)}, line {line}: this is not {name} text; "
        "save it as UTF-8, or name its encoding with --encoding, such as utf-16 or cp1252"
    )


def read_parallel(paths: Sequence[str | Path], encoding: str) -> Iterator[tuple[str, ...]]:
    """The files' lines side by side."""
    return side_by_side(paths, [read_lines(path, encoding) for path in paths])


def side_by_side(paths: Sequence[str | Path], readers: Sequence[Iterator[Any]]) -> Iterator[tuple[Any, ...]]:
    """Each reader gives an item for each line of its file."""
    for done, lines in enumerate(zip_longest(*readers)):
        if None in lines:
            counts = [
                done + (line is not None) + sum(1 for _ in rest) for line, rest in zip(lines, readers, strict=True)
            ]
            other = next(index for index, count in enumerate(counts) if count != counts[0])
            raise JointQeError(
                f"{shown(paths[0])} has {counts[0]:,} lines and {shown(paths[other])} has {counts[other]:,}; "
                "give one line for each segment in both"
            )
        yield lines


def check_outputs(outputs: Iterable[str | Path | None], inputs: Iterable[str | Path | None]) -> None:
    """Refuse an output that would replace an input, or another output."""
    taken = {Path(path).resolve(): "an input" for path in inputs if path and str(path) != STDIN}
    for output in outputs:
        if output and str(output) not in (*STDOUT, os.devnull):
            path = Path(output).resolve()
            if path in taken:
                raise JointQeError(f"{output} is {taken[path]} too, and would be lost; choose another output")
            taken[path] = "another output"


@contextmanager
def _writable(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise JointQeError(f"{path}: cannot write there ({error.strerror}); choose another output") from None


@contextmanager
def _scratch_beside(path: Path) -> Iterator[Path]:
    """A folder on the same file system as `path`, so that a rename out of it is atomic."""
    with _writable(path):
        scratch = tempfile.TemporaryDirectory(prefix=f".{path.name[:100]}.", dir=path.parent)
    with scratch:
        yield Path(scratch.name)


@contextmanager
def writing_file(path: str | Path | None) -> Iterator[TextIO]:
    """UTF-8 text to a file that appears whole or not at all, or for None or `-` to standard output."""
    if path is None or str(path) in STDOUT:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        sys.stdout.flush()
    elif Path(path).is_dir():
        raise JointQeError(f"{path} is a folder; name a file to write")
    elif Path(path).exists() and not Path(path).is_file():  # a device or a pipe must not be replaced
        with open(path, "w", encoding="utf-8", newline="") as stream:
            yield stream
    else:
        target = Path(path).resolve()
        with _writable(target):
            # A file with no name leaves nothing behind if the run is killed.
            stream = tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=target.parent)  # noqa: SIM115
        with stream:
            yield stream
            stream.seek(0)
            _put_in_place(cast(IO[bytes], stream.buffer), target)


def _put_in_place(content: IO[bytes], target: Path) -> None:
    with _scratch_beside(target) as scratch:
        with open(scratch / "new", "wb") as copy:
            shutil.copyfileobj(content, copy)
        if target.exists():
            shutil.copymode(target, scratch / "new")
        os.replace(scratch / "new", target)


@contextmanager
def writing_folder(path: Path, marker: str, own: Collection[str] = ()) -> Iterator[Path]:
    """A folder that appears whole or not at all.

    An earlier folder of the same kind, which `marker` shows, is replaced. Any other files in it are kept,
    apart from those named in `own`, which belong with the earlier marker.
    """
    target = path.resolve()
    if target.is_file() or (target.is_dir() and any(target.iterdir()) and not (target / marker).is_file()):
        raise JointQeError(f"{path} exists and holds something else; choose a new or empty folder")
    with _scratch_beside(target) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        yield new
        if target.exists():
            target.rename(old)
        new.rename(target)
        for entry in old.glob("*"):
            if entry.name not in own and not (target / entry.name).exists():
                entry.rename(target / entry.name)
