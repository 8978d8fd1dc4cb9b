"""Several engines' translations of one source, as one document."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from joint_qe.documents.document import Document
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import shown
from joint_qe.units import Unit


class Systems(Document):
    """The columns of one table, or several subtitle files. The systems take turns."""

    def __init__(self, by_system: Mapping[str, Document]) -> None:
        self._by_system, first = by_system, next(iter(by_system.values()))
        super().__init__(first.path, first.reading)
        self.format, self.is_job, self.position = first.format, first.is_job, first.position
        self.systems = len(by_system)
        self.paths = list(dict.fromkeys(path for document in by_system.values() for path in document.paths))
        self.name = ", ".join(dict.fromkeys(document.name for document in by_system.values()))
        self._are_columns = len({document.path for document in by_system.values()}) == 1
        if self.is_pipe:
            raise JointQeError(f"{shown(self.path)}: several systems need a file that can be read again; save one")

    def units(self) -> Iterator[Unit]:
        each = [_of_system(system, document) for system, document in self._by_system.items()]
        if self._are_columns:
            return (unit for row in zip(*each, strict=True) for unit in row)
        return iter(sorted((unit for units in each for unit in units), key=lambda unit: str(unit.segment.id)))


def _of_system(system: str, document: Document) -> Iterator[Unit]:
    for unit in document.units():
        yield replace(unit, segment=replace(unit.segment, system=system), key=f"{system}/{unit.key}")
