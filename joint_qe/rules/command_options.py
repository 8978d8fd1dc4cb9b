"""An option of a command, such as `--force`, that is translated or lost."""

import re
from collections.abc import Iterator

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject

_OPTION = re.compile(
    r"(?<![A-Za-z0-9-])--[A-Za-z][A-Za-z0-9]++(?:[-_][A-Za-z0-9]++)*+(?!--)|(?<![^\s\[|,/])-[A-Za-z](?![\w-])"
)
_AS_WRITTEN = re.compile(r"(?<![A-Za-z0-9-])--?[A-Za-z][A-Za-z0-9]*+(?:[-_][A-Za-z0-9]++)*+")
_HEADING = re.compile(r"\s*+--[A-Z][^\n]*--\s*+")
"""Such as `--Volume Header--`."""
_MOST_PARTS = 10


def _check(subject: Subject) -> Iterator[Finding]:
    src, mt = subject.src, subject.mt
    if (
        "-" not in src
        or _HEADING.fullmatch(src)
        or not (options := {match[0]: match for match in _OPTION.finditer(src)})
    ):
        return
    written = list(_AS_WRITTEN.finditer(mt))
    kept = {start for match in written for start in _starts(match[0])}
    known = {match[0] for match in _AS_WRITTEN.finditer(src)}
    new = (match for match in written if match[0].startswith("--") and known.isdisjoint(_starts(match[0])))
    for option, match in options.items():
        if option in kept:
            continue
        if option.startswith("--") and (own := next(new, None)):
            yield Finding.at("option", "mt", mt, own.span(), f"should stay {option[:60]}, which is what a user types")
        else:
            yield Finding.at("option", "src", src, match.span(), "is missing from the translation")


def _starts(written: str) -> Iterator[str]:
    """German and Finnish join a word to an option, as in `--force-Option`."""
    yield written
    parts = written.split("-", _MOST_PARTS)
    yield from ("-".join(parts[:count]) for count in range(2, len(parts)))


RULE = Rule("option", "A command-line option, such as --force, is translated or lost.", "warning", _check)
