"""Backslash escapes, tabs and character references that are lost, broken or escaped twice."""

import re
from collections import Counter
from collections.abc import Iterator
from html import unescape
from html.entities import html5

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject

_ESCAPE = re.compile(r"""\\(?:u[0-9A-Fa-f]{4}|[A-Za-z\\'"])?""")
_FOR_ANY_TEXT = re.compile(r"""\\(?:u[0-9A-Fa-f]{4}|['"])""")
"""Where the text is escaped at all, a translation needs these for its own letters and quotes."""
_PATH = re.compile(r"\b[A-Z]:\\|[%~.]\\\w|\\\w++\\[A-Z]")
_PLAIN_CHARACTERS = frozenset({"&amp;", "&quot;", "&apos;", "&lt;", "&gt;", "&#39;", "&#34;", "&#x27;"})
_REFERENCE = re.compile(r"&(?:#\d++|#[xX][0-9a-fA-F]++|(?P<name>[A-Za-z]\w++));")
_BROKEN_REFERENCE = re.compile(
    r"&amp;(?:amp|lt|gt|quot|apos|nbsp|#\d++);"
    r"|& (?:amp|lt|gt|quot|apos|nbsp|# ?\d++) ?;"
    r"|&(?:amp|lt|gt|quot|apos|nbsp|#\d++)(?![\w;])"
)


def _check(subject: Subject) -> Iterator[Finding]:
    src, mt = subject.src, subject.mt
    if "\\" in src or "\\" in mt:
        yield from _backslashes(src, mt)
    if "\t" in src.strip() and "\t" not in mt and "  " not in mt and not subject.unit.constraints.is_spacing_layout:
        place = src.index("\t", len(src) - len(src.lstrip()))
        yield Finding("escape", "the source has a tab, and the translation has none", place, place + 1, "src", "\t")
    if "&" in mt:
        yield from _references(src, mt)


def _backslashes(src: str, mt: str) -> Iterator[Finding]:
    if _PATH.search(src) and src.count("\\") == mt.count("\\"):  # a path's folders may be translated
        return
    theirs, ours = list(_ESCAPE.finditer(src)), list(_ESCAPE.finditer(mt))
    if theirs:
        theirs, ours = ([match for match in side if not _FOR_ANY_TEXT.match(match[0])] for side in (theirs, ours))
    expected, found = (Counter(match[0] for match in side) for side in (theirs, ours))
    lost = (match for match in theirs if match[0] != "\\" and found[match[0]] < expected[match[0]])
    if match := next(lost, None):
        counts = f"stands {expected[match[0]]} times in the source, and {found[match[0]]} in the translation"
        fault = counts if found[match[0]] else "is missing from the translation"
        yield Finding.at("escape", "src", src, match.span(), fault)
    elif match := next((match for match in ours if match[0] not in expected and match[0][:2] not in src), None):
        yield Finding.at("escape", "mt", mt, match.span(), "is an escape that the source has not")


def _references(src: str, mt: str) -> Iterator[Finding]:
    if (broken := _BROKEN_REFERENCE.search(mt)) and not _BROKEN_REFERENCE.search(src):
        yield Finding.at("escape", "mt", mt, broken.span(), "is a broken character reference; write one as &amp; is")
        return
    known = {match[0] for match in _REFERENCE.finditer(src)}
    is_html = bool(known) or ("<" in src and ">" in src)
    for match in _REFERENCE.finditer(mt):
        if known and match[0] not in known and match["name"] and f"{match['name']};" not in html5:
            yield Finding.at("escape", "mt", mt, match.span(), "is neither in the source nor one of HTML's")
        elif not is_html and match[0] in _PLAIN_CHARACTERS:
            yield Finding.at("escape", "mt", mt, match.span(), f"may be shown as it is; write {unescape(match[0])}")


RULE = Rule("escape", "An escape, such as \\n or &amp;, is lost, added or broken.", "warning", _check)
