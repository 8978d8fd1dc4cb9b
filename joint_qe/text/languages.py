"""Language tags. Each multilingual model spells them in its own way, such as `ro_RO`, `ron` or `ron_Latn`."""

from collections.abc import Collection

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

    def fit(code: str) -> tuple[bool, ...]:
        """After the script and the territory, the code that says more wins, such as `arb` over `ara`."""
        stated, full = Language.get(code), in_full(code)
        is_specific = stated.language != full.language
        return full.script == wanted.script, full.territory == wanted.territory, is_specific, bool(stated.script)

    wanted = in_full(lang)
    same = [code for code in sorted(codes) if tag_is_valid(code) and in_full(code).language == wanted.language]
    return max(same, key=fit, default=None)
