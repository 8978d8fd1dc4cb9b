"""Ordinary English words, and the languages that use each one as it is. `experiments/english_words.py` lists them."""

from functools import cache
from importlib.resources import files
from typing import NamedTuple

_BORROWS_FREELY = frozenset({"tl"})
_OTHER_SCRIPTS = frozenset({"ar", "el", "fa", "he", "hi", "ja", "ko", "ru", "th", "uk", "zh"})
_MOST_LANGUAGES = 30
_ENDINGS = [("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e")]
_SPELLINGS = {"fil": "tl", "no": "nb", "nn": "nb"}


class EnglishWord(NamedTuple):
    """`is_label` says that apps show it alone, as they do Cancel."""

    is_label: bool
    languages: frozenset[str]

    @property
    def is_brand(self) -> bool:
        """Languages with scripts of their own keep it in Latin letters, as they do Apple, or most keep it, as Tom."""
        return len(self.languages & _OTHER_SCRIPTS) >= 3 or len(self.languages) >= _MOST_LANGUAGES

    def is_used_in(self, target: str | None, fewest: int = 1) -> bool:
        """If the target is not named, or not in the list, it is whether at least `fewest` languages use the word."""
        if target and _language(target) in _languages():
            return _language(target) in self.languages
        return len(self.languages - _BORROWS_FREELY) >= fewest


def english_word(word: str) -> EnglishWord | None:
    """An inflected word that the list lacks is found by its stem."""
    words, word = _words(), word.lower().replace("’", "'")
    stems = (word.removesuffix(ending) + added for ending, added in _ENDINGS if word.endswith(ending))
    return words.get(word) or next((words[stem] for stem in stems if len(stem) > 3 and stem in words), None)


@cache
def _language(tag: str) -> str:
    from langcodes import Language, tag_is_valid

    language = (Language.get(tag).language if tag_is_valid(tag) else None) or tag
    return _SPELLINGS.get(language, language)


@cache
def _words() -> dict[str, EnglishWord]:
    lines = files(__package__).joinpath("english_words.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines)
    return {word: EnglishWord(is_label == "1", frozenset(languages.split())) for word, is_label, languages in rows}


@cache
def _languages() -> frozenset[str]:
    return frozenset(language for word in _words().values() for language in word.languages)
