"""Terms that must be translated in a given way."""

from collections.abc import Iterator, Mapping, Sequence

import regex

from joint_qe.formats.glossary_terms import EitherWay
from joint_qe.records import Finding
from joint_qe.text.direction import is_clearly_reversed
from joint_qe.text.markup import Plain
from joint_qe.text.searching import Searchable
from joint_qe.text.term_index import TermIndex, folded

_LONGEST_ENDING, _MOST_NAMED = 40, 10
_ENDING = regex.compile(rf"\w{{0,{_LONGEST_ENDING}}}[\s-]?")


class Glossary:
    """`terms` gives each source term's allowed translations. A term that maps to itself stays untranslated."""

    def __init__(self, terms: Mapping[str, Sequence[str]]) -> None:
        self._directions: list[tuple[TermIndex, tuple[str, str] | None]] = [(TermIndex(terms), None)]
        if isinstance(terms, EitherWay):
            first, second = terms.languages
            self._directions = [(TermIndex(terms), (first, second)), (TermIndex(terms.reverse), (second, first))]

    def findings(self, src: str, plain_src: Plain, plain_mt: Plain) -> Iterator[Finding]:
        """Where the job's direction is not known, both are checked, but for one that the row's own text rules out."""
        found: dict[tuple[int, int], Finding] = {}
        for index, languages in self._directions:
            own = list(_findings(index, src, plain_src, plain_mt))
            if own and not (languages and is_clearly_reversed(plain_src.text, plain_mt.text, languages)):
                found = {(finding.start, finding.end): finding for finding in own} | found
        return (found[span] for span in sorted(found))

    def leaves_untranslated(self, plain_src: Plain) -> bool:
        """Whether the source has no letters but those of terms that map to themselves."""
        text, done, is_kept = plain_src.without_stand_ins, 0, {}
        for (start, end), term, allowed in self._directions[0][0].find(plain_src):
            if term not in is_kept:
                is_kept[term] = _is_kept(term, allowed)
            if not is_kept[term] or any(map(str.isalpha, text[done:start])):
                return False
            done = end
        return done > 0 and not any(map(str.isalpha, text[done:]))


def _findings(index: TermIndex, src: str, plain_src: Plain, plain_mt: Plain) -> Iterator[Finding]:
    if not (matches := index.find(plain_src)):
        return
    translation = Searchable(folded(plain_mt.text))
    faults: dict[str, str | None] = {}
    for span, term, allowed in matches:
        if term not in faults:
            faults[term] = _fault(term, allowed, translation)
        if fault := faults[term]:
            yield Finding.at("glossary", "src", src, plain_src.origin(span), fault)


def _fault(term: str, allowed: Sequence[str], translation: Searchable) -> str | None:
    words = (folded(Plain.of(word).text) for word in allowed)
    if any(word in translation if word == term else _is_used(word, translation) for word in words):
        return None
    if _is_kept(term, allowed):
        return "must stay untranslated"
    return f"should be {' or '.join(list(dict.fromkeys(allowed))[:_MOST_NAMED])}"


def _is_kept(term: str, allowed: Sequence[str]) -> bool:
    return term in map(folded, allowed)


def _is_used(term: str, translation: Searchable) -> bool:
    """A word may be inflected, or part of a compound, so its last letter or two need not be there."""
    stems = [word[: len(word) - (len(word) >= 5) - (len(word) >= 8)] for word in term.split()]
    if not all(stem in translation for stem in stems):
        return False
    reach = len(term) + len(stems) * _LONGEST_ENDING
    return len(stems) < 2 or any(_has_in_turn(text, stems) for text in translation.around_rarest(stems, reach))


def _has_in_turn(text: str, stems: Sequence[str]) -> bool:
    """Whether each stem follows the one before, with only the rest of that word between them."""
    ends = set(_ends(text, stems[0], 0, len(text)))
    for stem in stems[1:]:
        gaps = (next(_ENDING.finditer(text, end)).span() for end in ends)
        ends = {end for first, last in gaps for end in _ends(text, stem, first, last + len(stem))}
    return bool(ends)


def _ends(text: str, part: str, start: int, stop: int) -> Iterator[int]:
    while (start := text.find(part, start, stop) + 1) > 0:
        yield start - 1 + len(part)
