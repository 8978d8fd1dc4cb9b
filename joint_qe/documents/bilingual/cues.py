"""The cues of an SRT or a WebVTT file."""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from joint_qe.documents.notes import AUTHOR
from joint_qe.errors import JointQeError

NOTE_IN_VTT = re.compile(rf"NOTE {AUTHOR}: (?:review|score)\b")
NOTE_IN_SRT = re.compile(rf"\{{\\{AUTHOR}: [^{{}}\r\n]*\}}")
"""The first release wrote these into a cue's text."""

# Real files leave out the milliseconds, or put a colon or a space before them.
_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:(?:[.,] ?|:(?=\d{3}\b))(\d{1,9}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?![\d:]|[.,，] ?\d)")
_BROKEN_TIMING = re.compile(r"\s*-?\d+[:：] ?\d+[:：.,] ?\d[\d:：.,，،\s]*+[-–—\s]*+[>＞→]")
_OTHER_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)\b")
_STYLING = re.compile(r"</?[A-Za-z][^<>]*>|\{\\[^{}]*\}|[\u200b-\u200f\u202a-\u202e]")
VTT_ONLY = re.compile(r"</?(?:v|c|lang|ruby)(?:[.\s][^<>]*)?>|<[\d:.]+>|<rt\b[^<>]*>[^<]*|</rt>")
"""Speakers, classes, times, and the readings that stand above Japanese words."""
_LINE_BREAK_IN_SRT = re.compile(r"<(?i:br) ?/?>|(?<!:)\\N(?![a-z]*\\)")


@dataclass(frozen=True, eq=False)
class Cue:
    """`block`, `timing` and `last` count lines from 0: that of its number or name, that of its times, and its last."""

    block: int
    timing: int
    start: float
    end: float
    lines: tuple[str, ...]
    last: int

    @property
    def text(self) -> str:
        return " ".join(self.lines)

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def shown(self) -> str:
        return without_styling(self.text)


def without_styling(text: str) -> str:
    return _STYLING.sub("", text)


def has_vtt_header(lines: Sequence[str]) -> bool:
    return next((line for line in lines if line.strip()), "").lstrip("\ufeff").startswith("WEBVTT")


def cues_of(lines: Sequence[str], is_vtt: bool, warn: Callable[[str], None]) -> list[Cue]:
    """In order of time. An error or a warning begins with its line."""
    # Files that were joined have a byte order mark at each seam, and DOS ended a file with Ctrl-Z.
    lines = [line.removeprefix("\ufeff").removesuffix("\x1a") for line in lines]
    timings = list(_timings(lines, is_vtt))
    blocks = [(_vtt_block if is_vtt else _srt_block)(lines, number) for number, _ in timings]
    cues, strays = [], list[int]()
    for (number, times), (block, following) in zip(timings, pairwise([*blocks, len(lines)]), strict=True):
        body = _vtt_text(lines, number + 1, following, strays) if is_vtt else _srt_text(lines[number + 1 : following])
        own = tuple(filter(None, (NOTE_IN_SRT.sub("", line).strip() for line in body)))
        start, end = _seconds(times.groups()[:4]), _seconds(times.groups()[4:])
        text = takewhile(lambda at: not (is_vtt and _opens_other_block(lines, at)), range(number + 1, following))
        last = max((at for at in text if lines[at].strip()), default=number)
        cues.append(Cue(block, number, start, max(start, end), own, last))
    if strays:
        others = f" and {len(strays) - 1:,} more" * (len(strays) > 1)
        warn(f"line {strays[0] + 1}{others}: browsers do not show text that is in no cue; remove the empty line above")
    return sorted(cues, key=lambda cue: cue.start)


def _timings(lines: Sequence[str], is_vtt: bool) -> Iterator[tuple[int, re.Match[str]]]:
    """In SRT, a cue's text may hold an arrow. In WebVTT, that ends the cue."""
    example = "00:01:02,500 --> 00:01:04,000".replace(",", "." if is_vtt else ",")
    is_in_note = False
    for number, line in enumerate(lines):
        is_in_note = _opens_other_block(lines, number) or (is_in_note and bool(line))
        if times := _TIMING.match(line):
            is_in_note = False
            yield number, times
        elif _BROKEN_TIMING.match(line) and not (is_vtt and is_in_note):
            raise JointQeError(f"line {number + 1}: write times as {example}")
        elif is_vtt and "-->" in line and not is_in_note:
            raise JointQeError(f"line {number + 1}: write times as {example}, and an arrow in a text as --&gt;")


def _stands_apart(lines: Sequence[str], number: int) -> bool:
    """A line of spaces parts two blocks, but not right under the times, where YouTube begins a text with one."""
    if number == 0 or not lines[number - 1]:
        return True
    return lines[number - 1].isspace() and not (number > 1 and _TIMING.match(lines[number - 2]))


def _opens_other_block(lines: Sequence[str], number: int) -> bool:
    """A block of WebVTT that is no cue. The first release might write its note with no empty line above."""
    return bool(
        NOTE_IN_VTT.match(lines[number]) or (_OTHER_BLOCK.match(lines[number]) and _stands_apart(lines, number))
    )


def _vtt_block(lines: Sequence[str], timing: int) -> int:
    """The line of the cue's name. If it has none, that of its times."""
    name = lines[timing - 1].strip()
    is_name = name and not name.startswith("WEBVTT") and "-->" not in name and _stands_apart(lines, timing - 1)
    return timing - 1 if is_name else timing


def _srt_block(lines: Sequence[str], timing: int) -> int:
    """The line of the cue's number. A file may lack its numbers or its empty lines, or be double-spaced."""
    above = timing - 1
    while above >= 0 and not lines[above].strip():
        above -= 1
    if above < 0 or _TIMING.match(lines[above]):
        return timing
    is_apart, is_adjacent = _stands_apart(lines, above), above == timing - 1
    is_number = (is_apart or is_adjacent) if lines[above].strip().isdigit() else (is_apart and is_adjacent)
    return above if is_number else timing


def _srt_text(lines: Sequence[str]) -> list[str]:
    return [part for line in lines for part in _LINE_BREAK_IN_SRT.split(line)]


def _vtt_text(lines: Sequence[str], start: int, stop: int, strays: list[int]) -> Iterator[str]:
    """Text under an empty line was meant for the cue above, unless a note comes between. `strays` gets its line."""
    is_cue = True
    for number in range(start, stop):
        if _opens_other_block(lines, number):
            is_cue = False
        elif lines[number].strip() and not lines[number - 1]:
            strays.append(number)
        if is_cue:
            yield html.unescape(VTT_ONLY.sub("", lines[number]))


def _seconds(parts: Sequence[str | None]) -> float:
    hours, minutes, seconds, fraction = (part or "0" for part in parts)
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")
