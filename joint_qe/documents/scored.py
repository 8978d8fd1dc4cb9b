"""Score once, decide many times: documents whose units come with the estimates that `joint-qe score` wrote."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from joint_qe.documents.document import Document
from joint_qe.documents.reading import Reading
from joint_qe.documents.registry import format_of
from joint_qe.documents.tables.json_text import json_object
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import read_lines, shown
from joint_qe.heads import SEVERITIES
from joint_qe.records import Estimate, Segment
from joint_qe.units import TRANSLATED, Unit


class ScoredFile(Document):
    """The JSONL that `joint-qe score` writes. Without `with_words`, it is read several times as fast."""

    format, has_estimates = "jsonl", True

    def __init__(self, path: str, reading: Reading, with_words: bool = True) -> None:
        super().__init__(path, reading)
        self._unread: dict[str, Any] = {} if with_words else {"mt_words": (), "src_words": (), "gaps": ()}

    def units(self) -> Iterator[Unit]:
        file = shown(self.path)
        for number, line in enumerate(read_lines(self.path), 1):
            if not line.strip():
                continue
            try:
                estimate = Estimate.from_dict({"id": number - 1} | json_object(line) | self._unread)
                if estimate.error:  # score passed over this row
                    continue
                segment = _checked(estimate)
            except (TypeError, ValueError):
                raise JointQeError(
                    f"{file}, line {number}: this is not a scored row; give what score -o FILE.jsonl writes"
                ) from None
            state = estimate.state or TRANSLATED
            yield Unit(segment, file=file, line=number, key=str(number), state=state, place=line, estimate=estimate)

    def lines_of(self, unit: Unit) -> Sequence[str]:
        return [unit.place]

    def matched_with(self, units: Iterator[Unit]) -> Iterator[Unit]:
        """Another document's units, each with its estimate from this file."""
        stored, count, hint = self.units(), 0, "give what score wrote for these rows"
        for count, unit in enumerate(units, 1):
            if unit.error:
                yield unit
                continue
            segment, row = unit.segment, next(stored, None)
            if not (row and row.estimate) or (row.segment.src, row.segment.mt) != (segment.src, segment.mt):
                raise JointQeError(f"{shown(self.path)} lacks the text of row {count:,}; {hint}")
            yield replace(unit, estimate=replace(row.estimate, id=segment.id, system=segment.system))
        if next(stored, None):
            raise JointQeError(f"{shown(self.path)} has more than the {count:,} rows; {hint}")


class ScoredSystems(Document):
    """A row with no system takes its file's name. So does, in front of its own, a system that several files have."""

    format, has_estimates = "jsonl", True

    def __init__(self, paths: Sequence[str], reading: Reading) -> None:
        super().__init__(paths[0], reading)
        self.paths, self.name = list(paths), ", ".join(Path(shown(path)).name for path in paths)

    def units(self) -> Iterator[Unit]:
        by_file = {path: list(ScoredFile(path, self.reading).units()) for path in self.paths}
        files = Counter(system for units in by_file.values() for system in {unit.segment.system for unit in units})
        for path, units in by_file.items():
            if not units:
                raise JointQeError(f"{shown(path)} has no rows; give what score -o FILE.jsonl writes")
            for unit in units:
                assert unit.estimate is not None
                own = unit.segment.system
                system = shown(path) if own is None else own if files[own] == 1 else f"{path}: {own}"
                segment, estimate = replace(unit.segment, system=system), replace(unit.estimate, system=system)
                yield replace(unit, segment=segment, estimate=estimate, key=f"{path}/{unit.key}")


def is_scored(path: str, reading: Reading) -> bool:
    """Whether `joint-qe score` wrote the file."""
    if not Path(path).is_file() or (reading.format or format_of(path)) != "jsonl" or reading.columns:
        return False
    try:
        return {"score", "signature"} <= json_object(next(read_lines(path, reading.encoding), "")).keys()
    except JointQeError:
        return False


def _checked(estimate: Estimate) -> Segment:
    words = [*estimate.mt_words, *estimate.src_words]
    figures = [
        estimate.da,
        estimate.hter,
        *(error.confidence for error in estimate.errors or ()),
        estimate.calibrated,
        *(estimate.interval or ()),
        *(gap.p_bad for gap in estimate.gaps),
    ]
    figures += [figure for word in words for figure in (word.p_bad, word.confidence)]
    spans = {f"{side}_spans": [(w.start, w.end) for w in getattr(estimate, f"{side}_words")] for side in ("src", "mt")}
    segment = Segment(estimate.src, estimate.mt, id=estimate.id, system=estimate.system, **spans)  # type: ignore[arg-type]
    texts = [
        estimate.system or "",
        estimate.decision or "",
        estimate.reason or "",
        estimate.signature or "",
        *estimate.flags,
    ]
    texts += [text for finding in estimate.findings or () for text in (finding.rule, finding.message, finding.severity)]
    places = [*(estimate.errors or ()), *(estimate.findings or ())]
    if not (
        all(map(math.isfinite, [estimate.score, *(figure for figure in figures if figure is not None)]))
        and all(isinstance(text, str) for text in texts)
        and all(isinstance(edge, int) for word in words for edge in (word.start, word.end))
        and all(isinstance(edge, int) for place in places for edge in (place.start, place.end))
        and all(error.severity in SEVERITIES and error.side in ("src", "mt") for error in estimate.errors or ())
    ):
        raise ValueError
    "".join(texts).encode()  # half of a surrogate pair raises a ValueError
    return segment
