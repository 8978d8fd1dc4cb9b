"""A workbook's archive and its parts. Names are matched without their namespace, so Strict OOXML reads the same."""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from joint_qe.documents.bilingual.xml import Node, XmlFile
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import read_bytes, shown, too_large

_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_ENCRYPTED = 1


@dataclass(frozen=True)
class Tab:
    """A sheet, as its workbook lists it."""

    name: str
    part: str
    is_hidden: bool


class Package:
    def __init__(self, path: str | Path, most_bytes: int) -> None:
        self.path = path
        refusal = JointQeError(f"{shown(path)} is not a workbook, or has a password; save it as a plain .xlsx")
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(read_bytes(path)))
        except zipfile.BadZipFile:
            raise refusal from None
        entries = self._archive.infolist()
        if sum(entry.file_size for entry in entries) > most_bytes:
            raise too_large(path)
        # The standard allows no other method, and zipfile would unpack one with no limit.
        if any(e.flag_bits & _ENCRYPTED or e.compress_type not in (0, zipfile.ZIP_DEFLATED) for e in entries):
            raise refusal
        self._entries = {_key(entry.filename): entry for entry in entries}
        if not (books := self.linked("", "officeDocument")):
            raise refusal
        self.book = next(iter(books.values()))

    def xml(self, part: str) -> XmlFile:
        return XmlFile(f"{shown(self.path)}, {part}", self._content(self._entries[_key(part)]))

    def _content(self, entry: zipfile.ZipInfo) -> bytes:
        with self._archive.open(entry) as file:
            return file.read(entry.file_size + 1)  # with no size, one that lies about its own is unpacked whole

    def linked(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind, such as `table`, that a part refers to, by their ids."""
        folder, name = posixpath.split(part)
        if _key(links := posixpath.join(folder, "_rels", f"{name}.rels")) not in self._entries:
            return {}
        return {
            link["Id"]: posixpath.normpath(posixpath.join(folder, link["Target"].replace("\\", "/"))).lstrip("/")
            for link in (node.attributes for node in self.xml(links).elements("Relationship"))
            if link["Type"].endswith(f"/{kind}")
        }

    def within(self, part: str, kind: str, *names: str) -> list[Node]:
        """The elements with these names in the parts of one kind. A link to a part that is gone is passed over."""
        parts = dict.fromkeys(each for each in self.linked(part, kind).values() if _key(each) in self._entries)
        return [node for each in parts for node in self.xml(each).elements(*names)]

    def tabs(self) -> list[Tab]:
        parts, tabs = self.linked(self.book, "worksheet"), {}
        for node in self.xml(self.book).elements("sheet"):
            link = next((value for name, value in node.attributes.items() if name.endswith(":id")), "")
            if link in parts:  # a chart may have a tab too
                is_hidden = node.attributes.get("state", "visible") != "visible"
                tabs[_key(parts[link])] = Tab(node.attributes["name"], parts[link], is_hidden)
        return list(tabs.values())

    def has_setting(self, element: str, attribute: str) -> bool:
        return any(is_true(node.attributes.get(attribute)) for node in self.xml(self.book).elements(element))

    def shared_strings(self) -> list[str]:
        parts = list(self.linked(self.book, "sharedStrings").values())[:1]
        present = (part for part in parts if _key(part) in self._entries)
        return [string_of(node) for part in present for node in self.xml(part).elements("si")]

    def date_styles(self) -> set[int]:
        """The styles that show a number as a date or a time."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format

        codes, styles = dict(BUILTIN_FORMATS), []
        for node in self.within(self.book, "styles", "numFmt", "xf"):
            if node.parent and node.parent.name == "numFmts":
                codes[int(node.attributes["numFmtId"])] = node.attributes["formatCode"]
            elif node.parent and node.parent.name == "cellXfs":
                styles.append(int(node.attributes.get("numFmtId", 0)))
        dates = {number for number in set(styles) if is_date_format(codes.get(number))}
        return {style for style, number in enumerate(styles) if number in dates}

    def with_parts(self, changed: Mapping[str, bytes]) -> bytes:
        contents = {_key(part): content for part, content in changed.items()}
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as new:
            for entry in self._archive.infolist():
                new.writestr(copy(entry), contents.get(_key(entry.filename)) or self._content(entry))
        return archive.getvalue()


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lstrip("/").lower()


def is_true(value: str | None) -> bool:
    return value in ("1", "true")


def string_of(node: Node) -> str:
    """The text of all its runs, without the phonetic guides of Japanese."""
    texts = (text for run in (node, *node.children("r")) for text in run.children("t"))
    return "".join(unescaped(text.text) for text in texts)


def unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    halves = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def escaped(text: str) -> str:
    return re.sub("_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text)
