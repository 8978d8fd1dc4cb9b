"""The rows that `filter` turned down, each with its reason."""

from typing import TextIO

from joint_qe.documents.added_names import REJECTED
from joint_qe.documents.document import Document
from joint_qe.documents.tables.cells import start_table, write_table
from joint_qe.documents.tables.delimited import Table
from joint_qe.documents.tables.json_text import json_line
from joint_qe.documents.tables.own_keys import with_rejection
from joint_qe.outputs.registry import output_of_name
from joint_qe.records import Estimate

_PLAIN = ("id", "reason", "score", "src", "mt")


class Rejected:
    def __init__(self, stream: TextIO, path: str, document: Document, keeps_columns: bool) -> None:
        self._stream, self._kind, self._keeps_columns = stream, output_of_name(path) or "tsv", keeps_columns
        start_table(stream, path, self._kind)
        self._table = document.own_columns(stream, REJECTED) if keeps_columns and isinstance(document, Table) else None
        if not keeps_columns and self._kind != "jsonl":
            write_table(stream, [_PLAIN], self._kind)

    def write(self, estimate: Estimate, reason: str, raw: str, doubtful: str) -> None:
        added: list[str | float] = [reason, estimate.score, doubtful]
        plain: list[str | float] = [reason, estimate.score, estimate.src, estimate.mt]
        if self._table:
            self._table.write(raw, added)
        elif self._keeps_columns:
            self._stream.write(with_rejection(raw, added) + "\n")
        elif self._kind == "jsonl":
            self._stream.write(json_line(dict(zip(_PLAIN, [estimate.id, *plain], strict=True))))
        else:
            write_table(self._stream, [[str(estimate.id), *plain]], self._kind)
