"""Whether one word is a form of another. Words come folded."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from threading import Lock

import regex
from Stemmer import Stemmer

from joint_qe.text.base_language import base_language
from joint_qe.text.terms.grammars import GRAMMARS, UNKNOWN, Grammar

_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u093c]")
_SAME_LETTERS = str.maketrans("ךםןףץ\u0901", "כמנפצ\u0902")
_SHORTEST_ROOT, _SHORTEST_INSIDE = 3, 4
_LONGEST_WORD, _REMEMBERED = 60, 100_000


class Inflection:
    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self._stemmer, self._stemming = Stemmer(grammar.stemmer, 0) if grammar.stemmer else None, Lock()
        self._prefixes = re.compile(grammar.prefixes)
        self.stem = lru_cache(_REMEMBERED)(self._stem)
        self.roots = lru_cache(_REMEMBERED)(self._roots)

    def _stem(self, word: str) -> str:
        if self._stemmer is None or len(word) > _LONGEST_WORD:
            return word
        with self._stemming:  # a stemmer has state, and the server has threads
            return str(self._stemmer.stemWord(word))

    def levelled(self, word: str) -> str:
        """Without the accents that inflection may move. Roots are compared with words in this form."""
        if word.isascii() or not self.grammar.moves_accents or len(word) > _LONGEST_WORD:
            return word
        return _ACCENTS.sub("", unicodedata.normalize("NFD", word)).translate(_SAME_LETTERS) or word

    def changed(self, word: str) -> Iterator[str]:
        """What the grammar's changes make of a levelled word."""
        for pattern, replacements in self._changes if len(word) <= _LONGEST_WORD else ():
            if found := pattern.search(word):
                yield from (word[: found.start()] + found.expand(each) + word[found.end() :] for each in replacements)

    def _roots(self, word: str) -> tuple[str, ...]:
        """What the word's forms begin with. The first is the word itself, and a number or a code has no other."""
        whole = self.levelled(word)
        if any(map(str.isdigit, word)):
            return (whole,)
        roots = list(self.changed(whole))
        if split := self.split_verb(word):
            roots += [split[0] + infix + root for infix in ("ge", "zu") for root in self.roots(split[1])]
        shortest = max(_SHORTEST_ROOT - (len(whole) <= _SHORTEST_INSIDE), (len(whole) + 1) // 2)
        return tuple(dict.fromkeys([whole, *(root for root in roots if len(root) >= shortest)]))

    def split_verb(self, word: str) -> tuple[str, str] | None:
        """`hinzu` and `fügen`."""
        particles = (each for each in self.grammar.particles if word.startswith(each) and len(word) > len(each) + 3)
        particle = max(particles, key=len, default=None) if word.endswith("n") and len(word) <= _LONGEST_WORD else None
        return (particle, word[len(particle) :]) if particle else None

    def is_built_on(self, word: str, roots: Sequence[str]) -> bool:
        """Whether a levelled word is one of another's roots with affixes, or a compound of one."""
        return any(self._has_root(word, root, is_whole=root == roots[0]) for root in roots)

    def _has_root(self, word: str, root: str, is_whole: bool) -> bool:
        """A short root is in many words by chance, so it may have less around it."""
        start = word.find(root)
        if start < 0 or len(root) == 1 or (root[-1].isdigit() and word[start + len(root) :][:1].isdigit()):
            return word == root
        ending, is_short = len(word) - start - len(root), len(root) < _SHORTEST_INSIDE
        longest = self.grammar.longest_ending
        if is_short:
            longest = min(longest, len(root) + longest // 3) if is_whole else min(longest, len(root) - 1 + longest // 3)
        if self.grammar.compounds and not is_short:
            return is_whole or ending <= longest or len(root) > _SHORTEST_INSIDE
        if self.grammar.compounds and is_whole and len(root) == _SHORTEST_ROOT:
            return start == 0 or (start >= _SHORTEST_ROOT and ending <= 2)
        return ending <= longest and (start == 0 or bool(self._prefixes.fullmatch(word, 0, start)))

    @cached_property
    def _changes(self) -> list[tuple["regex.Pattern[str]", list[str]]]:
        return [(regex.compile(pattern), new.split("|")) for pattern, new in self.grammar.changes]


def inflection_of(language: str | None) -> Inflection:
    return _shared(GRAMMARS.get(base_language(language) or "", UNKNOWN))


@cache
def _shared(grammar: Grammar) -> Inflection:
    return Inflection(grammar)
