"""Reading a file, by lines or whole."""

import gzip
import os
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from joint_qe.errors import JointQeError
from joint_qe.records import MAX_CHARACTERS

STDIN = "-"
DEFAULT_ENCODING = "utf-8-sig"
LARGEST_FILE = 1_000_000_000
"""Bytes of a file that is read whole. A million units of XLIFF take about half of that."""

_PART = 1 << 20

_LONGEST_LINE = 30_000_000
"""Room for the longest segments, with the verdicts on their words."""
_UNDECODED = re.compile("[\x00\udc80-\udcff]")


def shown(path: str | Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def is_gzipped(path: str | Path | None) -> bool:
    return str(path).lower().endswith(".gz")


def read_lines(
    path: str | Path, encoding: str = DEFAULT_ENCODING, at_lone_cr: bool = False, lenient: bool = False
) -> Iterator[str]:
    """Only LF ends a line, and a CR before it is dropped. With `at_lone_cr`, so does a lone CR, which is kept.

    With `lenient`, bytes that are no text stay in a later line as surrogates, which only that row is refused for.
    """
    number = 0
    try:
        source = sys.stdin.fileno() if str(path) == STDIN else path
        opener: Any = gzip.open if is_gzipped(path) else partial(open, closefd=source is path)
        with opener(
            source, "rt", encoding=encoding, errors="surrogateescape", newline="" if at_lone_cr else "\n"
        ) as lines:
            for number, line in enumerate(iter(partial(lines.readline, _LONGEST_LINE), ""), 1):
                if len(line) == _LONGEST_LINE:
                    raise JointQeError(
                        f"{shown(path)}, line {number}: it has over {_LONGEST_LINE:,} characters, and the limit for a "
                        f"segment is {MAX_CHARACTERS:,}; split it into sentences"
                    )
                if _UNDECODED.search(line) and not (lenient and number > 1):
                    raise _wrong_encoding(path, number, encoding)
                text = line if at_lone_cr and line[-1] == "\r" else line.removesuffix("\n").removesuffix("\r")
                if number == 1 and "\r" in text and not (at_lone_cr or line.endswith("\n")):
                    raise JointQeError(
                        f"{shown(path)}, line 1: it has CR line ends and no LF, so it would be one line; "
                        "save it with LF or CRLF line ends"
                    )
                yield text.removeprefix("\ufeff") if number == 1 else text
    except UnicodeError:
        raise _wrong_encoding(path, number + 1, encoding) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise JointQeError(f"{path}, line {number + 1}: its gzip data is cut off or damaged; get it again") from None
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


def read_bytes(path: str | Path) -> bytes:
    """A whole file, for a format that is written back as a copy."""
    try:
        source = sys.stdin.fileno() if str(path) == STDIN else path
        with gzip.open(path) if is_gzipped(path) else open(source, "rb", closefd=source is path) as file:
            if not is_gzipped(path) and os.fstat(file.fileno()).st_size > LARGEST_FILE:
                raise too_large(path)
            parts = list(islice(iter(partial(file.read, _PART), b""), LARGEST_FILE // _PART + 1))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise JointQeError(f"{path}: its gzip data is cut off or damaged; get it again") from None
    except OSError as error:
        raise JointQeError(f"{shown(path)}: {error.strerror}; check the path") from None
    if sum(map(len, parts)) > LARGEST_FILE:
        raise too_large(path)
    return b"".join(parts)


def too_large(path: str | Path) -> JointQeError:
    return JointQeError(f"{shown(path)}: unpacked, it is over the limit of {LARGEST_FILE / 1e6:,.0f} MB; split it")
