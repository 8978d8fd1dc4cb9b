"""A translation that is in another language than the job's."""

from collections.abc import Iterator
from functools import cache

import regex

from joint_qe.records import Finding
from joint_qe.text.markup import Plain

_FEWEST_BYTES = 30
_LEAST_LEAD = 25.0
"""In the identifier's log-probability."""
_ALIKE = [set(codes.split()) for codes in ("bs hr sr", "id ms", "da nb nn no", "zh wuu yue", "ar ary arz", "fil tl")]
_NO_NAME = regex.compile(r"(?<![\w@./])[\p{Ll}\p{Lo}][\p{L}\p{M}'’]*(?![\w@/]|[.:][\w/])")


def language_findings(mt: str, plain: Plain, target: str) -> Iterator[Finding]:
    """Names say nothing of a language, so there must be enough text without them."""
    text, codes = plain.without_stand_ins, _codes(target)
    if not codes or len(" ".join(_NO_NAME.findall(text)).encode()) < _FEWEST_BYTES:
        return
    from py3langid import rank

    ranking = rank(text)
    own = max((score for code, score in ranking if code in codes), default=None)
    if own is not None and ranking[0][1] - own > _LEAST_LEAD:
        yield Finding("language", f"the translation reads as {_name(ranking[0][0])}, not {_name(target)}", 0, len(mt))


@cache
def _codes(tag: str) -> frozenset[str]:
    from langcodes import Language, tag_is_valid

    code = Language.get(tag).language if tag_is_valid(tag) else None
    return frozenset(next((codes for codes in _ALIKE if code in codes), {code}) if code else ())


@cache
def _name(tag: str) -> str:
    from langcodes import Language

    return Language.get(tag).language_name()
