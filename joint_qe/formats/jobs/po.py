"""gettext catalogues. polib reads them; it would wrap and reorder their lines, so the copy is made line by line."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from pathlib import Path

from joint_qe.errors import JointQeError, first_line
from joint_qe.formats.files import DEFAULT_ENCODING, read_bytes, shown
from joint_qe.formats.format import Format, Reading, Rows
from joint_qe.formats.jobs.units import AUTHOR, Unit, gets_note, is_doubtful, note, pair_of, rows_of, with_estimates
from joint_qe.records import PLURAL_FORM, Estimate

_OURS = f"# {AUTHOR}: "
_LINES = re.compile(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")
_SOUND_LINE = re.compile(r'\s*(?:#.*|(?:msg\w+(?:\[\d+\])?\s+)?"(?:[^"\\]|\\.)*")?\s*')


class _Catalogue:
    def __init__(self, path: str | Path, reading: Reading) -> None:
        import polib

        with tempfile.NamedTemporaryFile() as copy:  # given text, polib would end a line at U+2028
            copy.write(content := read_bytes(path))
            copy.flush()
            is_given = reading.encoding != DEFAULT_ENCODING
            self.encoding = reading.encoding if is_given else polib.detect_encoding(copy.name)
            try:
                text = content.decode(self.encoding)
                self._mark = "\ufeff" * text.startswith("\ufeff")
                self.lines: list[str] = _LINES.findall(text.removeprefix(self._mark))
                self._check_lines(path)
                self._entries = polib.pofile(copy.name, encoding=self.encoding)
            except (UnicodeError, LookupError) as error:
                line = content[: getattr(error, "start", 0)].count(b"\n") + 1
                hint = "mend the charset in its header, or give --encoding"
                raise JointQeError(f"{shown(path)}, line {line}: this is not {self.encoding} text; {hint}") from None
            except OSError as error:
                cause = re.sub(re.escape(copy.name) + " ?", "", first_line(error))
                raise JointQeError(f"{shown(path)}: {cause}; mend it, as msgfmt --check advises") from None
        stated = self._entries.metadata
        self._lang = pair_of(stated.get("X-Source-Language", "en"), stated.get("Language", "").partition("@")[0])
        self._lang = reading.lang or self._lang

    def _check_lines(self, path: str | Path) -> None:
        """polib would take a string's last character for its closing quote."""
        for number, line in enumerate(self.lines, 1):
            if not _SOUND_LINE.fullmatch(line):
                raise JointQeError(
                    f"{shown(path)}, line {number}: this is no comment or quoted string of a PO file; mend it"
                )

    def units(self) -> Iterator[Unit[range]]:
        """A unit's place is its entry's lines."""
        starts = [max(entry.linenum - 1, 0) for entry in self._entries]
        bounds = zip(self._entries, pairwise([*starts, len(self.lines)]), strict=True)
        for number, (entry, (start, stop)) in enumerate(bounds, 1):
            if entry.obsolete:
                continue
            if not entry.msgid_plural:
                yield Unit(
                    range(start, stop), start + 1, str(number), entry.msgid, entry.msgstr, self._lang, entry.msgctxt
                )
            for form, text in entry.msgstr_plural.items():
                src = entry.msgid if form == 0 and self._begins_with_singular(entry.msgid, text) else entry.msgid_plural
                context = f"{entry.msgctxt or ''} {PLURAL_FORM} {form}"
                yield Unit(range(start, stop), start + 1, f"{number}[{form}]", src, text, self._lang, context)

    def _begins_with_singular(self, singular: str, text: str) -> bool:
        """A first form also serves 21 in Russian, and every number in Japanese, so it may need the plural's `%d`."""
        has_one_form = "nplurals=1;" in self._entries.metadata.get("Plural-Forms", "").replace(" ", "")
        return not has_one_form and all(mark in singular for mark in "%{" if mark in text)

    def rewritten(self, entries: Iterable[tuple[range, list[str]]]) -> bytes:
        lines = list(self.lines)
        for place, own in entries:
            lines[place.start : place.stop] = ["".join(own), *[""] * (len(place) - 1)]
        return (self._mark + "".join(lines)).encode(self.encoding, "replace")

    def scored(self, estimates: Iterable[Estimate]) -> Iterator[tuple[range, list[Estimate]]]:
        for place, pairs in groupby(with_estimates(self.units(), estimates), key=lambda pair: pair[0].place):
            yield place, [estimate for _, estimate in pairs if estimate]


def _annotated(lines: list[str], estimates: list[Estimate]) -> list[str]:
    """Comments come first, and flags after the references."""
    lines = [line for line in lines if not line.startswith(_OURS)]
    ending = re.sub("[^\r\n]", "", next((line for line in lines if line.lstrip().startswith("msg")), "")) or "\n"
    flags = [number for number, line in enumerate(lines) if line.startswith("#,")]
    if any(map(is_doubtful, estimates)) and not any("fuzzy" in lines[number] for number in flags):
        if flags:
            lines[flags[0]] = f"#, fuzzy,{lines[flags[0]][2:]}"
        else:
            lines.insert(_first(lines, ("#|", "msg")), f"#, fuzzy{ending}")
    forms = [(re.sub(r"^\d+", "", str(estimate.id)), estimate) for estimate in estimates if gets_note(estimate)]
    place = _first(lines, ("#.", "#:", "#,", "#|", "msg"))
    lines[place:place] = [_OURS + f"msgstr{form}: " * bool(form) + note(estimate) + ending for form, estimate in forms]
    return lines


def _first(lines: list[str], openings: tuple[str, ...]) -> int:
    return next((number for number, line in enumerate(lines) if line.lstrip().startswith(openings)), 0)


def _read(path: str | Path, reading: Reading) -> Rows:
    return rows_of(path, _Catalogue(path, reading).units(), reading)


def _annotate(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    file = _Catalogue(path, reading)
    entries = file.scored(estimates)
    return file.rewritten((at, _annotated(file.lines[at.start : at.stop], own)) for at, own in entries)


def _thin_out(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    file = _Catalogue(path, reading)
    return file.rewritten((place, []) for place, own in file.scored(estimates) if any(map(is_doubtful, own)))


FORMAT = Format(suffixes=(".po",), read=_read, annotate=_annotate, thin_out=_thin_out, is_job=True)
