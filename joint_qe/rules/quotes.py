"""A quotation mark without its partner. Each language has its own marks, so only their number is judged."""

import re
from collections.abc import Iterator

import regex

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject

_ANY_MARK = re.compile("[\"“”„‟«»「」『』＂〝〞'‘’‚‹›]")
_DOUBLE = regex.compile(r"""[“”„‟«»「」『』＂〝〞]|(?<!\p{Hebrew})"|"(?!\p{Hebrew}{1,2}\b)""")
"""Hebrew writes its abbreviations with a quotation mark before the last letter."""
_TYPED_TWICE = re.compile("''|``|,,|‘‘|’’|<<|>>")
_SINGLE = re.compile("['‘’‚‹›`]")
_SINGLY_QUOTED = re.compile(r"(?<!\w)['‘`][^\s'‘’`][^'‘’`]*+['’](?!\w)")
_APOSTROPHE = regex.compile(r"(?<=\p{L})['’‘](?=\p{L})|(?<!\S)['’][nst](?=[ -])")
"""Inside a word, or in the `'n` and `'s` of Afrikaans and Dutch."""


def _check(subject: Subject) -> Iterator[Finding]:
    """A source that is itself unbalanced is a part of a quotation, or speaks of inches."""
    src, mt = subject.src, subject.mt
    if not _ANY_MARK.search(mt) or len(_DOUBLE.findall(src)) % 2 or not any(map(str.isalpha, mt)):
        return
    marks = list(_DOUBLE.finditer(mt))
    if len(marks) % 2 and not _TYPED_TWICE.search(mt):
        yield Finding.at("quote", "mt", mt, marks[-1].span(), "has no partner; quotation marks come in pairs")
    elif _SINGLY_QUOTED.search(src) and not _is_odd(src) and _is_odd(mt):
        place = next(_SINGLE.finditer(_APOSTROPHE.sub(lambda match: " " * len(match[0]), mt)))
        yield Finding.at("quote", "mt", mt, place.span(), "has no partner; quotation marks come in pairs")


def _is_odd(text: str) -> bool:
    """A closing mark looks like an apostrophe where an ending follows it, so the count must be odd either way."""
    count = len(_SINGLE.findall(text))
    return count % 2 == 1 and (count - len(_APOSTROPHE.findall(text))) % 2 == 1


RULE = Rule("quote", "A quotation is opened and not closed, or closed and not opened.", "warning", _check)
