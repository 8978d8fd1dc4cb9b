"""Segments with their doubtful words marked, for a terminal."""

import os
from collections.abc import Iterable, Iterator
from typing import TextIO

from joint_qe.errors import inert
from joint_qe.outputs.marks import SPAN_LEGEND, TAGGED_LEGEND, UNTRAINED_LEGEND, Piece, is_tagged, pieces
from joint_qe.units import Verdict

_YELLOW, _RED = "33", "1;31"


def showing_words(stream: TextIO, verdicts: Iterable[Verdict], with_systems: bool) -> Iterator[Verdict]:
    """Print each verdict, and pass it on. Brackets carry the marks, so they survive without colour."""
    in_colour = stream.isatty() and not os.environ.get("NO_COLOR")
    for count, verdict in enumerate(verdicts):
        estimate = verdict.estimate
        if not count:
            legend = f"{TAGGED_LEGEND} [+] is an omission." if is_tagged(estimate) else UNTRAINED_LEGEND
            stream.write(f"{legend if estimate.errors is None else SPAN_LEGEND}\n")
        if estimate.error:
            stream.write(f"\n{inert(f'#{estimate.id}')}  skipped\n")
            yield verdict
            continue
        calibrated = estimate.calibrated is not None and f"calibrated {estimate.calibrated:.3g}"
        parts = [
            f"#{estimate.id}",
            with_systems and estimate.system,
            f"{estimate.score:.2f}",
            calibrated,
            estimate.decision,
            estimate.decision == "review" and estimate.reason and f"({estimate.reason})",
        ]
        stream.write("\n" + inert("  ".join(part for part in [*parts, *estimate.flags] if part)) + "\n")
        for side in ("src", "mt"):
            stream.write(f"  {side:<4}{''.join(_shown(piece, in_colour) for piece in pieces(estimate, side))}\n")
        remarks = [*(estimate.findings or ()), *(estimate.errors or ())]
        stream.writelines(f"      {inert(remark.describe())}\n" for remark in remarks)
        yield verdict


def _shown(piece: Piece, in_colour: bool) -> str:
    if not piece.is_marked:
        return inert(piece.text)
    text = "[+]" if piece.kind == "gap" else f"[{inert(piece.text)}]"
    return f"\x1b[{_RED if piece.shade >= 0.6 else _YELLOW}m{text}\x1b[0m" if in_colour else text
