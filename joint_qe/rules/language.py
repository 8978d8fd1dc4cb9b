"""A translation that is in another language than the job's."""

from collections.abc import Iterator
from functools import cache

import regex

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.copies import is_copy
from joint_qe.text.markup import Plain

_FEWEST_BYTES = 8
_LEAST_LEAD = 20.0
"""In the identifier's log-probability."""
_ALIKE = [set(codes.split()) for codes in ("bs hr sr", "id ms", "da nb nn no", "fil tl")]
_WORD = regex.compile(r"(?<![\w@./])\p{L}[\p{L}\p{M}'’]*+(?![\w@/]|[.:][\w/])")


def language_findings(mt: str, plain_src: Plain, plain_mt: Plain, target: str) -> Iterator[Finding]:
    """Names say nothing of a language, so there must be enough text without them. A copy has a rule of its own."""
    src, text, codes = plain_src.without_stand_ins, plain_mt.without_stand_ins, _codes(target)
    names = {word for word in _WORD.findall(src) if word != word.lower()}
    own_words = " ".join(word for word in _WORD.findall(text) if word not in names)
    if not codes or len(own_words.encode()) < _FEWEST_BYTES or is_copy(src, text):
        return
    from py3langid import rank

    ranking = rank(own_words)
    own = max((score for code, score in ranking if code in codes), default=None)
    if own is not None and ranking[0][1] - own > _LEAST_LEAD:
        yield Finding("language", f"the translation reads as {_name(ranking[0][0])}, not {_name(target)}", 0, len(mt))


@cache
def _codes(tag: str) -> frozenset[str]:
    """The identifier's codes that may stand for this language, such as Egyptian for Arabic."""
    from langcodes import Language, tag_is_valid
    from langcodes.data_dicts import MACROLANGUAGES

    if not (code := Language.get(tag).language if tag_is_valid(tag) else None):
        return frozenset()
    family = {code, MACROLANGUAGES.get(code, code)}
    family |= {member for member, whole in MACROLANGUAGES.items() if whole in family}
    return frozenset(family.union(*(codes for codes in _ALIKE if code in codes)))


@cache
def _name(tag: str) -> str:
    from langcodes import Language

    return Language.get(tag).language_name()


def _check(subject: Subject) -> Iterator[Finding]:
    if target := subject.target_language:
        yield from language_findings(subject.mt, subject.plain_src, subject.plain_mt, target)


RULE = Rule("language", "The translation is in another language than the job's.", "error", _check)
