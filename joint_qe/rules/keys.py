"""Some projects put a key such as `basket.total` where the source text belongs, so there is nothing to compare with."""

import regex

from joint_qe.units import Unit

_KEY = regex.compile(r"[A-Za-z][A-Za-z\d-]*+(?:(?:\.|_++)[A-Za-z\d-]++)++")
_WORDS = regex.compile(r"_|[a-z]{2}\d{0,3}\.(?:\d++\.)?[a-z]{4}")
"""They tell a key from a version such as v2.1, and from most names of files and hosts."""
_WITH_ACCESS_KEY = regex.compile(r"[A-Z][a-z-]*+_[a-z-]++")
_LIKE_A_KEY = regex.compile(
    r"[\w-]++(?:[.:/]++[\w-]++)++|[^\W_]++_[\w-]++|[a-z]++(?:[A-Z][a-z\d]++)++|[a-z]++(?:-[a-z]++){2,}+"
)
_NAME = regex.compile(r"[\w-]++")


def is_key(src: str) -> bool:
    is_text = src.startswith("www.") or _WITH_ACCESS_KEY.fullmatch(src)
    return not is_text and bool(_KEY.fullmatch(src) and _WORDS.search(src))


def may_be_key(unit: Unit) -> bool:
    """It may also be text, as `and/or` is. That is enough to excuse markup which only the translation has."""
    src = unit.segment.src
    is_own_name = src == unit.segment.context and _NAME.fullmatch(src)
    return not unit.constraints.syntax and bool(is_own_name or _LIKE_A_KEY.fullmatch(src))
