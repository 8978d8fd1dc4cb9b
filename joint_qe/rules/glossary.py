"""Terms that must be translated in a given way, and translations that must not be used."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from joint_qe.documents.glossaries.terms import JobTerms
from joint_qe.records import Finding, Span
from joint_qe.rules.rule import Rule, Subject
from joint_qe.rules.termbase import Termbase
from joint_qe.text.direction import is_clearly_reversed
from joint_qe.text.markup import Plain
from joint_qe.text.searching import Searchable
from joint_qe.text.terms.index import Match
from joint_qe.text.terms.tokens import Tokens
from joint_qe.text.terms.usage import Translation, Use

_MOST_NAMED, _LONGEST_ADDRESS = 10, 200
_ADDRESS_PART = re.compile(r"[\w./\\:@?=#%+-]*", re.ASCII)
_JOINED_AS_AN_ADDRESS = re.compile(r"\w[./\\@]\w")


class Glossary:
    """`terms` gives each source term's allowed translations. A term that maps to itself stays untranslated."""

    def __init__(self, terms: Mapping[str, Sequence[str]]) -> None:
        given = terms if isinstance(terms, JobTerms) else JobTerms(terms)
        self._termbase = Termbase(given)
        self._reverse = Termbase(given.reverse) if given.reverse else None

    def findings(self, subject: Subject) -> list[Finding]:
        """Where the job's direction is not known, both are checked, but for one that the row's own text rules out."""
        src, mt = subject.plain_src, subject.plain_mt
        found: dict[tuple[bool, int, int], Finding] = {}
        for termbase in [self._reverse, self._termbase] if self._reverse else [self._termbase]:
            own = list(_findings(termbase, subject))
            languages = cast(tuple[str, str], termbase.languages)
            if own and not (self._reverse and is_clearly_reversed(src.text, mt.text, languages)):
                found |= {(finding.side == "mt", finding.start, finding.end): finding for finding in own}
        return [found[place] for place in sorted(found)]

    def leaves_untranslated(self, plain_src: Plain) -> bool:
        """Whether the source has no letters but those of terms that map to themselves."""
        text, done = plain_src.without_stand_ins, 0
        for (start, end), terms, _ in self._termbase.find(Tokens(plain_src)):
            if not self._termbase.is_kept(terms) or any(map(str.isalpha, text[done:start])):
                return False
            done = end
        return done > 0 and not any(map(str.isalpha, text[done:]))


def _findings(termbase: Termbase, subject: Subject) -> Iterator[Finding]:
    matches = termbase.find(Tokens(subject.plain_src))
    if not (matches or termbase.forbids_anywhere):
        return
    tokens, replaced = Tokens(subject.plain_mt), set()
    for span, is_sure, match in termbase.find_forbidden(tokens, matches):
        fault = "is forbidden"
        if match:
            replaced.add(match.terms)
            fault += f" for {subject.plain_src.text[slice(*match.span)]}"
            fault += f", which {_demand(termbase, match)}" if termbase.allowed(match.terms) else ""
        yield Finding.at("glossary", "mt", subject.mt, subject.plain_mt.origin(span), fault, _severity(is_sure))
    translation, written = Translation(tokens, termbase.inflection), Searchable(subject.mt)
    uses = {terms: termbase.use_of(terms, translation) for terms in {match.terms for match in matches} - replaced}
    for match in matches:
        use = uses.get(match.terms, Use.RIGHT)
        if use is Use.RIGHT or _is_in_a_copied_address(subject.plain_src.text, match.span, written):
            continue
        fault = _demand(termbase, match) if use is Use.ABSENT else f"should be written {_listed(termbase, match)}"
        severity = _severity(match.is_sure and use is Use.ABSENT)
        yield Finding.at("glossary", "src", subject.src, subject.plain_src.origin(match.span), fault, severity)


def _severity(is_sure: bool) -> str:
    return "error" if is_sure else "warning"


def _demand(termbase: Termbase, match: Match) -> str:
    return "must stay untranslated" if termbase.is_kept(match.terms) else f"should be {_listed(termbase, match)}"


def _listed(termbase: Termbase, match: Match) -> str:
    return " or ".join(termbase.allowed(match.terms)[:_MOST_NAMED])


def _is_in_a_copied_address(src: str, span: Span, mt: Searchable) -> bool:
    """As `help` is in `example.com/help`, and `folder` in `folder.png`."""
    start, end = span
    before, after = src[max(start - _LONGEST_ADDRESS, 0) : start][::-1], src[end : end + _LONGEST_ADDRESS]
    before, after = (next(_ADDRESS_PART.finditer(side))[0] for side in (before, after))
    address = (before[::-1] + src[start:end] + after).rstrip(".:?")
    return bool(_JOINED_AS_AN_ADDRESS.search(address)) and address in mt


def _check(subject: Subject) -> list[Finding]:
    return subject.glossary.findings(subject) if subject.glossary else []


RULE = Rule("glossary", "A term is not translated as the glossary says, or a forbidden one is used.", "error", _check)
