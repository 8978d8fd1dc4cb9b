"""Telling a segment a line from a file with a structure, whose lines are not segments and need not match."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from joint_qe.errors import JointQeError
from joint_qe.formats.compression import unpacked_name
from joint_qe.formats.files import shown

_BILINGUAL = "give one file that holds both languages with -i"
_KEYED = "put the strings side by side in a CSV with the columns source and target, and give it with -i"
_DOCUMENT = "export it as XLIFF and give that with -i, or give its text alone, a segment a line"
_SUBTITLES = "give both sides as subtitles, with names that end in .srt or .vtt"

_SUFFIXES = {
    _BILINGUAL: "csv tsv jsonl ndjson xlsx xlsm xlf xliff sdlxliff mqxliff mxliff tmx po pot",
    _KEYED: "json json5 jsonc arb yaml yml toml ini properties strings stringsdict xcstrings plist resx resw resjson "
    "xml ftl js php ts mo xls ods tbx",
    _DOCUMENT: "html htm xhtml sgm sgml docx pptx odt rtf pdf idml",
    _SUBTITLES: "srt vtt ass ssa sbv ttml dfxp",
}
_FIX_BY_SUFFIX = {f".{suffix}": fix for fix, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_ALSO_LANGUAGES = (".ts", ".po", ".mo")
"""A corpus names its sides by language, as in `train.en` and `train.ts`, and some write `po` for Polish."""

_FIRST_LINES = (
    ("XML", re.compile(r"<\?xml\s|<!DOCTYPE\s|<(xliff|tmx|TS|resources|srcset|refset|tstset)[\s>]"), _DOCUMENT),
    ("JSON", re.compile(r'[{\[]$|\[\s*\{$|\[?\s*\{\s*"[^"]*"\s*:'), _KEYED),
    ("a subtitle file", re.compile(r"WEBVTT\b"), _SUBTITLES),
)
_EARLY_LINES = (
    ("a PO file", re.compile(r'msgstr(\[0\])?\s*"'), _BILINGUAL),
    ("an Apple strings file", re.compile(r'"[^"]*"\s*=\s*".*";$'), _KEYED),
    ("a subtitle file", re.compile(r"\d+:\d\d:\d\d[,.]\d+ --> \d"), _SUBTITLES),
)
_EARLY = 100
"""Lines. A PO file may begin with a long list of its translators."""


def check_names(paths: Sequence[str | Path]) -> None:
    """`paths` are the sides of one text. An ending that they all have is no language's code."""
    suffixes = [Path(unpacked_name(path)).suffix.lower() for path in paths]
    for path, suffix in zip(paths, suffixes, strict=True):
        may_be_language = suffix in _ALSO_LANGUAGES and (len(paths) == 1 or len(set(suffixes)) > 1)
        if suffix in _FIX_BY_SUFFIX and not may_be_language:
            raise JointQeError(
                f"{path}, line 1: the lines of a {suffix} file are not segments, so they cannot be paired; "
                f"{_FIX_BY_SUFFIX[suffix]}, or if it is plain text, end its name in .txt"
            )


def plain_lines(path: str | Path, lines: Iterator[str]) -> Iterator[str]:
    """The lines, unless they show a structure. None is held back, since the file may be a pipe."""
    has_begun = False
    for number, line in zip(range(1, _EARLY + 1), lines, strict=False):
        for kind, pattern, fix in _EARLY_LINES if has_begun else (*_FIRST_LINES, *_EARLY_LINES):
            if pattern.match(line.strip()):
                raise JointQeError(f"{shown(path)}, line {number}: this is {kind}, whose lines are not segments; {fix}")
        has_begun = has_begun or bool(line.strip())
        yield line
    yield from lines
