"""Text that says nothing, or nothing new."""

import unicodedata

import regex

from joint_qe.text.words import composed

_UNSPOKEN = regex.compile(r"[\s\p{P}\p{Cf}]+")


def is_empty(text: str) -> bool:
    return all(letter.isspace() or unicodedata.category(letter) == "Cf" for letter in text)


def is_copy(src: str, mt: str) -> bool:
    """Case, spacing and punctuation aside. A line of figures or symbols is no copy, since it has no translation."""
    src, mt = (_UNSPOKEN.sub("", composed(text).casefold()) for text in (src, mt))
    return src == mt and any(map(str.isalpha, src))
