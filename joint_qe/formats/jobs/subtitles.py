"""SRT and WebVTT, as a file of sources and a file of translations. Cues are matched by their times."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from joint_qe.errors import JointQeError
from joint_qe.formats.files import DEFAULT_ENCODING, read_bytes, read_lines, shown
from joint_qe.formats.format import Format, Reading, Rows
from joint_qe.formats.jobs.units import AUTHOR, Unit, gets_note, note, rows_of, with_estimates
from joint_qe.records import Estimate

_TIME = r"(?:(\d+):)?(\d\d?):(\d\d)[.,](\d{1,3})"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_OURS_IN_SRT = re.compile(rf"\{{\\{AUTHOR}: [^{{}}\r\n]*\}}")
_OURS_IN_VTT = re.compile(rf"^NOTE {AUTHOR}: [^\r\n]*(?:\r?\n){{2}}", re.MULTILINE)
_VTT_ONLY = re.compile(r"</?(?:v|c|lang)(?:[. ][^>]*)?>|<[\d:.]+>")
_ENDS_SENTENCE = re.compile(r"""[.!?…。！？؟।♪\])]["'’”»」]*\s*(?:</\w+>\s*)*$""")
_MOST_CUES = 4


@dataclass
class _Cue:
    """`block` and `timing` count lines from 0: that of its number or name, and that of its times."""

    block: int
    timing: int
    start: float
    end: float
    text: str = ""


def _is_vtt(path: str | Path) -> bool:
    return str(path).lower().removesuffix(".gz").endswith(".vtt")


def _cues(path: str | Path, encoding: str) -> list[_Cue]:
    lines, cues, is_open = list(read_lines(path, encoding)), list[_Cue](), False
    for number, line in enumerate(lines):
        is_heading = "-->" in "".join(lines[number + 1 : number + 2]) and (not is_open or line.strip().isdigit())
        if "-->" in line:
            if not (match := _TIMING.match(line)):
                raise JointQeError(f"{shown(path)}, line {number + 1}: write times as 00:01:02,500 --> 00:01:04,000")
            before = lines[number - 1].strip() if number else ""
            has_name = bool(before) and (not is_open or before.isdigit())
            cues.append(_Cue(number - has_name, number, _seconds(match.groups()[:4]), _seconds(match.groups()[4:])))
            is_open = True
        elif not line.strip():
            is_open = False
        elif cues and not is_heading and (is_open or not _is_vtt(path)):  # in SRT, a cue may hold a blank line
            text = html.unescape(_VTT_ONLY.sub("", line)) if _is_vtt(path) else _OURS_IN_SRT.sub("", line)
            cues[-1].text = f"{cues[-1].text} {text.strip()}".strip()
    if not cues:
        raise JointQeError(f"{shown(path)}, line 1: found no subtitles; give an SRT or a WebVTT file")
    return sorted(cues, key=lambda cue: cue.start)


def _seconds(parts: Sequence[str | None]) -> float:
    hours, minutes, seconds, fraction = (part or "0" for part in parts)
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{fraction}")


def _overlap(first: _Cue, second: _Cue) -> bool:
    shared = min(first.end, second.end) - max(first.start, second.start)
    return shared >= min(first.end - first.start, second.end - second.start) / 2


def _groups(sources: list[_Cue], targets: list[_Cue]) -> Iterator[tuple[list[_Cue], list[_Cue]]]:
    """Cues that are on screen together. Word order differs, so the cues of one sentence stay together too."""
    group: tuple[list[_Cue], list[_Cue]] = [], []
    for side, cue in sorted([*((0, c) for c in sources), *((1, c) for c in targets)], key=lambda pair: pair[1].start):
        goes_on = all(group) and len(group[0]) < _MOST_CUES and not _ENDS_SENTENCE.search(group[0][-1].text)
        is_near = any(cue.start - own[-1].end < 1 for own in group if own)
        if any(group) and not (goes_on and is_near) and not any(_overlap(cue, own) for own in group[1 - side][-2:]):
            yield group
            group = [], []
        group[side].append(cue)
    yield group


def _units(source: str, path: str | Path, encoding: str) -> list[Unit[_Cue]]:
    units = []
    for sources, targets in _groups(_cues(source, encoding), _cues(path, encoding)):
        first, texts = (targets or sources)[0], (" ".join(cue.text for cue in own) for own in (sources, targets))
        minutes, seconds = divmod(first.start, 60)
        units.append(
            Unit(first, first.timing + 1, f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}", *texts)
        )
    if 2 * sum(bool(unit.src and unit.mt) for unit in units) < len(units):
        raise JointQeError(
            f"most cues of {shown(path)} have none in {shown(source)} at their time; synchronise the two"
        )
    return units


def _source_of(path: str | Path, reading: Reading) -> str:
    if not reading.sources:
        raise JointQeError(
            f"{shown(path)} has one language; give subtitles as a pair, as in -s film.en.srt -t film.de.srt"
        )
    return reading.sources


def _read(path: str | Path, reading: Reading) -> Rows:
    return rows_of(path, _units(_source_of(path, reading), path, reading.encoding), reading)


def _annotate(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    """SRT has no comments, so there a note goes in braces, which players take for a style that they do not know."""
    codec = "utf-8" if reading.encoding == DEFAULT_ENCODING else reading.encoding  # which keeps a BOM as it is
    lines = re.findall(r"[^\n]*\n|[^\n]+", read_bytes(path).decode(codec))
    ending = "\r\n" if lines[0].endswith("\r\n") else "\n"
    notes = {}
    for unit, estimate in with_estimates(_units(_source_of(path, reading), path, reading.encoding), estimates):
        if estimate and gets_note(estimate):
            text = note(estimate).replace("-->", "->")
            if _is_vtt(path):
                notes[unit.place.block] = f"NOTE {AUTHOR}: {text}{ending * 2}"
            else:
                notes[unit.place.timing + 1] = f"{{\\{AUTHOR}: {text.replace('{', '(').replace('}', ')')}}}"
    # A mark that no text holds keeps each note's place while the earlier notes go.
    marked = "".join("\0" * (number in notes) + line for number, line in enumerate(lines))
    parts = (_OURS_IN_VTT if _is_vtt(path) else _OURS_IN_SRT).sub("", marked).split("\0")
    whole = parts[0] + "".join(notes[number] + part for number, part in zip(sorted(notes), parts[1:], strict=True))
    return whole.encode(codec, "replace")


SRT, VTT = (Format(suffixes=(suffix,), read=_read, annotate=_annotate, is_job=True) for suffix in (".srt", ".vtt"))
