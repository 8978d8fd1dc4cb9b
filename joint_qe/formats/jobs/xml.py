"""XML whose elements know their bytes, so that a copy can differ from the input by our additions alone."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat
from xml.sax.saxutils import escape

from joint_qe.errors import JointQeError
from joint_qe.formats.files import DEFAULT_ENCODING, read_bytes, shown

DEEPEST, DEEPEST_IN_A_UNIT = 5000, 100
Edit = tuple[int, int, bytes]
"""A stretch of the input, and what replaces it."""

_CHUNK = 1 << 16
_TAG = re.compile(rb"""<(?:[^>"']|"[^"]*"|'[^']*')*>""")
_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}  # which XML requires to have a BOM


@dataclass(eq=False, slots=True)
class Node:
    """
    Attributes:
        prefix: Such as `xlf:`, or empty.
        start, closing: Where the start tag and the end tag begin, in bytes.
    """

    prefix: str
    name: str
    attributes: dict[str, str]
    parent: "Node | None"
    line: int
    start: int
    closing: int = 0
    content: "list[Node | str]" = field(default_factory=list)

    def children(self, *names: str) -> "list[Node]":
        """Those of another prefix belong to an extension."""
        nodes = (item for item in self.content if isinstance(item, Node))
        return [node for node in nodes if node.name in names and node.prefix == self.prefix]

    def child(self, name: str) -> "Node | None":
        return next(iter(self.children(name)), None)

    def descendants(self, *names: str) -> "Iterator[Node]":
        for node in (item for item in self.content if isinstance(item, Node)):
            yield from [node] if node.name in names else node.descendants(*names)

    def inherited(self, attribute: str) -> str | None:
        node: Node | None = self
        while node and attribute not in node.attributes:
            node = node.parent
        return node.attributes[attribute] if node else None

    @property
    def text(self) -> str:
        return "".join(item if isinstance(item, str) else item.text for item in self.content)


class XmlFile:
    """Entities are neither loaded nor expanded. With a `codec`, the file is held as UTF-8, and written as it was."""

    def __init__(self, name: str, content: bytes, codec: str | None = None) -> None:
        self.name, self.root = name, ""
        self._codec = codec or _UTF_16.get(content[:2])
        try:
            self._content = content.decode(self._codec).encode() if self._codec else content
        except (UnicodeError, LookupError) as error:
            raise JointQeError(f"{name}: it is not {self._codec} text ({error}); check --encoding") from None
        if b"\0" in self._content[:4]:
            raise JointQeError(f"{name}, line 1: this is not UTF-8 text; give --encoding, such as utf-16-le")

    @classmethod
    def read(cls, path: str | Path, encoding: str = DEFAULT_ENCODING) -> "XmlFile":
        return cls(shown(path), read_bytes(path), None if encoding == DEFAULT_ENCODING else encoding)

    def elements(self, *names: str) -> Iterator[Node]:
        """The outermost elements with these names, each whole. Their ancestors have only their attributes."""
        parser = expat.ParserCreate("utf-8" if self._codec else None)
        opened: list[Node] = []
        wanted: list[Node] = []
        done: list[Node] = []

        def begin(tag: str, attributes: dict[str, str]) -> None:
            prefix, colon, name = tag.rpartition(":")
            parent = opened[-1] if opened else None
            node = Node(prefix + colon, name, attributes, parent, parser.CurrentLineNumber, parser.CurrentByteIndex)
            if wanted:
                opened[-1].content.append(node)
            elif name in names:
                wanted.append(node)
            self.root = self.root or name
            opened.append(node)
            if len(opened) > DEEPEST or (
                wanted and len(opened) > DEEPEST_IN_A_UNIT and opened[-DEEPEST_IN_A_UNIT].start > wanted[0].start
            ):
                limits = f"{DEEPEST:,}, and {DEEPEST_IN_A_UNIT} inside a unit"
                raise self.error(node.line, f"elements nest deeper than the limit of {limits}; export it again")

        def finish(_: str) -> None:
            node = opened.pop()
            node.closing = parser.CurrentByteIndex
            if wanted and wanted[0] is node:
                done.append(wanted.pop())

        def refuse_entity(name: str, *_: object) -> None:
            raise self.error(parser.CurrentLineNumber, f"the entity &{name}; is not read; write its text in its place")

        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = begin, finish
        parser.CharacterDataHandler = lambda text: opened[-1].content.append(text) if wanted else None
        parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
        for start in range(0, len(self._content) + _CHUNK, _CHUNK):
            try:
                parser.Parse(self._content[start : start + _CHUNK], start >= len(self._content))
            except JointQeError:
                raise
            except (expat.ExpatError, ValueError, LookupError) as error:
                fault = f"broken XML ({str(error).partition(': line')[0]}); export it again, or give its --encoding"
                raise self.error(parser.CurrentLineNumber, fault) from None
            yield from done
            done.clear()

    def error(self, line: int, message: str) -> JointQeError:
        return JointQeError(f"{self.name}, line {line}: {message}")

    def _start_tag(self, node: Node) -> bytes:
        return next(_TAG.finditer(self._content, node.start))[0]

    def end(self, node: Node) -> int:
        if (tag := self._start_tag(node)).endswith(b"/>"):
            return node.start + len(tag)
        return self._content.index(b">", node.closing) + 1

    def _indent(self, node: Node) -> bytes:
        """The line break and the indentation before a node that begins a line."""
        before = self._content[max(node.start - 200, 0) : node.start]
        found = re.search(rb"(?:\r\n|\n|\r)[ \t]*\Z", before[len(before.rstrip()) :])
        return found[0] if found else b""

    def before(self, node: Node, addition: bytes) -> Edit:
        place = node.start - len(indent := self._indent(node))
        return place, place, indent + addition

    def after(self, node: Node, addition: bytes) -> Edit:
        return self.end(node), self.end(node), self._indent(node) + addition

    def removal(self, node: Node) -> Edit:
        return node.start - len(self._indent(node)), self.end(node), b""

    def with_attributes(self, node: Node, values: dict[str, str | None]) -> Edit:
        """None removes an attribute. Values are ours, and need no escaping."""
        tag = self._start_tag(node)
        texts = {name.encode(): f' {name}="{value}"'.encode() if value else b"" for name, value in values.items()}
        changed = _ATTRIBUTE.sub(lambda match: texts.pop(match[1], match[0]), tag)
        cut = len(changed) - (2 if changed.endswith(b"/>") else 1)
        return node.start, node.start + len(tag), changed[:cut] + b"".join(texts.values()) + changed[cut:]

    def edited(self, edits: Iterable[Edit]) -> bytes:
        parts, done = [], 0
        for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
            parts += [self._content[done:start], replacement]
            done = max(done, end)
        whole = b"".join([*parts, self._content[done:]])
        return whole.decode().encode(self._codec) if self._codec else whole


def text_bytes(text: str) -> bytes:
    """It is ASCII, and so suits a file in any encoding."""
    return escape(_NOT_XML.sub(" ", text)).encode("ascii", "xmlcharrefreplace")


def element(beside: Node, name: str, attributes: str, content: bytes) -> bytes:
    """An element in the namespace of another."""
    tag = beside.prefix + name
    return f"<{tag} {attributes}".rstrip().encode() + b">" + content + f"</{tag}>".encode()
