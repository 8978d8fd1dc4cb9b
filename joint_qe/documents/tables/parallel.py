"""Line-aligned files, with a file for each field."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from joint_qe.documents.reading import Reading, columns
from joint_qe.documents.registry import read_examples
from joint_qe.documents.rows import parse_row
from joint_qe.documents.tables.engine_output import ENGINE_FORMATS
from joint_qe.documents.tables.plain_text import check_names, plain_lines
from joint_qe.errors import JointQeError, located
from joint_qe.files.inputs import read_lines, shown, side_by_side
from joint_qe.records import Example, Segment

_TEXTS = ("src", "mt", "pe")


def read_labelled(path: str, reading: Reading) -> Iterator[Example]:
    """A table, or the common prefix of line-aligned files whose endings name their fields."""
    found = {
        name: [file for ending in endings if Path(file := f"{path}.{ending}").is_file()]
        for name, endings in columns().items()
    }
    files = {name: paths[0] for name, paths in found.items() if paths}
    if Path(path).is_file() or not files:
        return read_examples(path, reading)
    if not {"src", "mt"} <= files.keys():
        raise JointQeError(f"{path}: a set of files needs both {path}.src and {path}.mt; add the missing one")
    return (example for (example,) in read_systems(files, [files["mt"]], reading))


def read_systems(
    files: Mapping[str, str | Path], translations: Sequence[str | Path], reading: Reading, engine: str | None = None
) -> Iterator[list[Example]]:
    """For each line of the files, one example for each file of translations. `engine` is their format, if not text."""
    shared = {name: path for name, path in files.items() if name != "mt"}
    names = [Path(path).name for path in translations]
    systems = names if len(set(names)) == len(names) else [str(path) for path in translations]
    systems = [name if systems.count(name) == 1 else f"{name} ({n})" for n, name in enumerate(systems, 1)]
    systems = [os.fsencode(name).decode(errors="replace") for name in systems]  # a file's name need not be text
    places = [" and ".join(map(shown, [*shared.values(), path])) for path in translations]
    check_names([*(path for name, path in shared.items() if name in _TEXTS), *(() if engine else translations)])
    readers: list[Iterator[Any]] = [_lines(name, path, reading) for name, path in shared.items()]
    for path in translations:
        readers.append(ENGINE_FORMATS[engine](path, reading.encoding) if engine else _lines("mt", path, reading))
    for index, lines in enumerate(side_by_side([*shared.values(), *translations], readers)):
        row = dict(zip(shared, lines, strict=False))
        examples = []
        for system, place, mt in zip(systems, places, lines[len(shared) :], strict=True):
            values = {"id": index, "system": system, **(mt if engine else {"mt": mt}), **row}
            values["markup"] = reading.markup or None
            try:
                with located(f"{place}, line {index + 1}"):
                    examples.append(parse_row(values, reading.pretokenized, reading.labelled))
            except JointQeError as error:
                examples.append(Example(Segment("", "", id=index, system=system), **reading.bad_row(error)))
        yield examples


def _lines(field: str, path: str | Path, reading: Reading) -> Iterator[str]:
    encoding = reading.source_encoding if field == "src" else None
    lines = read_lines(path, encoding or reading.encoding, lenient=reading.skips_errors)
    return plain_lines(path, lines) if field in _TEXTS else lines
