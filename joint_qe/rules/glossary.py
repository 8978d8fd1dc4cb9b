"""Terms that must be translated in a given way."""

from collections.abc import Iterator, Mapping, Sequence

import regex

from joint_qe.documents.glossaries.notation import parallel_words, spellings, stem_of
from joint_qe.documents.glossaries.terms import EitherWay
from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.direction import is_clearly_reversed
from joint_qe.text.markup import Plain
from joint_qe.text.searching import Searchable
from joint_qe.text.term_index import Match, TermIndex, folded

_LONGEST_ENDING, _MOST_NAMED = 40, 10
_ENDING = regex.compile(rf"\w{{0,{_LONGEST_ENDING}}}[\s-]?")
_WORD = regex.compile(rf"\w{{1,{_LONGEST_ENDING}}}")


class _Index:
    """Finds each term in all its spellings. A term that has its own entry keeps its own translations."""

    def __init__(self, terms: Mapping[str, Sequence[str]]) -> None:
        spelled: dict[str, list[str]] = {}
        self._stems: dict[str, dict[str, Sequence[str]]] = {}
        own = set(map(folded, terms))
        for term, allowed in terms.items():
            for form, translations in (dict.fromkeys(spellings(term), allowed) | parallel_words(term, allowed)).items():
                if form == term or folded(form) not in own:
                    spelled.setdefault(form, []).extend(translations)
            if stem := stem_of(term):
                last_word = regex.split(r"\W", stem := folded(stem))[-1]
                self._stems.setdefault(last_word, {})[stem] = allowed
        self._whole = TermIndex(spelled)

    def find(self, plain: Plain) -> list[Match]:
        matches = self._whole.find(plain)
        if not self._stems:
            return matches
        completed = {
            stem + word[cut:]: allowed
            for word in dict.fromkeys(_WORD.findall(folded(plain.text)))
            for cut in range(len(word))
            for stem, allowed in self._stems.get(word[:cut], {}).items()
        }
        taken = {place for match in matches for place in range(*match.span)}
        return matches + [match for match in TermIndex(completed).find(plain) if match.span[1] - 1 not in taken]


class Glossary:
    """`terms` gives each source term's allowed translations. A term that maps to itself stays untranslated."""

    def __init__(self, terms: Mapping[str, Sequence[str]]) -> None:
        self._directions: list[tuple[_Index, tuple[str, str] | None]] = [(_Index(terms), None)]
        if isinstance(terms, EitherWay):
            first, second = terms.languages
            self._directions = [(_Index(terms), (first, second)), (_Index(terms.reverse), (second, first))]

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
        for (start, end), term, allowed in sorted(self._directions[0][0].find(plain_src)):
            if term not in is_kept:
                is_kept[term] = _is_kept(term, allowed)
            if not is_kept[term] or any(map(str.isalpha, text[done:start])):
                return False
            done = end
        return done > 0 and not any(map(str.isalpha, text[done:]))


def _findings(index: _Index, src: str, plain_src: Plain, plain_mt: Plain) -> Iterator[Finding]:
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
    words = (folded(Plain.of(word).text) for each in allowed for word in spellings(each))
    if any(word in translation if word == term else _is_used(word, translation) for word in words):
        return None
    if _is_kept(term, allowed):
        return "must stay untranslated"
    return f"should be {' or '.join(list(dict.fromkeys(allowed))[:_MOST_NAMED])}"


def _is_kept(term: str, allowed: Sequence[str]) -> bool:
    return any(term == folded(word) for each in allowed for word in spellings(each))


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


def _check(subject: Subject) -> Iterator[Finding]:
    if subject.glossary:
        yield from subject.glossary.findings(subject.src, subject.plain_src, subject.plain_mt)


RULE = Rule("glossary", "A term is not translated as the glossary says.", "error", _check)
