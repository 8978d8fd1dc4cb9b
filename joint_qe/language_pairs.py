"""Language pairs as users write them, such as `ro-en`, `en-pt-BR` or `zh_CN-en`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from joint_qe.errors import JointQeError

_FAR = 1000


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
    """The tag for a header such as `de`, `pt-BR` or `German`. `ID` and `No` are not Indonesian and Norwegian."""
    from langcodes import Language, tag_is_valid
    from langcodes.language_lists import CLDR_LANGUAGES

    header = header.strip()
    if re.fullmatch(r"[A-Za-z]{2}([-_]\w{2,4}){0,2}", header):
        return header if header.lower() not in ("id", "no", "nr", "mt") and tag_is_valid(header) else None
    name = re.sub(r"\s*\(.*\)$", "", header).casefold()
    return next(
        (
            tag
            for tag in sorted(CLDR_LANGUAGES)
            if len(tag) == 2 and Language.get(tag).language_name().casefold() == name
        ),
        None,
    )
