"""Errors that need no editing: one entry's source with a similar entry's translation, both as people wrote them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import regex

from joint_qe.text.copies import is_copy
from joint_qe.text.words import is_unspaced
from joint_qe.training.datasets.scale import FLAWLESS
from joint_qe.training.datasets.synthetic import english
from joint_qe.training.datasets.synthetic.contrasts import Change, Group, Marked, between, contrast
from joint_qe.training.datasets.synthetic.entries import INTERFACE, NAMES, Entry
from joint_qe.training.datasets.synthetic.material import Drawer
from joint_qe.training.datasets.synthetic.word_lists import shares_stem

NEAR_STRING = "near-string"
_KIND_OF_NAMES = {"emoji": "noun", "relative-time": "day", "language": "language-name"}
_CHAT = "support"
"""Its turns differ mostly in greetings and names, and are translated freely."""
_LARGEST_FAMILY = 40
_MOST_WORDS_APART = 3
_MOST_ALIKE_SHARE = 0.03
_ENDING = regex.compile(r"[^\p{L}\p{N}\p{M}]*$")
_LATIN = regex.compile(r"\p{Latin}")


class Neighbours:
    def __init__(self, drawer: Drawer) -> None:
        self._drawer, self._rng = drawer, drawer.rng
        self._collections: dict[str, list[Entry]] = defaultdict(list)
        self._of_kind: dict[str, list[Entry]] = defaultdict(list)
        for entry in drawer.entries:
            if entry.domain in (NAMES, INTERFACE):
                self._collections[entry.doc].append(entry)
                self._of_kind[_kind_of_names(entry) if entry.domain == NAMES else "other-string"].append(entry)
            elif entry.other_gender:
                self._of_kind["gender"].append(entry)
        # A word is drawn before its strings, or a few large families of strings would be all that is drawn.
        near: dict[str, dict[str, list[tuple[Entry, Entry]]]] = defaultdict(lambda: defaultdict(list))
        for first, second, word, other in _one_word_apart(drawer.entries):
            if kind := self._kind_of_difference(first, word, other):
                near[kind][word].append((first, second))
                near[kind][other].append((second, first))
        self._near = {kind: list(by_words.values()) for kind, by_words in near.items()}
        days = drawer.material.names["day"].values()
        self._other_scripts = {lang for day in days for lang, text in day.items() if not _LATIN.search(text)}

    def near(self, kind: str) -> Group | None:
        """Two entries whose English differs in one word."""
        if kind not in self._near:
            return None
        first, second = self._rng.choice(self._rng.choice(self._near[kind]))
        return self._crossed(first, second, "critical", _MOST_WORDS_APART)

    def same_document(self, kind: str) -> Group | None:
        """Two names of one sort, or two strings of one screen, of about the same length."""
        if not self._of_kind[kind]:
            return None
        first = self._rng.choice(self._of_kind[kind])
        second = self._rng.choice(self._collections[first.doc])
        if abs(len(first.words) - len(second.words)) > 1:
            return None
        if not (self._says_more(first, second) and self._says_more(second, first)):
            return None
        return self._crossed(first, second, "critical")

    def gender(self) -> Group | None:
        entry = self._rng.choice(self._of_kind["gender"]) if self._of_kind["gender"] else None
        if not (entry and entry.other_gender and (group := self._crossed(entry, entry.other_gender, "major"))):
            return None
        # It is one error, however many words agree with it.
        return group._replace(wrong=[wrong._replace(quality=None) for wrong in group.wrong])

    def _kind_of_difference(self, entry: Entry, word: str, other: str) -> str | None:
        if other in self._drawer.lists.opposites.get(word, ()):
            return "opposite"
        for kind, table in english.SAME_SORT.items():
            if other in table.get(word, ()):
                return kind
        if {word, other} & english.MINOR_WORDS or self._drawer.lists.may_mean_the_same("en", word, other):
            return None
        if entry.domain == NAMES:
            return _kind_of_names(entry)
        is_telling = str.isalpha if entry.domain == INTERFACE else english.is_content
        return NEAR_STRING if is_telling(word) and is_telling(other) and entry.domain != _CHAT else None

    def _says_more(self, entry: Entry, other: Entry) -> bool:
        """Whether it has a word that matters, and for which the other has no synonym."""
        words = [word for word in entry.words if word.casefold() not in english.MINOR_WORDS]
        if entry.domain == NAMES:
            return not set(words) <= set(other.words)
        is_same = self._drawer.lists.may_mean_the_same
        return any(not any(is_same("en", word, theirs) for theirs in other.words) for word in words)

    def _crossed(self, first: Entry, second: Entry, severity: str, most_words: int | None = None) -> Group | None:
        shared = [lang for lang in first.texts if lang in second.texts]
        # What translators into any language wrote alike, the English does not tell apart.
        alike = sum(first.texts[lang].casefold() == second.texts[lang].casefold() for lang in shared)
        if alike > _MOST_ALIKE_SHARE * len(shared) or not (langs := self._drawer.direction(shared)):
            return None
        changes = []
        for lang in langs:
            old, new = first.texts[lang], second.texts[lang]
            if not _look_alike(old, new) or self._is_untranslated(first, lang) or self._is_untranslated(second, lang):
                return None
            change = between(old, new)
            if first.domain == NAMES and not most_words:
                change = Change(Marked(old, [(0, len(old))]), Marked(new, [(0, len(new))]))
            if most_words and not _differs_in_few_words(change, most_words):
                return None
            changes.append(change)
        return contrast(langs, changes[0], changes[1], severity, self._rng, FLAWLESS)

    def _is_untranslated(self, entry: Entry, lang: str) -> bool:
        """CLDR falls back on English, which is no translation into a language with another script."""
        return lang in self._other_scripts and is_copy(entry.english, entry.texts[lang])


def _kind_of_names(entry: Entry) -> str:
    sort = entry.doc.rpartition("/")[2]
    return _KIND_OF_NAMES.get(sort, sort)


def _one_word_apart(entries: Sequence[Entry]) -> Iterator[tuple[Entry, Entry, str, str]]:
    """Two entries of one app, one sort of names or one domain, and the word of each that the other lacks."""
    families: dict[tuple[str, ...], list[tuple[Entry, str]]] = defaultdict(list)
    for entry in entries:
        words = [word.casefold() for word in entry.words]
        where = entry.collection if entry.domain in (NAMES, INTERFACE) else entry.domain
        for place, word in enumerate(words if len(words) > 1 and not entry.other_gender else ()):
            families[where, *words[:place], "", *words[place + 1 :]].append((entry, word))
    for family in families.values():
        for (first, word), (second, other) in combinations(family[:_LARGEST_FAMILY], 2):
            if word != other and len(first.texts.keys() & second.texts.keys()) > 1:
                yield first, second, word, other


def _look_alike(old: str, new: str) -> bool:
    """Another first capital or last punctuation mark would give the wrong one away."""
    return old[0].islower() == new[0].islower() and _ENDING.findall(old)[0] == _ENDING.findall(new)[0]


def _differs_in_few_words(change: Change, most: int) -> bool:
    """And not merely in their endings."""
    old, new = (
        [word for start, end in side.spans or () for word in side.text[start:end].split()] for side in change if side
    )
    if not (old and new) or max(len(old), len(new)) > most:
        return False
    return is_unspaced(old[0]) or not all(any(shares_stem(word, other) for other in new) for word in old)
