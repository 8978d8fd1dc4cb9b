"""Language pairs as users write them, such as `ro-en`, `en-pt-BR` or `zh_CN-en`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any

from joint_qe.errors import JointQeError

_FAR = 1000
_LONGEST_HEADER, _MOST_WORDS_IN_A_NAME = 80, 4
_NO_CODES = frozenset({"id", "no", "nr", "mt", "cat", "est", "geo", "ind", "mac", "mar", "may", "mon", "per", "tel"})
"""As headers, these are far more often words than codes."""
_ROLES = frozenset({"source", "target", "original", "translation", "term", "terms", "text"})
_SCRIPTS = frozenset({"Hans", "Hant", "Latn", "Cyrl", "Arab", "Deva", "Guru", "Mong"})
"""Those that tell two forms of one language apart."""
_SHORT_NAMES = {"prc": "CN", "mainland": "CN", "usa": "US", "latam": "419", "simp": "Hans", "trad": "Hant"}


@lru_cache(maxsize=256)
def split_pair(lang: str) -> tuple[str, str]:
    """With one hyphen, the two sides may be any names, since a fairseq engine's are its user's own."""
    parts = lang.split("-")
    splits = [("-".join(parts[:cut]), "-".join(parts[cut:])) for cut in range(1, len(parts))] if all(parts) else []
    for is_plausible in (_is_valid, _is_cased_as_usual, _has_its_main_territory):
        if len(splits) > 1:
            plausible = [sides for sides in splits if all(map(is_plausible, sides))]
            splits = plausible if plausible or is_plausible is _is_valid else splits
    if not splits:
        raise JointQeError(f"{lang!r} is not a language pair; write source-target, such as ro-en or en-pt-BR")
    if len(splits) > 1:
        spellings = " or ".join("-".join(side.replace("-", "_") for side in sides) for sides in splits)
        raise JointQeError(f"{lang!r} can be read as more than one language pair; write {spellings}")
    return splits[0]


def _is_valid(tag: str) -> bool:
    from langcodes import Language, tag_is_valid

    # The standard would also read `en-deu` as one tag.
    return tag_is_valid(tag) and not Language.get(tag, normalize=False).extlangs


def _is_cased_as_usual(tag: str) -> bool:
    from langcodes import Language

    return str(Language.get(tag, normalize=False)) == tag.replace("_", "-")


def _has_its_main_territory(tag: str) -> bool:
    from langcodes import Language

    stated = Language.get(tag)
    return stated.territory in (None, Language.make(stated.language, script=stated.script).maximize().territory)


def closest_language(wanted: str, available: Iterable[str]) -> str | None:
    """The tag of the same language that is nearest by CLDR, as `pt-PT` is to `pt-AO`. Another script never serves."""
    distances = {tag: distance for tag in available if (distance := _distance(wanted, tag)) is not None}
    return min(distances, key=distances.__getitem__, default=None)


def pairs_agree(first: str, second: str) -> bool:
    """Whether two pairs name the same languages, as `en-de` and `en_US-de_AT` do."""
    sides = zip(split_pair(first), split_pair(second), strict=True)
    return all(_distance(*tags) is not None for tags in sides)


@lru_cache(maxsize=1024)
def _distance(wanted: str, tag: str) -> int | None:
    """None for another language, or for another script where both tags imply one."""
    from langcodes import Language, tag_distance, tag_is_valid

    if wanted.lower().replace("_", "-") == tag.lower().replace("_", "-"):
        return -1
    if not (tag_is_valid(wanted) and tag_is_valid(tag)):
        return _FAR if re.split("[-_]", wanted.lower())[0] == re.split("[-_]", tag.lower())[0] else None
    stated = [Language.get(each).prefer_macrolanguage() for each in (wanted, tag)]
    ours, theirs = (language.maximize() for language in stated)
    is_same_language = ours.language == theirs.language or {ours.language, theirs.language} == {"no", "nb"}
    is_other_script = ours.script != theirs.script and all(each.script or each.territory for each in stated)
    return tag_distance(wanted, tag) if is_same_language and not is_other_script else None


@lru_cache(maxsize=1024)
def language_of_header(header: str) -> str | None:
    """The tag for a header such as `de`, `pt-BR`, `Deutsch` or `Chinese (Traditional)`, but not `German notes`."""
    tag, other_words = split_header(header)
    in_brackets = header_words(header.partition("(")[2]) if tag else []
    return tag if set(other_words) <= {*_ROLES, *in_brackets} else None


def header_words(header: str) -> list[str]:
    return re.findall(r"""[^\s_\-–()\[\]（）,，:/.*?"]+""", unicodedata.normalize("NFC", header).casefold())


@lru_cache(maxsize=1024)
def split_header(header: str) -> tuple[str | None, tuple[str, ...]]:
    """The language that a header names, with its script and region, and the header's other words."""
    from langcodes import Language

    if len(header := header.strip()) > _LONGEST_HEADER:
        return None, ()
    is_code = re.fullmatch(r"[A-Za-z]{2}([-_]\w{2,4}){0,2}", header) and header.lower() not in _NO_CODES
    if is_code and _is_valid(header):
        return header, ()
    words = header_words(header)
    found = _find_name(words, "language") or _find_code(words)
    if not found:
        return None, tuple(words)
    tag, place = found
    language, name, words = Language.get(tag), words[place], words[: place.start] + words[place.stop :]
    own_codes = [word for word in words if _codes().get(word) == language.language]
    if own_codes and name != own_codes[:1]:
        words.remove(own_codes[0])  # as in `Ukrainian (uk)`
    for kind in ("territory", "script"):  # in this order, for `Latin America`
        if found := _find_name(words, kind):
            language = language.update_dict({kind: found[0]})
            del words[found[1]]
    other_words = []
    for word in words:
        if narrower := _narrowed(language, " ".join(name), word):
            language = narrower
        else:
            other_words.append(word)
    return str(language), tuple(other_words)


def _find_name(words: Sequence[str], kind: str) -> tuple[str, slice] | None:
    """The code of the longest run of words that names a `language`, a `territory` or a `script`, and its place."""
    for size in range(min(len(words), _MOST_WORDS_IN_A_NAME), 0, -1):
        for start in range(len(words) - size + 1):
            if code := _code_of(" ".join(words[start : start + size]), kind):
                return code, slice(start, start + size)
    return None


def _code_of(name: str, kind: str) -> str | None:
    """Among thousands of rare languages, many an ordinary word is a name, so only common ones count."""
    from langcodes.language_lists import CLDR_LANGUAGES

    if name.isascii() and len(name) < 4 and name not in ("uk", "lao"):
        return None
    for written_in in ("en", "und"):
        for code in (value.decode() for value in _names(kind, written_in).get(name, ())):
            base = code.partition("-")[0]
            is_common_language = base in CLDR_LANGUAGES or (len(base) == 2 and written_in == "en")
            if {"language": is_common_language, "script": code in _SCRIPTS, "territory": True}[kind]:
                return str(code)
    return None


@cache
def _names(kind: str, written_in: str) -> Any:
    """`und` is every language. `langcodes.find` reads these too, but takes `Polished` for Polish."""
    from language_data.names import load_trie
    from language_data.util import data_filename

    return load_trie(data_filename(f"trie/{written_in}/name_to_{kind}.marisa"))


def _find_code(words: Sequence[str]) -> tuple[str, slice] | None:
    return next(((_codes()[word], slice(n, n + 1)) for n, word in enumerate(words) if word in _codes()), None)


@cache
def _codes() -> dict[str, str]:
    """The common languages, by their codes of two and three letters."""
    from langcodes import Language
    from langcodes.language_lists import CLDR_LANGUAGES

    spellings = ((tag, Language.get(tag)) for tag in CLDR_LANGUAGES - {"und"})
    return {
        code: tag
        for tag, language in spellings
        for code in {tag, language.to_alpha3(), language.to_alpha3(variant="B")} - _NO_CODES
    }


def _narrowed(language: Any, name: str, word: str) -> Any:
    """The language as one more word of its header narrows it: `Brazilian`, `BR` or `Hant`. None if it does not."""
    from langcodes import Language, tag_is_valid

    if _code_of(word, "language") == language.language:
        return language
    if (variety := _code_of(f"{word} {name}", "language")) and variety.startswith(f"{language.language}-"):
        return language.update(Language.get(variety))
    subtag = _SHORT_NAMES.get(word, word)
    if not (re.fullmatch(r"[A-Za-z]{2}|\d{3}|[A-Za-z]{4}", subtag) and tag_is_valid(f"{language.language}-{subtag}")):
        return None
    narrower = Language.get(f"{language.language}-{subtag}")
    is_spoken_there = narrower.territory and (subtag.isdigit() or narrower.speaking_population())  # `German MT` is not
    return language.update(narrower) if is_spoken_there or narrower.script in _SCRIPTS else None
