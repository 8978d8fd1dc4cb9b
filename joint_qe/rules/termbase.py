"""One direction of a glossary, with its shorthand spelt out and its terms indexed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from joint_qe.documents.glossaries.notation import choices, parallel_words, spellings
from joint_qe.documents.glossaries.terms import ANYWHERE, JobTerms
from joint_qe.records import Span
from joint_qe.text.terms.index import Match, TermIndex
from joint_qe.text.terms.inflection import inflection_of
from joint_qe.text.terms.tokens import Tokens, folded
from joint_qe.text.terms.usage import Translation, Use

_LONGEST_ACRONYM, _MANY_TERMS = 5, 10


class ForbiddenUse(NamedTuple):
    """`match` is the source's term for which it is forbidden, unless it is forbidden everywhere."""

    span: Span
    is_sure: bool
    match: Match | None


class Termbase:
    def __init__(self, terms: JobTerms) -> None:
        self.languages, self.inflection = terms.languages, inflection_of(terms.languages[1])
        self._allowed: dict[str, list[str]] = {}
        self._forbidden: dict[str, list[str]] = {}
        self._spelt: dict[str, list[str]] = {}
        own, cased = set(map(folded, terms)), set()
        self._capitals_count = not _is_typed_in_capitals(terms)
        for term, allowed in terms.items():
            for form, translations in (dict.fromkeys(spellings(term), allowed) | parallel_words(term, allowed)).items():
                if form != term and folded(form) in own:  # it has its own entry, with its own translations
                    continue
                self._allowed.setdefault(form, []).extend(translations)
                if term in terms.forbidden:
                    self._forbidden.setdefault(form, []).extend(_spelt_out(terms.forbidden[term]))
                is_name = term in allowed and term.istitle()
                if term in terms.case_sensitive or is_name or self._is_in_capitals(term):
                    cased.add(form)
        self._sources = TermIndex(self._allowed, self.languages[0], cased)
        self._all_forbidden = self._index_of_targets({each for listed in self._forbidden.values() for each in listed})

    @property
    def forbids_anywhere(self) -> bool:
        return ANYWHERE in self._forbidden

    def find(self, src: Tokens) -> list[Match]:
        return self._sources.find(src)

    def allowed(self, terms: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(each for term in terms for each in self._allowed[term]))

    def is_kept(self, terms: Sequence[str]) -> bool:
        return any(folded(term) == folded(form) for term in terms for form in self._accepted(term))

    def use_of(self, terms: Sequence[str], translation: Translation) -> Use:
        """The best use of any of their translations. Terms that have none ask for nothing."""
        uses = (
            translation.use_of(form if self._capitals_count else form.lower(), is_name=folded(form) == folded(term))
            for term in terms
            for form in self._accepted(term)
        )
        return max(uses, default=Use.RIGHT)

    def find_forbidden(self, mt: Tokens, matches: Sequence[Match]) -> Iterator[ForbiddenUse]:
        """A word is not forbidden where it is, or is part of, an allowed translation of one of the source's terms."""
        sources = {term: match for match in matches for term in match.terms}
        forbidden = {form: sources.get(term) for term in [ANYWHERE, *sources] for form in self._forbidden.get(term, ())}
        if not (forbidden and (present := forbidden.keys() & self._all_forbidden.terms_in(mt))):
            return
        allowed = {form for term in sources for form in self._accepted(term)}
        for span, forms, is_sure in self._index_of_targets(present | allowed).find(mt):
            if allowed.isdisjoint(forms):
                match = forbidden[forms[0]]
                yield ForbiddenUse(span, is_sure and (match is None or match.is_sure), match)

    def _accepted(self, term: str) -> list[str]:
        if term not in self._spelt:
            self._spelt[term] = _spelt_out(each for cell in self._allowed[term] for each in choices(cell, term))
        return self._spelt[term]

    def _index_of_targets(self, terms: set[str]) -> TermIndex:
        return TermIndex(sorted(terms), self.languages[1], set(filter(self._is_in_capitals, terms)))

    def _is_in_capitals(self, term: str) -> bool:
        """`ON` is not `on`. Chinese beside `USB` does not make a term so."""
        return self._capitals_count and term.isupper() and all(each.isupper() for each in term if each.isalpha())


def _spelt_out(terms: Iterable[str]) -> list[str]:
    return [form for term in terms for form in spellings(term)]


def _is_typed_in_capitals(terms: JobTerms) -> bool:
    """Some lists are, and their capitals then mean nothing. A list of acronyms has shorter terms."""
    are_long = sum(len(term) > _LONGEST_ACRONYM for term in terms) > len(terms) / 2
    return len(terms) >= _MANY_TERMS and are_long and not any(term != term.upper() for term in terms)
