"""Some projects put a key such as `basket.total` where the source text belongs, so there is nothing to compare with."""

import regex

_KEY = regex.compile(r"[A-Za-z][A-Za-z\d-]*+(?:[._]++[A-Za-z\d-]++)++")
_WORDS = regex.compile(r"_|[a-z]{2}\d{0,3}\.[a-z]{4}")
"""They tell a key from a version such as v2.1, and from most names of files and hosts."""
_NAME = regex.compile(
    r"[\w-]++(?:[.:/]++[\w-]++)++|[^\W_]++_[\w-]++|[a-z]++(?:[A-Z][a-z\d]++)++|[a-z]++(?:-[a-z]++){2,}+"
)


def is_key(src: str) -> bool:
    return bool(_KEY.fullmatch(src) and _WORDS.search(src)) and not src.startswith("www.")


def may_be_key(src: str) -> bool:
    """It also takes camel case, versions and the names of files, none of which holds a placeholder."""
    return bool(_NAME.fullmatch(src))
