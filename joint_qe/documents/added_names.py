"""The names of the columns that we add, and how they are told from a user's own."""

import re
from collections.abc import Iterable, Sequence
from itertools import count

PREFIX = "qe_"
SCORED, REJECTED = ("score", "decision", "findings"), ("reason", "score", "doubtful")
SCORED_SHEET = (*SCORED, "translation")

_FEWEST = 3
"""A user may well have a `qe_score` or a `qe_decision`. So many of one run's names together are ours."""
_HEADER = re.compile(rf"{PREFIX}([a-z]+)(?:_[2-9]|_[1-9][0-9])?")


def name_of(header: str) -> str:
    """Such as `score` for `qe_score_2`. It is empty for a header that we would not write."""
    return found[1] if (found := _HEADER.fullmatch(header.strip())) else ""


def earlier_columns(headers: Sequence[str], *runs: Sequence[str]) -> dict[str, int]:
    """The place of each column that an earlier run added. `runs` has the names of each kind of run to look for."""
    names = [name_of(header) for header in headers]
    ours: dict[str, int] = {}
    for run in runs:
        starts = [place for place in range(len(names)) if names[place : place + len(run)] == list(run)]
        if starts:
            ours |= dict(zip(run, count(starts[-1]), strict=False))
            continue
        # The user has moved some, or put columns between them. A numbered one was added beside the user's own.
        by_header = sorted((headers[place], place, name) for place, name in enumerate(names) if name in run)
        places = {name: place for _, place, name in by_header}
        if len(places) >= _FEWEST and all(headers.count(headers[place]) == 1 for place in places.values()):
            ours = places | ours
    return ours


def new_headers(names: Iterable[str], headers: Iterable[str]) -> list[str]:
    """`qe_score`, or `qe_score_2` where the user has a `qe_score`."""
    taken = {header.strip().casefold() for header in headers}

    def free(name: str) -> str:
        numbered = (PREFIX + name + (f"_{number}" if number > 1 else "") for number in count(1))
        return next(header for header in numbered if header not in taken)

    return [free(name) for name in names]
