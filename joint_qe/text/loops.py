"""A translation that is stuck, and says the same thing over and over."""

import re

from joint_qe.records import Span

_SHORTEST, _PROBE, _STEP = 20, 4, 8
_LONGEST_PROBED = 1000
"""Each probe reads the whole text, and there are more of them in a longer one."""
_REPEATS = re.compile(r"(\S.{0,79}?)(?:\s*+\1){3,}", re.DOTALL)


def find_loop(src: str, mt: str) -> Span | None:
    """Letters that come four times in a row or more. A source that repeats itself excuses half as much again."""
    loop = _longest_loop(mt)
    if loop and (own := _longest_loop(src)) and (loop[1] - loop[0]) / len(mt) <= 1.5 * (own[1] - own[0]) / len(src):
        return None
    return loop


def _longest_loop(text: str) -> Span | None:
    # Most rows end here, at a hundredth of the pattern's cost.
    probes = (text[start : start + _PROBE] for start in range(0, len(text) - _PROBE, _STEP))
    if len(text) <= _LONGEST_PROBED and all(text.count(probe) < 3 for probe in probes):
        return None
    loops = [m.span() for m in _REPEATS.finditer(text) if len(m[0]) >= _SHORTEST and any(map(str.isalpha, m[1]))]
    return max(loops, key=lambda span: span[1] - span[0], default=None)
