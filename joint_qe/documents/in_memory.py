"""Rows that have been read already, as a document."""

from collections.abc import Iterator, Sequence

from joint_qe.documents.document import Document
from joint_qe.documents.reading import Reading
from joint_qe.records import Example
from joint_qe.units import Unit


class InMemory(Document):
    def __init__(self, examples: Sequence[Example], name: str, reading: Reading | None = None) -> None:
        super().__init__(name, reading or Reading())
        self._examples = examples

    @property
    def is_pipe(self) -> bool:
        return False

    def units(self) -> Iterator[Unit]:
        for index, row in enumerate(self._examples):
            yield row if isinstance(row, Unit) else Unit(row.segment, row.labels, file=self.name, line=index + 1)
