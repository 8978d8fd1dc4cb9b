"""Segments with their doubtful words marked, for a terminal."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from joint_qe.records import Estimate
from joint_qe.report.marks import SPAN_LEGEND, TAGGED_LEGEND, UNTRAINED_LEGEND, Piece, is_tagged, pieces

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_YELLOW, _RED = "33", "1;31"


def showing_words(stream: TextIO, estimates: Iterable[Estimate], with_systems: bool) -> Iterator[Estimate]:
    """Print each estimate, and pass it on. Brackets carry the marks, so they survive without colour."""
    in_colour = stream.isatty() and not os.environ.get("NO_COLOR")
    for count, estimate in enumerate(estimates):
        if not count:
            legend = f"{TAGGED_LEGEND} [+] is an omission." if is_tagged(estimate) else UNTRAINED_LEGEND
            stream.write(f"{legend if estimate.errors is None else SPAN_LEGEND}\n")
        calibrated = estimate.calibrated is not None and f"calibrated {estimate.calibrated:.3g}"
        parts = [
            f"#{estimate.id}",
            with_systems and estimate.system,
            f"{estimate.score:.2f}",
            calibrated,
            estimate.decision,
        ]
        stream.write("\n" + _inert("  ".join(part for part in [*parts, *estimate.flags] if part)) + "\n")
        for side in ("src", "mt"):
            stream.write(f"  {side:<4}{''.join(_shown(piece, in_colour) for piece in pieces(estimate, side))}\n")
        stream.writelines(f"      {_inert(error.describe())}\n" for error in estimate.errors or ())
        yield estimate


def _inert(text: str) -> str:
    """A control character in a user's text must not drive the terminal."""
    return _CONTROLS.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def _shown(piece: Piece, in_colour: bool) -> str:
    if not piece.is_marked:
        return _inert(piece.text)
    text = "[+]" if piece.kind == "gap" else f"[{_inert(piece.text)}]"
    return f"\x1b[{_RED if piece.shade >= 0.6 else _YELLOW}m{text}\x1b[0m" if in_colour else text
