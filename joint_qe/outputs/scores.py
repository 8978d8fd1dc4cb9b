"""Plain text: a line of scores a source, with a tab between systems."""

from collections.abc import Iterable
from typing import TextIO

from joint_qe.documents.reading import Format, Writing
from joint_qe.records import Estimate


def _write(stream: TextIO, estimates: Iterable[Estimate], writing: Writing) -> None:
    for count, estimate in enumerate(estimates, 1):
        stream.write(("" if estimate.error else f"{estimate.score:.6f}") + ("\t" if count % writing.systems else "\n"))


FORMAT = Format(suffixes=(".text",), write=_write, needs_words=False)
