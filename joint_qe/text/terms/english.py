"""English inflection. Its stemmer also joins `organ` with `organise`, so here it only confirms a guess."""

import re
from collections.abc import Callable

_PLURALS = (("s", ""), ("es", ""), ("ies", "y"))
_PARTICIPLES = (("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e"))
_DOUBLED = re.compile(r"(.)\1(?:ed|ing)$")
_IRREGULAR = (("children", "child"), ("men", "man"), ("ves", "f"), ("ives", "ife"), ("ices", "ex"), ("rices", "rix"))
_AFTER_A_HISS = (("ses", "s"), ("ses", "sis"), ("zzes", "z"))
_OWN_PLURALS = {"people": "person", "mice": "mouse", "feet": "foot", "teeth": "tooth", "criteria": "criterion"}
_SHORTEST = 3


def singulars(word: str, stem: Callable[[str], str]) -> list[str]:
    """`city` for `cities`, and nothing for `news`. Some are no words, and then no glossary has them."""
    if word in _OWN_PLURALS:
        return [_OWN_PLURALS[word]]
    found = _confirmed(word, _without(word, _PLURALS), stem)
    if len(word) == _SHORTEST and word.endswith("s") and word[1] not in "aeiou":  # as in `PCs` and `IDs`
        found.append(word[:-1])
    return found + [guess for guess in _without(word, _IRREGULAR + _AFTER_A_HISS) if len(guess) >= _SHORTEST]


def infinitives(word: str, stem: Callable[[str], str]) -> list[str]:
    """`hope` for `hoping`, and `hop` for `hopping`."""
    return _confirmed(word, [*_without(word, _PARTICIPLES), _DOUBLED.sub(r"\1", word)], stem)


def _without(word: str, endings: tuple[tuple[str, str], ...]) -> list[str]:
    return [word.removesuffix(ending) + own for ending, own in endings if word.endswith(ending)]


def _confirmed(word: str, guesses: list[str], stem: Callable[[str], str]) -> list[str]:
    return [guess for guess in guesses if guess != word and len(guess) >= _SHORTEST and stem(guess) == stem(word)]
