"""The table of outputs."""

from collections.abc import Iterable
from typing import TextIO

from joint_qe.files.compression import unpacked_name
from joint_qe.outputs import html, json_rows, scores, tables, wmt
from joint_qe.outputs.output import Output, Writing
from joint_qe.records import Estimate

OUTPUTS: dict[str, Output] = {
    "text": scores.OUTPUT,
    "tsv": tables.TSV,
    "csv": tables.CSV,
    "jsonl": json_rows.LINES,
    "json": json_rows.ARRAY,
    "wmt": wmt.OUTPUT,
    "html": html.OUTPUT,
}


def output_of_name(path: str | None) -> str | None:
    name = unpacked_name(path).lower()
    return next((key for key, output in OUTPUTS.items() if name.endswith(output.suffixes)), None)


def write_estimates(stream: TextIO, estimates: Iterable[Estimate], name: str, writing: Writing | None = None) -> None:
    OUTPUTS[name].write(stream, estimates, writing or Writing())
