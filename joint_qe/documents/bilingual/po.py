"""gettext catalogues. A copy gains only comments, so it compiles as the original does, unless it is to be reopened."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, groupby
from pathlib import Path

from joint_qe.documents.bilingual.passages import BilingualDocument, Estimated, Passage
from joint_qe.documents.bilingual.po_header import Header
from joint_qe.documents.bilingual.po_syntax import Entry, Token, entries, tokens
from joint_qe.documents.bilingual.text_file import Splice, TextFile
from joint_qe.documents.notes import AUTHOR, gets_note, is_doubtful, note
from joint_qe.documents.own_wording import is_our_note, marked_note
from joint_qe.errors import JointQeError, inert
from joint_qe.files.inputs import DEFAULT_ENCODING, read_bytes, shown
from joint_qe.records import PLURAL_FORM, Estimate

_OURS = f"# {AUTHOR}: "
_FLAGS = ("#,", "#!")


class Catalogue(BilingualDocument[Entry]):
    format, suffixes = "po", (".po",)

    @cached_property
    def _file(self) -> TextFile:
        name, file = shown(self.path), _decoded(self.path, read_bytes(self.path), self.reading.encoding)
        if not file.text.lstrip("\ufeff").strip():
            raise JointQeError(f"{name}, line 1: the file is empty; export it again")
        if "\r" in file.text and "\n" not in file.text:
            raise JointQeError(
                f"{name}, line 1: it has CR line ends, which gettext does not know; save it with LF or CRLF"
            )
        return file

    def parse(self) -> Iterator[Passage[Entry]]:
        file = self._file
        try:
            parsed = list(entries(file.text, "utf-8" if "utf" in file.codec else file.codec))
        except JointQeError as error:
            raise JointQeError(f"{shown(self.path)}, {error}") from None
        header = Header.among(parsed)
        lang = header.lang(self.reading.lang)
        for entry in parsed:
            if entry.is_header:
                continue
            if entry.plural is None:
                texts = entry.source, entry.translations[0]
                yield Passage(
                    entry, entry.keyword.line, str(entry.number), *texts, lang, entry.context, key=_key(entry)
                )
            else:
                yield from _forms(entry, entry.plural, lang, header.plural_forms)

    def annotated(self, estimated: Estimated[Entry], reopens: bool) -> bytes:
        file, by_entry = self._file, groupby(estimated, key=lambda pair: pair[0].place)
        new = (_splices(file, entry, [estimate for _, estimate in forms], reopens) for entry, forms in by_entry)
        return file.spliced(chain(_earlier_notes(file.text), chain.from_iterable(new)))

    def without(self, keys: Collection[str]) -> bytes:
        rejected = (entry for entry, _ in groupby(each.place for each in self.passages if each.key in keys))
        return self._file.spliced(Splice([*entry.comments, entry.keyword][0].start, entry.end) for entry in rejected)


def _key(entry: Entry) -> str:
    return entry.source if entry.context is None else f"{entry.context}|{entry.source}"


def _forms(entry: Entry, plural: str, lang: str | None, forms: int | None) -> Iterator[Passage[Entry]]:
    """A form's source may be the plural, so its context holds the rest of its key."""
    missing = [""] * ((forms or 0) - len(entry.translations))
    for form, text in enumerate(entry.translations + missing):
        src = entry.source if form == 0 and _begins_with_singular(entry.source, text, forms) else plural
        context = f"{entry.context or ''} {PLURAL_FORM} {form} of {entry.source}"
        name, key = f"{entry.number}[{form}]", f"{_key(entry)}[{form}]"
        yield Passage(entry, entry.keyword.line, name, src, text, lang, context, key=key)


def _begins_with_singular(singular: str, text: str, forms: int | None) -> bool:
    """A first form also serves 21 in Russian, and every number in Japanese, so it may need the plural's `%d`."""
    return forms != 1 and all(mark in singular for mark in "%{" if mark in text)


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
