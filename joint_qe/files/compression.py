"""The compressions that a file's name may call for."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

DAMAGE = (EOFError, zlib.error, lzma.LZMAError)
"""What damaged data raises. gzip and bz2 also raise an `OSError` that has no number."""


@dataclass(frozen=True)
class Compression:
    """`open` takes what `gzip.open` takes. `writer` gives the same bytes for the same content."""

    name: str
    open: Callable[..., Any]
    writer: Callable[[BinaryIO], Any]


COMPRESSIONS = {
    ".gz": Compression("gzip", gzip.open, lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0)),
    ".xz": Compression("xz", lzma.open, partial(lzma.LZMAFile, mode="wb")),
    ".bz2": Compression("bzip2", bz2.open, partial(bz2.BZ2File, mode="wb")),
}


def compression_of(path: str | Path | None) -> Compression | None:
    return COMPRESSIONS.get(Path(str(path)).suffix.lower())


def unpacked_name(path: str | Path | None) -> str:
    """Such as `job.XLF` for `job.XLF.gz`."""
    name = str(path or "")
    return name.rpartition(".")[0] if compression_of(name) else name
