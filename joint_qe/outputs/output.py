"""What an output format provides, and what it is told about the job."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TextIO

from joint_qe.options import WmtOptions
from joint_qe.records import Estimate


@dataclass(frozen=True)
class Writing:
    """
    Attributes:
        path: The output's name, or None for standard output.
        title: The input's name.
        systems: How many estimates in a row belong to one source line.
        footprint: The model's bytes on disk, its parameters and the size of its ensemble.
    """

    path: str | None = None
    title: str = ""
    systems: int = 1
    lang: str | None = None
    footprint: Sequence[int] = ()
    wmt: WmtOptions = field(default_factory=WmtOptions)


@dataclass(frozen=True)
class Output:
    """
    Attributes:
        write: Gets the estimates in input order, as they come. The caller makes the output atomic.
        suffixes: The endings of file names that choose it, in lower case.
        needs_words: Whether it uses words and gaps. If not, a long run's journal leaves them out.
    """

    write: Callable[[TextIO, Iterable[Estimate], Writing], None]
    suffixes: tuple[str, ...] = ()
    needs_words: bool = True
