"""Submissions to the WMT quality estimation tasks.

The header lines are the model's bytes on disk, its parameters and the ensemble's size, as many as the year asks for.
A sentence row is pair, method, segment and score. A word row is pair, method, type, segment, position, word and tag.
The column for the kind of rating in 2024 has not been checked against https://www2.statmt.org/wmt24/qe-subtask1.html.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TextIO

from joint_qe.documents.document import Document
from joint_qe.documents.tables.cells import one_cell
from joint_qe.errors import JointQeError
from joint_qe.options import WmtOptions
from joint_qe.outputs.output import Output, Writing
from joint_qe.records import Estimate, Segment
from joint_qe.units import Unit

_HEADER_LINES = {2020: 0, 2021: 2, 2022: 3, 2023: 3, 2024: 3}
_YEARS_WITH_END_TOKENS = (2022, 2023)
_RATINGS_IN_2024 = {"en-de": "MQM", "en-es": "MQM", "en-gu": "DA", "en-ta": "DA", "en-te": "DA"}
"""en-hi had both kinds."""
_END = "<EOS>"
_TYPES = {"mt": "mt", "gap": "gap", "src": "source"}


def tags_words(options: WmtOptions) -> bool:
    return options.wmt_level in _TYPES


class TestSet(Document):
    """The organisers' rows for one language pair."""

    def __init__(self, document: Document, options: WmtOptions) -> None:
        super().__init__(document.path, document.reading)
        self._document, self.paths, self.systems = document, document.paths, document.systems
        self._has_end_tokens = options.wmt_year in _YEARS_WITH_END_TOKENS
        if options.wmt_year >= 2024 and tags_words(options):
            raise JointQeError("WMT24 has no task on word tags; give --wmt-level spans, or an earlier --wmt-year")
        if options.wmt_rating and not _names_its_rating(options):
            raise JointQeError("only WMT24's sentence scores name their kind of rating; drop --wmt-rating")

    def units(self) -> Iterator[Unit]:
        pairs = set()
        for unit in self._document.units():
            pairs |= {unit.segment.lang} - {None}
            if len(pairs) > 1:
                named = " and ".join(sorted(map(str, pairs)))
                raise JointQeError(f"{self.name} has rows of {named}; write one submission for each language pair")
            yield replace(unit, segment=_without_end_token(unit.segment)) if self._has_end_tokens else unit


def _names_its_rating(options: WmtOptions) -> bool:
    return options.wmt_year >= 2024 and options.wmt_level != "spans"


def _without_end_token(segment: Segment) -> Segment:
    """The token stands for the translation's last gap. It is not text."""
    if segment.mt.split()[-1:] != [_END]:
        return segment
    mt = segment.mt[: segment.mt.rindex(_END)].rstrip()
    spans = segment.mt_spans and [(start, end) for start, end in segment.mt_spans if end <= len(mt)]
    return replace(segment, mt=mt, mt_spans=spans)


def _write(stream: TextIO, estimates: Iterable[Estimate], writing: Writing) -> None:
    options, lang = writing.wmt, writing.lang
    if not lang or writing.systems > 1:
        raise JointQeError("a submission is one system's, for one language pair; give one -t file, and --lang")
    names = [lang, "_".join(options.wmt_method.split())]
    if _names_its_rating(options):
        if not (rating := options.wmt_rating or _RATINGS_IN_2024.get(lang)):
            raise JointQeError(f"say which ratings these {lang} scores are for; give --wmt-rating DA or MQM")
        names.insert(1, rating)
    stream.writelines(f"{value}\n" for value in writing.footprint[: _HEADER_LINES[options.wmt_year]])
    for segment, estimate in enumerate(estimates):
        for cells in _rows(segment, estimate, options):
            stream.write("\t".join(map(str, [*names, *cells])) + "\n")


def _rows(segment: int, estimate: Estimate, options: WmtOptions) -> Iterator[list[object]]:
    level = options.wmt_level
    if level == "spans":
        yield [segment, *_span_cells(estimate, options)]
        return
    if not tags_words(options):
        if getattr(estimate, level) is None:
            raise JointQeError(f"this scorer does not estimate {level}; use --wmt-level score, or a model that does")
        yield [segment, f"{getattr(estimate, level):.6f}"]
        return
    words = estimate.src_words if level == "src" else estimate.mt_words
    # A submission must tag everything, and what the model never saw cannot be called OK.
    items = [("gap", gap.tag) for gap in estimate.gaps] if level == "gap" else [(w.text, w.tag) for w in words]
    if items and not estimate.flags and all(tag is None for _, tag in items):
        raise JointQeError(f"this scorer does not tag {_TYPES[level]} words; give a --model with the {level} head")
    if level == "mt" and options.wmt_year >= 2022:
        # Gaps are gone from these tasks: an omission makes the next token BAD, and there is one for the end.
        following = zip([*items, (_END, "OK")], estimate.gaps, strict=True)
        items = [(text, "BAD" if gap.tag == "BAD" else tag) for (text, tag), gap in following]
    for position, (text, tag) in enumerate(items):
        yield [_TYPES[level], segment, position, "_".join(text.split()), tag or "BAD"]


def _span_cells(estimate: Estimate, options: WmtOptions) -> list[str]:
    """The translation, and its spans' starts, ends and severities. The task has no critical errors."""
    if estimate.errors is None or options.wmt_year < 2023:
        raise JointQeError("spans need --wmt-year 2023 or 2024, and a model that marks them, such as --model base")
    spans = [(e.start, e.end, e.severity.replace("critical", "major")) for e in estimate.errors if e.side == "mt"]
    columns = zip(*spans or [(-1, -1, "no-error")], strict=True)
    return [one_cell(estimate.mt), *(" ".join(map(str, column)) for column in columns)]


OUTPUT = Output(_write, needs_words=False)
