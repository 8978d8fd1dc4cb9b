"""Glossaries: a table with a column for each language, or TBX."""

import csv
from collections import defaultdict
from dataclasses import dataclass

from joint_qe.errors import JointQeError
from joint_qe.formats.files import read_lines
from joint_qe.formats.format import columns, spelling
from joint_qe.formats.jobs.xml import Node, XmlFile
from joint_qe.language_pairs import closest_language, language_of_header, split_pair

_SOURCE, _TARGET = "source", "target"
_BANNED = ("deprecated", "superseded", "notrecommended", "obsolete", "forbidden")


@dataclass(frozen=True)
class Terms:
    """Each entry has its terms by language, or by `source` and `target` if the file names no language."""

    path: str
    entries: list[dict[str, list[str]]]

    def between(self, lang: str | None) -> dict[str, list[str]]:
        languages = list(dict.fromkeys(language for entry in self.entries for language in entry))
        if _SOURCE in languages:
            source, target = _SOURCE, _TARGET
        elif lang is None and len(languages) == 2:
            source, target = languages
        elif lang and all(found := [closest_language(side, languages) for side in split_pair(lang)]):
            source, target = map(str, found)
        else:
            raise JointQeError(
                f"{self.path} has terms in {', '.join(languages)}, and the job is in {lang or 'unnamed languages'}; "
                "give the job's own glossary, and --lang if the job names no languages"
            )
        terms: dict[str, list[str]] = defaultdict(list)
        for entry in self.entries:
            for term in entry.get(source, ()) if entry.get(target) else ():
                terms[term] += entry[target]
        return terms


def read_glossary(path: str) -> Terms:
    is_tbx = path.lower().removesuffix(".gz").endswith((".tbx", ".xml"))
    entries = _tbx_entries(path) if is_tbx else _table_entries(path)
    if not any(sum(map(bool, entry.values())) > 1 for entry in entries):
        raise JointQeError(f"{path} has no terms; give a CSV file with a term and its translation in each row, or TBX")
    return Terms(path, entries)


def _table_entries(path: str) -> list[dict[str, list[str]]]:
    """Without a header that names languages or sides, the first two columns are the term and its translation."""
    lines = [f"{line}\n" for line in read_lines(path, at_lone_cr=True)]
    try:
        tables = [[[c.strip() for c in row] for row in csv.reader(lines, delimiter=mark)] for mark in "\t;,"]
    except csv.Error as error:
        raise JointQeError(f"{path}: broken CSV ({error}); put each cell in quotes") from None
    rows = max(([row for row in table if sum(map(bool, row)) > 1] for table in tables), key=len)
    sides = dict.fromkeys((*columns()["src"], "term", "source_term"), _SOURCE)
    sides |= dict.fromkeys((*columns()["mt"], "target_term"), _TARGET)
    header = rows[0] if rows else []
    names = [sides.get(spelling(cell)) for cell in header]
    if not {_SOURCE, _TARGET} <= set(names):
        names = [language_of_header(cell) for cell in header]
    has_header = len(set(names) - {None}) > 1
    names = names if has_header else [_SOURCE, _TARGET]
    return [
        {name: [cell] for name, cell in zip(names, row, strict=False) if name and cell} for row in rows[has_header:]
    ]


def _tbx_entries(path: str) -> list[dict[str, list[str]]]:
    return [
        {
            language.attributes.get("xml:lang", ""): [
                term.text.strip() for term in language.descendants("term") if term.text.strip() and _is_allowed(term)
            ]
            for language in entry.descendants("langSet", "langSec")
        }
        for entry in XmlFile.read(path).elements("termEntry", "conceptEntry")
    ]


def _is_allowed(term: Node) -> bool:
    notes = term.parent.descendants("termNote") if term.parent else ()
    return not any(note.text.strip().lower().startswith(_BANNED) for note in notes)
