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
_CLASSICAL = frozenset({"la", "sa", "grc", "hbo"})
"""Learned words look like these, and no engine strays into them."""
_WORD = regex.compile(r"(?<![\w@./])\p{L}[\p{L}\p{M}'’]*+(?![\w@/]|[.:][\w/])")


def language_findings(mt: str, plain_src: Plain, plain_mt: Plain, target: str) -> Iterator[Finding]:
    """Names say nothing of a language, so there must be enough text without them. A copy has a rule of its own."""
    src, text, codes = plain_src.without_stand_ins, plain_mt.without_stand_ins, _codes(target)
    if not codes:
        return
    words = _WORD.findall(text)
    if capitalised := {word for word in words if word != word.lower()}:
        names = capitalised.intersection(_WORD.findall(src))
        words = [word for word in words if word not in names]
    own_words = " ".join(words)
    if (
        len(own_words.encode()) >= _FEWEST_BYTES
        and (other := _other_language(own_words, codes))
        and not is_copy(src, text)
    ):
        yield Finding("language", f"the translation reads as {_name(other)}, not {_name(target)}", 0, len(mt))


def _other_language(text: str, codes: frozenset[str]) -> str | None:
    from py3langid import classify, rank

    if classify(text)[0] in codes:  # which is quicker than to rank them all
        return None
    ranking = [(code, score) for code, score in rank(text) if code in codes or code not in _CLASSICAL]
    own = max((score for code, score in ranking if code in codes), default=None)
    return ranking[0][0] if own is not None and ranking[0][1] - own > _LEAST_LEAD else None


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
