"""A glossary's entries, and the choice of a job's terms among its languages."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from joint_qe.errors import JointQeError
from joint_qe.language_pairs import closest_language, split_pair
from joint_qe.text.direction import is_clearly_reversed

SOURCE, TARGET = "source", "target"
"""They stand in for the language of a column that names none."""

Entry = dict[str, list[str]]
"""One concept's allowed terms, by language."""

_LONGEST_TERM, _MOST_SYNONYMS, _SAMPLE = 1000, 100, 200
_BAN = re.compile(
    r"(?:deprecated|superseded|not.?recommended|obsolete|forbidden|prohibited|banned|rejected|disallowed|blacklisted"
    r"|not.?allowed|not.?approved|inactive|do.?not.?use|don.t.use|avoid|non.?term"
    r"|verboten|veraltet|abgelehnt|gesperrt|nicht.verwenden|interdit|prohibido)"
    r"(?:.?term)?(?:-admn-sts)?\b",
    re.IGNORECASE,
)
_ALLOWS = re.compile(
    r"(?:preferred|admitted|approved|allowed|accepted|recommended|standard(?:ized)?|confirmed|verified|validated|valid"
    r"|reviewed|translated|active|current|final(?:ized)?|ok|use|yes|new|draft|proposed|pending|legal|regulated"
    r"|freigegeben|bevorzugt|erlaubt|zugelassen|approuvé|validé|aprobado)"
    r"(?:.?term)?(?:-admn-sts)?",
    re.IGNORECASE,
)
_YES = ("true", "yes", "y", "x", "1", "ja", "wahr", "oui", "vrai", "sí", "sì", "sim", "да", "はい", "是", "✓", "✔")
_NO = ("false", "no", "n", "0", "nein", "falsch", "non", "faux")
_INNER_WILDCARD = re.compile(r"(?<!\S)\*\w|\w{3}\*\s")


def bans(status: str, is_whole: bool = False) -> bool:
    """Whether a status such as `deprecatedTerm-admn-sts` rules a term out. Unless `is_whole`, a reason may follow."""
    return bool((_BAN.fullmatch if is_whole else _BAN.match)(status.strip()))


def allows(status: str) -> bool:
    """No list of bans is complete, so a status that is neither this nor a ban must be refused."""
    return bool(_ALLOWS.fullmatch(status.strip()))


def is_yes(value: str) -> bool:
    return value.strip().casefold() in _YES


def is_no(value: str) -> bool:
    return value.strip().casefold() in _NO


def tidied(term: str) -> str:
    """On one line, without the invisible characters that pasting leaves."""
    if len(term) > _LONGEST_TERM:
        raise JointQeError(f"a term has over {_LONGEST_TERM:,} characters; keep sentences out of the columns of terms")
    return " ".join(term.replace("\u200b", "").replace("\ufeff", "").split())


def checked(entry: Entry) -> Entry:
    """Each synonym on one side is paired with each on the other, so their number is limited."""
    if any(len(terms) > _MOST_SYNONYMS for terms in entry.values()):
        raise JointQeError(f"an entry has over {_MOST_SYNONYMS} synonyms in one language; give each term its own")
    if term := next((term for terms in entry.values() for term in terms if _INNER_WILDCARD.search(term)), None):
        raise JointQeError(f"{term!r:.40} has a * before its end; write its words out, or keep only a last *")
    return entry


class EitherWay(dict[str, list[str]]):
    """The terms from the first of two languages, for a job that does not say which of them is its source."""

    def __init__(self, terms: Mapping[str, list[str]], reverse: Mapping[str, list[str]], languages: tuple[str, str]):
        super().__init__(terms)
        self.reverse, self.languages = reverse, languages


@dataclass(frozen=True)
class Terms:
    path: str
    entries: list[Entry]

    @cached_property
    def languages(self) -> list[str]:
        return list(dict.fromkeys(language for entry in self.entries for language in entry))

    def between(self, lang: str | None) -> dict[str, list[str]]:
        """Each source term's allowed translations. It is an error that there are none."""
        terms = self._for_pair(*split_pair(lang)) if lang else self._for_unnamed_pair()
        if terms:
            return terms
        has = f"{self.path} has terms in {', '.join(self.languages)}"
        if lang:
            raise JointQeError(
                f"{has}, and the job is in {lang}, for which it has none; "
                "give the job's own glossary, or name its columns by language, such as en and pt-BR"
            )
        raise JointQeError(f"{has}, and the job names no languages; give them with --lang, such as en-de")

    def _for_pair(self, source: str, target: str) -> dict[str, list[str]]:
        named = [language for language in self.languages if language not in (SOURCE, TARGET)]
        own_source, own_target = closest_language(source, named), closest_language(target, named)
        if own_source and own_source == own_target:  # one column, for a job between two locales
            is_source = closest_language(own_source, [source, target]) == source
            own_source, own_target = (own_source, None) if is_source else (None, own_target)
        targets = [tag for tag in _serving(own_target, named) if tag != own_source] if own_target else []
        # A source may spell a term as any locale of its language does.
        sources = [tag for tag in named if tag not in targets and closest_language(source, [tag])]
        terms = self._pairs(sources, [*targets, TARGET])
        if not named and terms:
            self._check_direction(terms, source, target)
        return terms

    def _for_unnamed_pair(self) -> dict[str, list[str]]:
        others = [language for language in self.languages if language not in (SOURCE, TARGET)]
        if len(self.languages) != 2:
            return {}
        if len(others) < 2:
            return self._pairs([], [*others, TARGET]) if SOURCE in self.languages else self._pairs(others, [TARGET])
        first, second = others
        return EitherWay(self._pairs([first], [second]), self._pairs([second], [first]), (first, second))

    def _pairs(self, sources: Sequence[str], targets: Sequence[str]) -> dict[str, list[str]]:
        """An entry's translations come from the first of the `targets` that it has."""
        terms: dict[str, dict[str, None]] = {}
        for entry in self.entries:
            if translations := next((entry[target] for target in targets if target in entry), None):
                for term in [term for source in sources for term in entry.get(source, ())] or entry.get(SOURCE, []):
                    terms.setdefault(term, {}).update(dict.fromkeys(translations))
        return {term: list(translations) for term, translations in terms.items()}

    def _check_direction(self, terms: Mapping[str, list[str]], source: str, target: str) -> None:
        sample = list(islice(terms, _SAMPLE))
        if is_clearly_reversed(" ".join(sample), " ".join(terms[term][0] for term in sample), (source, target)):
            raise JointQeError(
                f"{self.path}: its terms read as {target} and their translations as {source}, and the job is in "
                f"{source}-{target}; name its columns by language, such as {target},{source}"
            )


def _serving(best: str, tags: Sequence[str]) -> list[str]:
    """`best`, and then what stands in where an entry lacks it. For `pt-BR` that is `pt`, and never `pt-PT`."""
    from langcodes import Language, tag_is_valid

    if not tag_is_valid(best):
        return [best]
    wanted = Language.get(best).maximize()

    def serves(tag: str) -> bool:
        stated, full = Language.get(tag), Language.get(tag).maximize()
        is_alike = (full.language, full.script) == (wanted.language, wanted.script)
        return is_alike and stated.territory in (None, wanted.territory)

    return [best, *(tag for tag in tags if tag != best and tag_is_valid(tag) and serves(tag))]
