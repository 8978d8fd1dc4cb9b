"""Terms that must be translated in a given way."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence

import regex

from joint_qe.records import Finding
from joint_qe.text.markup import Plain
from joint_qe.text.words import UNSPACED

_LETTER = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}\p{{Katakana}}\p{{Hangul}}]]"


class Glossary:
    """`terms` gives each source term's allowed translations. A term that maps to itself stays untranslated."""

    def __init__(self, terms: Mapping[str, Sequence[str]]) -> None:
        self._terms: dict[str, list[str]] = {}
        for term, translations in terms.items():
            self._terms.setdefault(_folded(term), []).extend(translations)
        spellings = {unicodedata.normalize(form, term) for term in terms for form in ("NFC", "NFD")}
        self._pattern = regex.compile(
            rf"(?:(?<!{_LETTER})|(?!{_LETTER}))(\L<terms>)(?:(?<!{_LETTER})|(?:e?s)?(?!{_LETTER}))",
            regex.IGNORECASE | regex.VERSION1,
            terms=sorted(spellings),
        )

    def findings(self, src: str, plain_src: Plain, plain_mt: Plain) -> Iterator[Finding]:
        translation = _folded(plain_mt.text)
        for match, allowed in self._terms_in(plain_src):
            if not any(_is_used(_folded(term), translation, _folded(match[1])) for term in allowed):
                fault = "must stay untranslated" if _is_kept(match[1], allowed) else f"should be {' or '.join(allowed)}"
                yield Finding.at("glossary", "src", src, plain_src.origin(match.span()), fault)

    def leaves_untranslated(self, plain_src: Plain) -> bool:
        """Whether the source has no letters but those of terms that map to themselves."""
        kept = [range(*match.span()) for match, allowed in self._terms_in(plain_src) if _is_kept(match[1], allowed)]
        letters = (place for place, letter in enumerate(plain_src.without_stand_ins) if letter.isalpha())
        return bool(kept) and all(any(place in term for term in kept) for place in letters)

    def _terms_in(self, plain: Plain) -> Iterator[tuple["regex.Match[str]", list[str]]]:
        matches = self._pattern.finditer(plain.without_stand_ins) if self._terms else ()
        return ((match, self._terms[key]) for match in matches if (key := _folded(match[1])) in self._terms)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _is_kept(term: str, allowed: Sequence[str]) -> bool:
    return _folded(term) in map(_folded, allowed)


def _is_used(term: str, translation: str, source_term: str) -> bool:
    """A word may be inflected, or part of a compound, so its last letter or two need not be there."""
    if term == source_term:
        return term in translation
    stems = [word[: len(word) - (len(word) >= 5) - (len(word) >= 8)] for word in term.split()]
    return bool(regex.search(r"\w*[\s-]?".join(map(regex.escape, stems)), translation))
