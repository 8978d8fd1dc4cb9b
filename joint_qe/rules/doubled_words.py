"""A word that is typed twice, where the language's grammar does not ask for it."""

from collections.abc import Iterator
from operator import eq

import regex

from joint_qe.records import Finding
from joint_qe.rules.rule import Rule, Subject
from joint_qe.text.base_language import base_language
from joint_qe.text.loops import find_loop

_TWICE = regex.compile(
    r"""(?<![^\s(\["“„«¿¡>])(\p{L}[\p{L}\p{M}\u200c\u200d]*+)\ (?=((?i:\1))(?![^\s.,;:!?)\]"”“»<…।۔؟،]))""",
    regex.VERBOSE,
)
_AROUND_A_WORD = '(["“„«¿¡.,;:!?)]”»…।۔؟،'
_RIGHTLY_DOUBLED = {
    "af": "nie het is die dat wat sy",
    "ca": "a",
    "cs": "je",
    "da": "for om de det der",
    "de": "die der das den dem sie",
    "en": "had that",
    "es": "la",
    "fr": "nous vous en faire",
    "gl": "se a o",
    "hu": "az",
    "is": "á",
    "it": "via man piano",
    "nl": "je dat die het ze zijn aan in",
    "no": "for om de det som",
    "ps": "د",
    "pt": "se a como",
    "ro": "a",
    "sq": "të e i",
    "sv": "som om de det för var",
    "fil": "na",
    "tl": "na",
}
"""Two words that are spelt alike and can meet, as in `vous vous` and `die, die die`."""
_REDUPLICATING = frozenset(
    {
        *("as", "bn", "gu", "hi", "kn", "mai", "ml", "mr", "ne", "or", "pa", "si", "ta", "te", "ur"),
        *("az", "ckb", "fa", "kk", "ku", "ky", "mn", "ps", "tr", "uz"),
        *("km", "lo", "mi", "my", "th", "vi"),
        *("am", "ha", "ig", "lg", "om", "so", "sw", "yo"),
    }
)
_LONGEST_REDUPLICATED = 5
"""In those languages, a short word is said twice for emphasis or to make an adverb."""


def _check(subject: Subject) -> Iterator[Finding]:
    mt = subject.mt
    if " " not in mt or not _may_double(mt):
        return
    language = base_language(subject.target_language)
    slips = [match for match in _TWICE.finditer(mt) if _is_slip(match, language)]
    if slips and not _TWICE.search(subject.src) and not find_loop(subject.plain_src.text, subject.plain_mt.text):
        span = slips[0].start(), slips[0].end(2)
        yield Finding.at("doubled-word", "mt", mt, span, "has the same word twice; keep one")


def _may_double(text: str) -> bool:
    words = [word.strip(_AROUND_A_WORD) for word in text.lower().replace("<", " ").replace(">", " ").split()]
    return any(map(eq, words, words[1:]))


def _is_slip(match: "regex.Match[str]", language: str | None) -> bool:
    """Words that differ in case are two words, as in `file FILE`, unless the first one begins the text."""
    first, second = match[1], match[2]
    if first != second and (match.start() or first != second.capitalize()):
        return False
    if language in _REDUPLICATING:
        return len(first) > _LONGEST_REDUPLICATED
    language = "no" if language in ("nb", "nn") else language
    rightly = _RIGHTLY_DOUBLED.get(language, "") if language else " ".join(_RIGHTLY_DOUBLED.values())
    return first.lower() not in rightly.split()


RULE = Rule(
    "doubled-word", "A word stands twice in a row, and in the source none does.", "warning", _check, needs_source=False
)
