"""The mark that a text ends with, whichever script's it is."""

import re
from typing import NamedTuple

from joint_qe.records import Span

FULL_STOP, QUESTION, EXCLAMATION = "a full stop", "a question mark", "an exclamation mark"
COLON, ELLIPSIS = "a colon", "an ellipsis"

_KINDS = {
    **dict.fromkeys(".。．｡।॥۔։።။។៕།෴᠃꯫᱾․", FULL_STOP),
    **dict.fromkeys("?？؟፧\u037e⁇", QUESTION),
    **dict.fromkeys("!！‼", EXCLAMATION),
    **dict.fromkeys(":：៖፦፥︰", COLON),
    **dict.fromkeys("…⋯᠁", ELLIPSIS),
    **dict.fromkeys(("..", "。。", "・・", "··", ". ."), ELLIPSIS),
}
_INDIC = {"|": FULL_STOP, "৷": FULL_STOP, "ঃ": COLON, ":-": COLON}
_AS_TYPED = {
    "el": {";": QUESTION},
    "am": {"::": FULL_STOP, "፡፡": FULL_STOP, "፡": COLON, ":-": COLON, "፡-": COLON},
    "hy": {"՝": COLON, "`": COLON},
    "my": {"-": COLON},
    "ur": {"-": FULL_STOP},
    **dict.fromkeys(("as", "bn", "hi", "mai", "mr", "ne", "or", "pa"), _INDIC),
}
"""What stands for a mark in one language only."""
_UNSEEN = " \t\r\n\u00a0\u202f\u3000\u200b\u200c\u200d\u200e\u200f\u202c\u2069\ufeff"
_CLOSERS = "\"'”“’‘»«›‹」』)）]】*_"
_ADDED_ACCESS_KEY = re.compile(r"[(（][&_~]\w[)）]")


class Ending(NamedTuple):
    """
    Attributes:
        kind: None if there is no mark. The span is then the last character's.
        is_enclosed: Whether a quotation mark or a bracket follows it, so that it may belong to what they enclose.
    """

    kind: str | None
    span: Span
    is_enclosed: bool


def ending_of(text: str, language: str | None = None) -> Ending:
    shown = text.rstrip(_UNSEEN)
    if _ADDED_ACCESS_KEY.fullmatch(shown[-4:]):
        shown = shown[:-4].rstrip(_UNSEEN)
    inner = shown.rstrip(_UNSEEN + _CLOSERS)
    end, own = len(inner), _AS_TYPED.get(language or "", {})
    for size in (3, 2, 1):
        if size <= end and (kind := own.get(inner[-size:]) or _KINDS.get(inner[-size:])):
            start = min(end - size, len(inner.rstrip(inner[-1])))
            return Ending(kind, (start, end), end < len(shown))
    end = len(shown) or len(text)
    return Ending(None, (max(end - 1, 0), end), False)


def has_mark(text: str, kind: str) -> bool:
    """Anywhere in the text."""
    return any(marks in text for marks, own in _KINDS.items() if own == kind)
