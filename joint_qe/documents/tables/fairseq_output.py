"""What `fairseq-generate` and `fairseq-interactive` print, as rows with a `logged` view."""

import math
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from joint_qe.documents.document import RowDocument
from joint_qe.documents.reading import Reading, Rows
from joint_qe.documents.rows import number
from joint_qe.errors import JointQeError, located
from joint_qe.files.inputs import read_lines, shown
from joint_qe.text.words import join_subwords

_LINE = re.compile(r"([STHDP])-(\d+)(?:\t(.*))?", re.DOTALL)


class FairseqOutput(RowDocument):
    format, suffixes = "fairseq", (".fairseq",)

    def rows(self) -> Rows:
        return _read(self.path, self.reading)


def _read(path: str | Path, reading: Reading) -> Rows:
    """Each hypothesis with its line number, by sentence id. Its `system` is its rank in the n-best list.

    fairseq prints sentences by length, so the whole file is held in memory to put them in order.
    """
    sentences: dict[int, dict[str, list[tuple[int, str]]]] = defaultdict(lambda: defaultdict(list))
    for line_number, line in enumerate(read_lines(path, reading.encoding), 1):
        if match := _LINE.fullmatch(line):
            sentences[int(match[2])][match[1]].append((line_number, match[3] or ""))
    if not sentences:
        raise JointQeError(f"{shown(path)} has no S- and H- lines; give what fairseq-generate prints without --quiet")
    for index, lines in sorted(sentences.items()):
        counts = {kind: len(lines[kind]) for kind in "SHDP"}
        if counts["S"] != 1 or not counts["H"] or not {counts["D"], counts["P"]} <= {0, counts["H"]}:
            first = min(line_number for numbered in lines.values() for line_number, _ in numbered)
            raise JointQeError(
                f"{shown(path)}, line {first}: sentence {index} has "
                f"{', '.join(f'{count} {kind}-' for kind, count in counts.items())} lines; give one whole run's output"
            )
        for rank, (line_number, hypothesis) in enumerate(lines["H"]):
            text = (lines["D"] or lines["H"])[rank][1].partition("\t")[2]
            row = {
                "id": index,
                "system": str(rank + 1),
                "src": join_subwords(lines["S"][0][1]),
                "mt": join_subwords(text),
            }
            if lines["T"]:  # the reference, from which `joint-qe label` can make automatic labels
                row["pe"] = join_subwords(lines["T"][0][1])
            if lines["P"]:
                with located(f"{shown(path)}, line {lines['P'][rank][0]}"):
                    row |= _logged(hypothesis.partition("\t")[2], lines["P"][rank][1])
            yield line_number, row


def _logged(hypothesis: str, values: str) -> dict[str, Any]:
    logprobs = [number("a P- value", value) * math.log(2) for value in values.split()]
    tokens = hypothesis.split(" ")
    # With --post-process the subwords are gone. The sentence's features stand, and words get none.
    return {"tokens": tokens if len(tokens) + 1 == len(logprobs) else [""] * (len(logprobs) - 1), "logprobs": logprobs}
