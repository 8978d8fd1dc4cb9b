"""The entries and word lists that minimal pairs are made from, and the random draws from them."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from joint_qe.training.datasets.synthetic.corpus import PIVOT
from joint_qe.training.datasets.synthetic.entries import INTERFACE, NAMES, Entry, read_entries
from joint_qe.training.datasets.synthetic.lexicon import Lexicon
from joint_qe.training.datasets.synthetic.pairs import Pair, Text
from joint_qe.training.datasets.synthetic.word_lists import WordLists

_FROM_ENGLISH, _BETWEEN_OTHERS = 0.55, 0.12
_DOMAIN_WEIGHTS = {INTERFACE: 3.0, "conversation": 4.0, "support": 0.4}
_MOST_TRANSLATED = frozenset({"ar", "cs", "de", "es", "fr", "hi", "it", "ja", "ko", "nl", "pl", "pt", "ru", "tr", "zh"})
_THEIR_WEIGHT = 3
_FEWEST_TOGETHER = 3
"""A sentence in its two genders would otherwise link each of its rare words to any other."""

Langs = tuple[str, str]


class Material:
    """What all the splits share."""

    def __init__(self, root: Path) -> None:
        self.entries = read_entries(root)
        self.lists = WordLists(root / "lexicon")
        self.languages = sorted({lang for entry in self.entries for lang in entry.texts} - {PIVOT})
        self._numbers: dict[str, dict[Entry, int]] = defaultdict(dict)
        self.names: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
        """CLDR's names by sort, such as `city`, then by English name, then by language."""
        for entry in self.entries:
            if entry.domain == NAMES:
                self.names[entry.doc.rpartition("/")[2]][entry.english] = entry.texts
                continue
            for lang in entry.texts:
                self._numbers[lang][entry] = len(self._numbers[lang])
        self._lexicons: dict[str, Lexicon] = {}

    @cached_property
    def word_counts(self) -> Counter[str]:
        return Counter(word for entry in self._numbers[PIVOT] for word in entry.words)

    def lexicon(self, lang: str) -> Lexicon:
        if lang not in self._lexicons:
            english, texts = ([entry.texts[side] for entry in self._numbers[lang]] for side in (PIVOT, lang))
            self._lexicons[lang] = Lexicon(english, texts, _FEWEST_TOGETHER)
        return self._lexicons[lang]

    def text(self, entry: Entry, lang: str, is_sure: bool = False) -> Text:
        """With its word links, or with only those that are not in doubt."""
        lexicon, number = self.lexicon(lang), self._numbers[lang][entry]
        return Text(entry.texts[lang], lexicon.sure_links(number) if is_sure else lexicon.links(number), lexicon, ())


class Drawer:
    """Draws from one split's entries. A share of the draws is in the `favoured` languages."""

    def __init__(
        self,
        material: Material,
        split: str,
        languages: Collection[str],
        rng: random.Random,
        favoured: Collection[str] = (),
        favoured_share: float = 0.0,
    ) -> None:
        self.material, self.lists, self.languages, self.rng = material, material.lists, frozenset(languages), rng
        self.entries = [entry for entry in material.entries if entry.split == split]
        self._favoured, self._favoured_share = frozenset(favoured), favoured_share
        self._wanted = self.languages
        self._pools: dict[str, dict[str, list[Entry]]] = {}

    def begin_group(self) -> None:
        """This choice holds through failed tries, or the languages with more text would win it."""
        is_favoured = self.rng.random() < self._favoured_share
        self._wanted = self._favoured if is_favoured else self.languages - self._favoured or self.languages

    def sentence(self, pool: str = "any", is_fit: Callable[[Entry], object] = bool) -> tuple[Entry, Langs] | None:
        """A sentence or an interface string. Those that fit are found once, and kept under the pool's name."""
        if pool not in self._pools:
            self._pools[pool] = defaultdict(list)
            for entry in self.entries:
                if entry.domain != NAMES and is_fit(entry):
                    self._pools[pool][entry.domain].append(entry)
        if not (domains := self._pools[pool]):
            return None
        # A domain with a handful of fitting entries should not be drawn as often as one with thousands.
        weights = [_DOMAIN_WEIGHTS.get(domain, 1.0) * len(own) ** 0.3 for domain, own in domains.items()]
        entry = self.rng.choice(self.rng.choices(list(domains.values()), weights)[0])
        return (entry, langs) if (langs := self.direction(entry.texts)) else None

    def direction(self, available: Iterable[str]) -> Langs | None:
        """Out of English, into it, or between two other languages."""
        others = [lang for lang in available if lang in self._wanted]
        if not others:
            return None
        first, second = self.rng.choices(others, [_THEIR_WEIGHT if o in _MOST_TRANSLATED else 1 for o in others], k=2)
        if (draw := self.rng.random()) < _FROM_ENGLISH:
            return PIVOT, first
        return (first, second) if draw > 1 - _BETWEEN_OTHERS and first != second else (first, PIVOT)

    def pair(self, entry: Entry, langs: Sequence[str], is_sure: bool = False) -> Pair:
        src, mt = (self.material.text(entry, lang, is_sure) for lang in langs)
        return Pair(src, mt, entry.words, self.rng)
