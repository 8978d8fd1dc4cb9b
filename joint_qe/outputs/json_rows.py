"""JSON Lines, or one array of the same rows. They are the outputs that hold everything."""

from collections.abc import Iterable
from typing import TextIO

from joint_qe.documents.tables.json_text import json_line
from joint_qe.outputs.output import Output, Writing
from joint_qe.records import Estimate


def _write_lines(stream: TextIO, estimates: Iterable[Estimate], writing: Writing) -> None:
    stream.writelines(json_line(estimate.to_dict()) for estimate in estimates)


def _write_array(stream: TextIO, estimates: Iterable[Estimate], writing: Writing) -> None:
    stream.write("[")
    for count, estimate in enumerate(estimates):
        stream.write("," * bool(count) + "\n" + json_line(estimate.to_dict()).rstrip("\n"))
    stream.write("\n]\n")


LINES, ARRAY = Output(_write_lines, (".jsonl",)), Output(_write_array, (".json",))
