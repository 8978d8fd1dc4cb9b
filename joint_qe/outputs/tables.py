"""Our own table of results, as CSV or TSV."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any, TextIO

from joint_qe.documents.tables.cells import start_table, write_table
from joint_qe.heads import score_heads, tag_heads
from joint_qe.outputs.output import Output, Writing
from joint_qe.records import Estimate, output_of


def _write(kind: str, stream: TextIO, estimates: Iterable[Estimate], writing: Writing) -> None:
    start_table(stream, writing.path, kind)
    names: list[str] = []
    waiting: list[dict[str, Any]] = []  # only a row that was scored shows which columns there are
    for estimate in chain(estimates, [None]):
        if estimate:
            waiting.append({"id": str(estimate.id), "flags": "skipped"} if estimate.error else _cells(estimate))
        if waiting and not names and not (estimate and estimate.error):
            write_table(stream, [names := list(waiting[-1])], kind)
        if names:
            write_table(stream, ([cells.get(name, "") for name in names] for cells in waiting), kind)
            waiting.clear()


def _cells(estimate: Estimate) -> dict[str, Any]:
    """All that the estimate says of the whole segment."""
    low, high = estimate.interval or (None, None)
    cells: dict[str, Any] = {"id": str(estimate.id), "system": estimate.system or "", "score": estimate.score}
    cells |= {head.output: output_of(estimate, name) for name, head in score_heads().items()}
    for name, head in tag_heads().items():
        if head.level == "sentence" and (verdicts := output_of(estimate, name)):
            cells[head.output] = verdicts[0]["tag"]
    cells |= {"calibrated": estimate.calibrated, "low": low, "high": high, "decision": estimate.decision}
    if estimate.errors is not None:
        cells["errors"] = "; ".join(error.describe() for error in estimate.errors)
    if estimate.findings is not None:  # only some rows may have a decision
        cells["decision"] = estimate.decision or ""
        cells["findings"] = "; ".join(finding.describe() for finding in estimate.findings)
    cells |= {"flags": " ".join(estimate.flags), "src": estimate.src, "mt": estimate.mt}
    if cells["decision"] is not None:
        cells["reason"] = estimate.reason or ""
    cells |= {"line": estimate.line and str(estimate.line), "key": estimate.key}
    return {name: value for name, value in cells.items() if value is not None}


TSV, CSV = (Output(partial(_write, kind), (f".{kind}",), needs_words=False) for kind in ("tsv", "csv"))
