"""English texts, each with people's translations into any number of languages."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import regex

from joint_qe.errors import JointQeError
from joint_qe.text.markup import Plain
from joint_qe.training.datasets.published_rows import find_file, read_rows
from joint_qe.training.datasets.splitting import split_of
from joint_qe.training.datasets.synthetic.corpus import PIVOT
from joint_qe.training.datasets.synthetic.lexicon import words_of

NAMES, INTERFACE = "lexicon", "software"
"""The domains of CLDR's names and of interface strings."""
_KEYS = dict.fromkeys(("lang", "src", "mt", "doc", "domain"), str)
_VALID_SHARE, _TEST_SHARE = 0.08, 0.12
_LONGEST_ENGLISH, _LONGEST_TRANSLATION = 130, 220
_NO_LETTERS = regex.compile(r"[^\p{L}\p{N}]+")
_LETTER = regex.compile(r"\p{L}")


@dataclass(eq=False)
class Entry:
    """
    Attributes:
        texts: By language, English among them.
        other_gender: The entry that says the same of a person of the other gender.
    """

    english: str
    doc: str
    domain: str
    texts: dict[str, str]
    other_gender: "Entry | None" = field(default=None, repr=False)

    @cached_property
    def words(self) -> list[str]:
        return [self.english[start:end] for start, end in words_of(self.english)]

    @cached_property
    def split(self) -> str:
        """Both genders of a sentence fall in one split."""
        key = min(source_key(entry.english) for entry in (self, self.other_gender or self))
        return split_of(key, _VALID_SHARE, _TEST_SHARE)

    @property
    def collection(self) -> str:
        """An interface string's app, or else its document."""
        return self.doc.partition("/")[0] if self.domain == INTERFACE else self.doc


def source_key(english: str) -> str:
    """Sources that differ only in case or punctuation count as one."""
    return _NO_LETTERS.sub("", english.casefold())


def read_entries(root: Path) -> list[Entry]:
    """Every file of `parallel/`, and CLDR's names. Placeholders become what the model reads in their place."""
    if not (paths := sorted((root / "parallel").glob("*.jsonl*"))):
        raise JointQeError(f"{root} has no parallel/*.jsonl; give the folder that holds parallel/ and lexicon/")
    return [entry for path in [*paths, find_file(root / "lexicon", "cldr")] for entry in _read_file(path)]


def _read_file(path: Path) -> Iterable[Entry]:
    entries: dict[tuple[str, str], Entry] = {}
    gendered: dict[str, list[Entry]] = defaultdict(list)
    for row in read_rows(path, _KEYS):
        english, text = Plain.of(row["src"]).text.strip(), Plain.of(row["mt"]).text.strip()
        if len(english) > _LONGEST_ENGLISH or len(text) > _LONGEST_TRANSLATION:
            continue
        if not (_LETTER.search(english) and _LETTER.search(text)):
            continue
        # One name may be both a city's and a country's.
        key = english, row["doc"] if row["domain"] == NAMES else ""
        if key not in entries:
            entries[key] = Entry(english, row["doc"], row["domain"], {PIVOT: english})
        entries[key].texts.setdefault(row["lang"].removeprefix(f"{PIVOT}-"), text)
        if row.get("wrong_gender", row["mt"]) != row["mt"]:
            gendered[min(row["mt"], row["wrong_gender"])].append(entries[key])
    for first, second in (both for both in gendered.values() if len(both) == 2):
        if first is not second and not (first.other_gender or second.other_gender):
            first.other_gender, second.other_gender = second, first
    return entries.values()
