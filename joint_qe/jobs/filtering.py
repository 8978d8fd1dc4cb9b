"""A job's good rows, written as they were read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from joint_qe.decisions.filtering import Criteria, Entry, judge
from joint_qe.documents.bilingual.passages import BilingualDocument
from joint_qe.documents.document import Document
from joint_qe.documents.tables.cells import start_table
from joint_qe.documents.tables.delimited import Table
from joint_qe.errors import JointQeError
from joint_qe.jobs.destination import check_copy, output_format
from joint_qe.jobs.job import Job
from joint_qe.outputs.marks import doubtful_words
from joint_qe.outputs.output import Writing
from joint_qe.outputs.registry import OUTPUTS, write_estimates
from joint_qe.outputs.rejected import Rejected
from joint_qe.units import Verdict


def write_kept(
    job: Job, criteria: Criteria, outputs: Sequence[str], rejected: str | None, keeps_columns: bool, resume: bool
) -> Counter[str | None]:
    """Counts the reasons for rejecting a row, with None for those that are kept."""
    document, reasons = job.document, Counter[str | None]()
    (_check_job_outputs if document.is_job else _check_line_outputs)(document, outputs, rejected, keeps_columns)
    with job.running([*outputs, *filter(None, [rejected])], resume, keeps_columns) as (streams, verdicts):
        others = Rejected(streams.pop(), rejected, document, keeps_columns) if rejected else None

        def judged() -> Iterator[Entry]:
            entries = (_entry(document, verdict, criteria, keeps_columns) for verdict in verdicts)
            for estimate, (*lines, doubtful), reason in judge(entries, criteria):
                reasons[reason] += 1
                if reason and others:
                    others.write(estimate, reason, lines[0], doubtful)
                why = estimate.reason if (estimate.decision == "review") == bool(reason) else None
                yield replace(estimate, decision="review" if reason else "accept", reason=why), lines

        (_write_units if document.is_job else _write_lines)(document, streams, outputs[0], judged())
    return reasons


def _entry(document: Document, verdict: Verdict, criteria: Criteria, keeps_columns: bool) -> Entry:
    """A unit's key or its line for each output, and last its doubtful words."""
    if criteria.accepted and verdict.decision is None:
        raise JointQeError("with this scorer, --accepted needs --calibration; make one with joint-qe calibrate")
    lines = [verdict.unit.key] if document.is_job else document.lines_of(verdict.unit)
    return verdict.estimate, [*lines, doubtful_words(verdict.estimate) if keeps_columns else ""]


def _write_lines(document: Document, streams: Sequence[TextIO], path: str, entries: Iterator[Entry]) -> None:
    if isinstance(document, Table):
        start_table(streams[0], path, output_format(path, ""))
        streams[0].write(f"{document.header.title}{document.header.line}\n")
    for estimate, lines in entries:
        for stream, line in zip(streams, lines, strict=True) if estimate.decision == "accept" else ():
            stream.write(f"{line}\n")


def _write_units(document: Document, streams: Sequence[TextIO], path: str, entries: Iterator[Entry]) -> None:
    if (kind := output_format(path, "tsv")) in OUTPUTS:
        kept = (estimate for estimate, _ in entries if estimate.decision == "accept")
        write_estimates(streams[0], kept, kind, Writing(path, document.name))
    else:
        assert isinstance(document, BilingualDocument)
        streams[0].buffer.write(
            document.without({key for estimate, (key,) in entries if estimate.decision == "review"})
        )


def _check_job_outputs(document: Document, outputs: Sequence[str], rejected: str | None, keeps_columns: bool) -> None:
    kind, can_be_thinned = output_format(outputs[0], "tsv"), getattr(document, "can_be_thinned", False)
    if len(outputs) > 1 or keeps_columns or not (kind in OUTPUTS or can_be_thinned):
        own = f", or in {document.suffixes[0]}" if can_be_thinned else ""
        raise JointQeError(f"give one -o that ends in .csv, .tsv or .jsonl{own}, and no --keep-columns")
    if kind not in OUTPUTS:
        check_copy(document, kind, outputs[0])


def _check_line_outputs(document: Document, outputs: Sequence[str], rejected: str | None, keeps_columns: bool) -> None:
    kind, is_parallel = document.format, document.format == "text"
    if document.systems > 1 or type(document).lines_of is Document.lines_of:
        raise JointQeError("filter takes one -t file, or a table; joint-qe rerank chooses among several translations")
    if len(outputs) != (2 if is_parallel else 1):
        raise JointQeError("give -o two files for -s and -t, as in -o kept.src kept.mt, or one for -i")
    if not is_parallel and output_format(outputs[0], kind) != kind:
        raise JointQeError(f"kept rows stay as they were read; name the output {Path(outputs[0]).stem}.{kind}")
    if keeps_columns and (is_parallel or not rejected or output_format(rejected, kind) != kind):
        own = "jsonl" if is_parallel else kind
        raise JointQeError(f"--keep-columns copies a table's rows; give -i, and a --rejected file that ends in .{own}")
