"""A language without its script and its region, for looking up its customs."""

import re
from functools import lru_cache


@lru_cache(maxsize=1024)
def base_language(tag: str | None) -> str | None:
    """`pt` for `pt_BR`, `de` for `deu`, and `he` for the retired `iw`."""
    from langcodes import Language, tag_is_valid

    if not tag:
        return None
    first = re.split("[-_@]", tag)[0].lower()
    return Language.get(first).prefer_macrolanguage().language if tag_is_valid(first) else first
