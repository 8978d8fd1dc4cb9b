"""Reading a file, by lines or whole."""

import codecs
import os
import re
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from joint_qe.errors import JointQeError
from joint_qe.files.compression import DAMAGE, compression_of
from joint_qe.records import MAX_CHARACTERS

STDIN = "-"
DEFAULT_ENCODING = "utf-8-sig"
LARGEST_FILE = 1_000_000_000
"""Bytes of a file that is read whole. A million units of XLIFF take about half of that."""

_PART = 1 << 20

LONGEST_LINE = 30_000_000
"""Room for the longest segments, with the verdicts on their words."""
_UNDECODED = re.compile("[\x00\udc80-\udcff]")
_CONVINCING_LINES = 10
"""A line of cp1252 such as `Ich weiß…` is valid UTF-8 by chance. So many in a row are no chance."""


def shown(path: str | Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def read_lines(
    path: str | Path, encoding: str = DEFAULT_ENCODING, at_lone_cr: bool = False, lenient: bool = False
) -> Iterator[str]:
    """The lines of `read_ended_lines`, without their LF, CRLF or CR."""
    return map(without_end, read_ended_lines(path, encoding, at_lone_cr, lenient))


def without_end(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r")


def read_ended_lines(path: str | Path, encoding: str, at_lone_cr: bool = False, lenient: bool = False) -> Iterator[str]:
    """Only LF ends a line. With `at_lone_cr`, so does a CR with no LF after it.

    With `lenient`, bytes that are no text stay in a later line as surrogates, which only that row is refused for.
    """
    number = 0
    try:
        with _open(path, "rt", encoding=encoding, errors="surrogateescape", newline="" if at_lone_cr else "\n") as file:
            lines: Iterator[str] = iter(partial(file.readline, LONGEST_LINE), "")
            if not codecs.lookup(encoding).name.startswith("utf"):
                lines = _unless_utf_8(path, lines, encoding)
            for number, line in enumerate(lines, 1):
                if len(line) == LONGEST_LINE:
                    raise JointQeError(
                        f"{shown(path)}, line {number}: it has over {LONGEST_LINE:,} characters, and the limit for a "
                        f"segment is {MAX_CHARACTERS:,}; split it into sentences"
                    )
                if _UNDECODED.search(line) and not (lenient and number > 1):
                    raise _wrong_encoding(path, number, encoding, has_nul="\x00" in line)
                if number == 1 and "\r" in without_end(line) and not (at_lone_cr or line.endswith("\n")):
                    raise JointQeError(
                        f"{shown(path)}, line 1: it has CR line ends and no LF, so it would be one line; "
                        "save it with LF or CRLF line ends"
                    )
                yield line.removeprefix("\ufeff") if number == 1 else line
    except UnicodeError:
        raise _wrong_encoding(path, number + 1, encoding) from None
    except LookupError:
        raise JointQeError(f"{encoding!r} is not an encoding; try utf-8, utf-16 or cp1252") from None
    except (OSError, *DAMAGE) as error:
        raise _unreadable(path, error, f", line {number + 1}") from None


def _open(path: str | Path, mode: str, **options: str) -> Any:
    if compression := compression_of(path):
        return compression.open(path, mode, **options)
    opener: Any = open
    return opener(sys.stdin.fileno() if str(path) == STDIN else path, mode, closefd=str(path) != STDIN, **options)


def _unreadable(path: str | Path, error: Exception, place: str = "") -> JointQeError:
    reason = getattr(error, "strerror", None)
    if not reason and (compression := compression_of(path)):
        return JointQeError(f"{path}{place}: its {compression.name} data is cut off or damaged; get it again")
    return JointQeError(f"{shown(path)}: {reason or error}; check the path")


def _unless_utf_8(path: str | Path, lines: Iterator[str], encoding: str) -> Iterator[str]:
    """A legacy encoding reads nearly any bytes, so it would garble UTF-8 with no error."""
    suspects: list[int] = []
    has_legacy_lines = False
    for number, line in enumerate(lines, 1):
        content = line.encode(encoding, "surrogateescape")
        if number == 1 and content.startswith(codecs.BOM_UTF8):
            raise _utf_8_garbled(path, 1, encoding)
        if _UNDECODED.search(content.decode(errors="surrogateescape")):
            suspects, has_legacy_lines = [], True
        elif not content.isascii():
            suspects.append(number)
            if len(suspects) == _CONVINCING_LINES or _UNDECODED.search(line):
                raise _utf_8_garbled(path, suspects[0], encoding)
        yield line
    if suspects and not has_legacy_lines:
        raise _utf_8_garbled(path, suspects[0], encoding)


def _utf_8_garbled(path: str | Path, line: int, encoding: str) -> JointQeError:
    return JointQeError(
        f"{shown(path)}, line {line}: this is UTF-8 text, which {encoding} would garble; "
        "drop --encoding, or give each side its own, as in --source-encoding utf-8 --encoding cp1252"
    )


def _wrong_encoding(path: str | Path, line: int, encoding: str, has_nul: bool = False) -> JointQeError:
    name = "UTF-8" if encoding == DEFAULT_ENCODING else encoding
    return JointQeError(
        f"{shown(path)}, line {line}: this is not {name} text{', as it has a NUL' * has_nul}; "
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
        with _open(path, "rb") as file:
            if not compression_of(path) and os.fstat(file.fileno()).st_size > LARGEST_FILE:
                raise too_large(path)
            parts = list(islice(iter(partial(file.read, _PART), b""), LARGEST_FILE // _PART + 1))
    except (OSError, *DAMAGE) as error:
        raise _unreadable(path, error) from None
    if sum(map(len, parts)) > LARGEST_FILE:
        raise too_large(path)
    return b"".join(parts)


def too_large(path: str | Path) -> JointQeError:
    return JointQeError(f"{shown(path)}: unpacked, it is over the limit of {LARGEST_FILE / 1e6:,.0f} MB; split it")
