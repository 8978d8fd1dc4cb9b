"""What a job needs to know of its document before a model loads."""

import hashlib
from collections.abc import Iterator
from itertools import chain

from joint_qe.documents.document import Document
from joint_qe.errors import JointQeError
from joint_qe.jobs.arrivals import Arrivals
from joint_qe.language_pairs import pairs_agree
from joint_qe.records import Segment
from joint_qe.units import Unit


class Survey:
    """A file is gone through once here, so that a fault on its last line shows at once. A pipe is only begun.

    Attributes:
        count, digest: None for a pipe.
        first: The first sound segment, which shows what else the rows carry.
        langs: The units' language pairs. For a pipe, that of the first.
        arrivals: A pipe's units after the first.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self.count: int | None = None
        self.digest: str | None = None
        self.first: Segment | None = None
        self.langs: set[str | None] = set()
        self.arrivals: Arrivals | None = None
        self._opening: list[Unit] = []
        if document.is_pipe or document.has_estimates:  # with no model to wait for, a fault shows soon enough
            self._begin(document.units())
        else:
            self._go_through(document.units())

    def units(self) -> Iterator[Unit]:
        if self.arrivals is None:
            return self._document.units()
        opening, self._opening = self._opening, []
        if self.first and not opening:
            raise JointQeError("a pipe can be read only once; keep its verdicts in a list, or save it to a file")
        return chain(opening, self.arrivals)

    def _begin(self, units: Iterator[Unit]) -> None:
        for unit in units:
            self._opening.append(unit)
            if not unit.error:
                self.first, self.langs = unit.segment, {unit.segment.lang}
                break
        self.arrivals = Arrivals(units) if self._document.is_pipe else None

    def _go_through(self, units: Iterator[Unit]) -> None:
        count, digest = 0, hashlib.sha256()
        for unit in units:
            count += 1
            digest.update(ascii(unit.segment).encode())
            if not unit.error:
                self.first = self.first or unit.segment
                self.langs.add(unit.segment.lang)
        self.count, self.digest, asked = count, digest.hexdigest(), self._document.reading.lang
        if asked and self.langs and not any(lang is None or pairs_agree(lang, asked) for lang in self.langs):
            stated = ", ".join(sorted(map(str, self.langs))[:5])
            raise JointQeError(f"the rows say that they are {stated}, and --lang says {asked}; drop --lang")
