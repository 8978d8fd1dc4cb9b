"""Which of the languages of a file `--lang` chooses."""

from collections.abc import Iterable

from joint_qe.language_pairs import closest_language

OTHER_LANGUAGES = "in other languages"
"""Why the rest are left alone."""


def chosen_locales(wanted: str, stated: Iterable[str]) -> set[str]:
    """`pt` chooses every Portuguese. `pt-PT` chooses only the nearest that the file has, however that is spelled."""
    from langcodes import Language, tag_is_valid

    related = sorted(tag for tag in set(stated) if closest_language(wanted, [tag]))
    if not (related and tag_is_valid(wanted) and Language.get(wanted).territory):
        return set(related)

    def in_full(tag: str) -> str:
        return str(Language.get(tag).maximize()) if tag_is_valid(tag) else tag

    nearest = in_full(closest_language(wanted, related) or wanted)
    return {tag for tag in related if in_full(tag) == nearest}
