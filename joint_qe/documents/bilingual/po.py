"""gettext catalogues. A copy gains only comments, so it compiles as the original does, unless it is to be reopened."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path

from joint_qe.documents.bilingual.po_header import Header
from joint_qe.documents.bilingual.po_syntax import Entry, Token, entries, tokens
from joint_qe.documents.bilingual.text_file import Splice, TextFile
from joint_qe.documents.bilingual.units import AUTHOR, Unit, gets_note, is_doubtful, note, rows_of, with_estimates
from joint_qe.documents.own_wording import is_our_note, marked_note
from joint_qe.documents.reading import Format, Reading, Rows
from joint_qe.errors import JointQeError, inert
from joint_qe.files.inputs import DEFAULT_ENCODING, read_bytes, shown
from joint_qe.records import PLURAL_FORM, Estimate

_OURS = f"# {AUTHOR}: "
_FLAGS = ("#,", "#!")


class _Catalogue:
    def __init__(self, path: str | Path, reading: Reading) -> None:
        self.file = _decoded(path, read_bytes(path), reading.encoding)
        if not self.file.text.lstrip("\ufeff").strip():
            raise JointQeError(f"{shown(path)}, line 1: the file is empty; export it again")
        if "\r" in self.file.text and "\n" not in self.file.text:
            raise JointQeError(
                f"{shown(path)}, line 1: it has CR line ends, which gettext does not know; save it with LF or CRLF"
            )
        try:
            self._entries = list(entries(self.file.text, "utf-8" if "utf" in self.file.codec else self.file.codec))
        except JointQeError as error:
            raise JointQeError(f"{shown(path)}, {error}") from None
        header = Header.among(self._entries)
        self._lang, self._plural_forms = header.lang(reading.lang), header.plural_forms

    def units(self) -> Iterator[Unit[Entry]]:
        for entry in self._entries:
            if entry.is_header:
                continue
            if entry.plural is None:
                texts = entry.source, entry.translations[0]
                yield Unit(entry, entry.keyword.line, str(entry.number), *texts, self._lang, entry.context)
            else:
                yield from self._forms(entry, entry.plural)

    def _forms(self, entry: Entry, plural: str) -> Iterator[Unit[Entry]]:
        """A form's source may be the plural, so its context holds the rest of its key."""
        missing = [""] * ((self._plural_forms or 0) - len(entry.translations))
        for form, text in enumerate(entry.translations + missing):
            src = entry.source if form == 0 and self._begins_with_singular(entry.source, text) else plural
            context = f"{entry.context or ''} {PLURAL_FORM} {form} of {entry.source}"
            yield Unit(entry, entry.keyword.line, f"{entry.number}[{form}]", src, text, self._lang, context)

    def _begins_with_singular(self, singular: str, text: str) -> bool:
        """A first form also serves 21 in Russian, and every number in Japanese, so it may need the plural's `%d`."""
        return self._plural_forms != 1 and all(mark in singular for mark in "%{" if mark in text)

    def scored(self, estimates: Iterable[Estimate]) -> Iterator[tuple[Entry, list[Estimate | None]]]:
        """Each entry, with an estimate or None for each of its forms."""
        for entry, pairs in groupby(with_estimates(self.units(), estimates), key=lambda pair: pair[0].place):
            yield entry, [estimate for _, estimate in pairs]


def _decoded(path: str | Path, content: bytes, given: str) -> TextFile:
    stated = None
    with suppress(JointQeError):  # a fault of syntax is named once the text is decoded
        stated = Header.among(entries(content.removeprefix(b"\xef\xbb\xbf").decode("latin-1"), "latin-1")).charset
    encoding = given if given != DEFAULT_ENCODING else stated or "UTF-8"
    fix = "mend the charset in its header, or name its encoding with --encoding"
    try:
        file = TextFile(path, content, encoding)
    except UnicodeError as error:
        line = content[: getattr(error, "start", 0)].count(b"\n") + 1
        raise JointQeError(f"{shown(path)}, line {line}: this is not {encoding} text; {fix}") from None
    except LookupError:
        raise JointQeError(f"{shown(path)}, line 1: {encoding!r} is not an encoding; {fix}") from None
    if "\0" in file.text:
        line = file.text.partition("\0")[0].count("\n") + 1
        raise JointQeError(f"{shown(path)}, line {line}: this is not {encoding} text; {fix}")
    is_confirmed = given.lower() == (stated or "").lower()
    if "utf" not in file.codec and not is_confirmed and (first := _first_line_in_utf_8(content)):
        raise JointQeError(f"{shown(path)}, line {first}: this is UTF-8 text, which {encoding} would garble; {fix}")
    return file


def _first_line_in_utf_8(content: bytes) -> int | None:
    """None for a file that is all ASCII, or that is not UTF-8."""
    try:
        lines = content.decode().split("\n")
    except UnicodeError:
        return None
    return next((number for number, line in enumerate(lines, 1) if not line.isascii()), None)


def _line_above(file: TextFile, token: Token, comment: str) -> Splice:
    """A token that shares its line with the entry before moves to a line of its own."""
    start = token.start
    while start and file.text[start - 1] in " \t":
        start -= 1
    if start == 0 or file.text[start - 1] in "\n\ufeff":
        return Splice(start, start, comment + file.line_end)
    return Splice(start, start, file.line_end + comment + file.line_end)


def _first(entry: Entry, openings: tuple[str, ...]) -> Token:
    return next((comment for comment in entry.comments if comment.text.startswith(openings)), entry.keyword)


def _notes(file: TextFile, entry: Entry, estimates: list[Estimate | None]) -> Iterator[str]:
    for form, estimate in enumerate(estimates):
        if estimate and gets_note(estimate):
            text = f"msgstr[{form}]: " * (entry.plural is not None) + inert(note(estimate))
            # No marked note ends in a backslash, which would make the next line a part of the comment.
            yield _OURS + marked_note(file.as_written(text))


def _splices(file: TextFile, entry: Entry, estimates: list[Estimate | None], reopens: bool) -> Iterator[Splice]:
    """gettext's order is the translators' comments, the programmers', the flags, and then the previous source."""
    above = {_first(entry, ("#.", "#:", *_FLAGS, "#|")): list(_notes(file, entry, estimates))}
    if reopens and any(entry.translations) and any(map(is_doubtful, estimates)):
        # Of several lines of flags, msgfmt heeds only the last.
        flags = next((comment for comment in reversed(entry.comments) if comment.text.startswith(_FLAGS)), None)
        if not flags:
            above.setdefault(_first(entry, ("#|",)), []).append("#, fuzzy")
        elif "fuzzy" not in flags.text[2:].replace(",", " ").split():
            yield Splice(flags.start + 2, flags.start + 2, " fuzzy,")
    yield from (_line_above(file, token, file.line_end.join(lines)) for token, lines in above.items() if lines)


def _earlier_notes(text: str) -> Iterator[Splice]:
    for token in tokens(text):
        if token.text.startswith(_OURS) and is_our_note(token.text.removeprefix(_OURS)):
            yield Splice(token.start, token.end)


def _read(path: str | Path, reading: Reading) -> Rows:
    return rows_of(path, _Catalogue(path, reading).units(), reading)


def _annotate(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    catalogue = _Catalogue(path, reading)
    file = catalogue.file
    new = (_splices(file, entry, own, reading.reopens) for entry, own in catalogue.scored(estimates))
    return file.spliced(chain(_earlier_notes(file.text), *new))


def _thin_out(path: str, reading: Reading, estimates: Iterable[Estimate]) -> bytes:
    catalogue = _Catalogue(path, reading)
    rejected = (entry for entry, own in catalogue.scored(estimates) if any(map(is_doubtful, own)))
    return catalogue.file.spliced(Splice([*entry.comments, entry.keyword][0].start, entry.end) for entry in rejected)


FORMAT = Format(suffixes=(".po",), read=_read, annotate=_annotate, thin_out=_thin_out, is_job=True)
