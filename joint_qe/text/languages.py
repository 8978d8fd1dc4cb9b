"""Language tags. Each multilingual model spells them in its own way, such as `ro_RO`, `ron` or `ron_Latn`."""

from collections.abc import Collection
from functools import cache

from joint_qe.errors import JointQeError

# NLLB's Pashto is the southern one, and Unicode's data takes the northern one as the standard.
_STANDS_FOR = {"pbt": "ps"}


def match_language(lang: str, codes: Collection[str]) -> str | None:
    """The code, among a model's, that stands best for `lang`. None if the model lacks that language."""
    from langcodes import Language, tag_is_valid

    if lang in codes:
        return lang
    if len(spelled := [code for code in codes if code.partition("_")[0] == lang]) == 1:
        return spelled[0]
    if not tag_is_valid(lang) or Language.get(lang).language is None:
        return None

    def in_full(code: str) -> Language:
        language = Language.get(code).prefer_macrolanguage()
        return language.update_dict({"language": _STANDS_FOR.get(code[:3], language.language)}).maximize()

    def implies_script(code: str) -> bool:
        return bool(Language.get(code).script or Language.get(code).territory)

    def is_eligible(code: str) -> bool:
        full = in_full(code)
        is_other_script = implies_script(lang) and implies_script(code) and full.script != wanted.script
        return full.language == wanted.language and not is_other_script

    def fit(code: str) -> tuple[bool, ...]:
        """After the script and the territory, `arb` beats the vaguer `ara`, and `ron` beats the retired `mol`."""
        stated, full = Language.get(code), in_full(code)
        is_specific, is_current = stated.language != full.language, code[:3] == stated.to_alpha3()
        is_same = full.script == wanted.script, full.territory == wanted.territory
        return *is_same, is_specific, is_current, bool(stated.script)

    wanted = in_full(lang)
    same = [code for code in sorted(codes) if tag_is_valid(code) and is_eligible(code)]
    return max(same, key=fit, default=None)


def is_same_language(lang: str, code: str) -> bool:
    return match_language(lang, [code]) is not None


def may_cover(name: str, lang: str) -> bool:
    """Whether a model whose language has this name may translate `lang`. A group's members are not checked."""
    from langcodes import Language, tag_is_valid
    from langcodes.data_dicts import MACROLANGUAGES

    if is_same_language(lang, name):
        return True
    if len(name) == len(lang) == 2:
        return False
    if not (tag_is_valid(name) and tag_is_valid(lang)) or name in _groups():
        return True
    ours, theirs = (
        {code, MACROLANGUAGES.get(code or "")} for code in (Language.get(tag).language for tag in (name, lang))
    )
    return bool(ours & theirs - {None})


@cache
def _groups() -> set[str]:
    """Codes such as `gem`, for the Germanic languages, and `mul`, for several."""
    from langcodes.registry_parser import parse_registry

    return {entry["Subtag"] for entry in parse_registry() if entry.get("Scope") in ("collection", "special")}


def language_name(lang: str) -> str:
    """In English, such as `Portuguese (Brazil)`."""
    from langcodes import Language, tag_is_valid

    if not tag_is_valid(lang):
        raise JointQeError(f"{lang!r} is not a language's code; give --lang two codes, such as ro-en")
    return Language.get(lang).display_name()
