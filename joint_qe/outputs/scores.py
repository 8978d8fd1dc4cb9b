"""Plain text: a line of scores a source, with a tab between systems."""

from collections.abc import Iterable
from typing import TextIO

from joint_qe.outputs.output import Output, Writing
from joint_qe.records import Estimate


def _write(stream: TextIO, estimates: Iterable[Estimate], writing: Writing) -> None:
    for count, estimate in enumerate(estimates, 1):
        stream.write(("" if estimate.error else f"{estimate.score:.6f}") + ("\t" if count % writing.systems else "\n"))


OUTPUT = Output(_write, (".text",), needs_words=False)
