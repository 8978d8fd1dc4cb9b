"""Very long tags and comments, which expat before 2.6 scans again with each megabyte that Python feeds it."""

import re
from xml.etree import ElementTree

TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
ATTRIBUTE = re.compile(rb"""(?<!\s)\s++([^\s=]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")

_LONG = 1 << 16
_DECLARATION = re.compile(rb"<\?xml\s[^>]{0,200}>|")
_NAME = re.compile(rb"<[^\s/>]++")
_CANDIDATE = re.compile(
    rb"""<!\[CDATA\[ .*? (?:\]\]>|\Z)
    | <!-- .*? (?:(?P<comment>-->)|\Z)
    | <\? .*? (?:(?P<instruction>\?>)|\Z)
    | (?P<tag><) (?![/!]) (?=[^<]{%d})"""
    % _LONG,
    re.VERBOSE | re.DOTALL,
)


def abridged(content: bytes, is_utf_8: bool) -> tuple[bytes, dict[int, dict[str, str]]]:
    """The file with short comments in their place, so that offsets hold, and each such tag's attributes by offset."""
    declaration = b"" if is_utf_8 else next(_DECLARATION.finditer(content))[0]
    parts, attributes, done = [], {}, 0
    for match in _CANDIDATE.finditer(content):
        found = TAG.match(content, match.start()) if match.lastgroup == "tag" else match
        if not (match.lastgroup and found) or found.end() - found.start() < _LONG:
            continue
        kept = b""
        if match.lastgroup == "tag":
            try:
                kept, attributes[found.start()] = _name_and_attributes(found[0], declaration)
            except (ElementTree.ParseError, ValueError, LookupError):
                break  # expat names the fault and its line
        parts += [content[done : found.start()], kept, _comments(len(found[0]) - len(kept), found[0].count(b"\n"))]
        done = found.end()
    return b"".join([*parts, content[done:]]), attributes


def _name_and_attributes(tag: bytes, declaration: bytes) -> tuple[bytes, dict[str, str]]:
    """ElementTree takes a tag in one piece. It would want each prefix declared, so attributes get other names."""
    names: list[str] = []

    def renamed(attribute: re.Match[bytes]) -> bytes:
        names.append(attribute[1].decode())
        return b" a%d=%s" % (len(names), attribute[2])

    name = _NAME.match(tag)
    ending = b"/>" if tag.endswith(b"/>") else b">"
    if not name or len(tag) - name.end() < 100:
        raise ValueError("there is nothing to leave out")
    rest = ATTRIBUTE.sub(renamed, tag[name.end() : -len(ending)])
    values = ElementTree.fromstring(b"%s<a%s/>" % (declaration, rest)).attrib.values()
    if len(set(names)) < len(names):
        raise ValueError("an attribute is given twice")
    return name[0] + ending, dict(zip(names, values, strict=True))


def _comments(size: int, line_breaks: int) -> bytes:
    count = size // _LONG + 1
    room = size - count * len(b"<!---->")
    blank = (b"\n" * min(line_breaks, room)).ljust(room)
    return b"".join(b"<!--%s-->" % blank[start : start + _LONG] for start in range(0, count * _LONG, _LONG))
