"""Slips to plant in a translation. Each gives the spoilt text, or None if the string has no place for it."""

import random
import re
from collections.abc import Callable

Slip = Callable[[str, str, random.Random], str | None]

_END_MARK = re.compile(r" ?(?:\.\.\.|[.?!:…。？！：।؟۔])$")
_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?!\S)")


def _replaced(pattern: str, by: str, text: str, chance: random.Random) -> str | None:
    """One of the pattern's matches, drawn at random, is replaced."""
    matches = list(re.finditer(pattern, text))
    if not matches:
        return None
    match = chance.choice(matches)
    return text[: match.start()] + match.expand(by) + text[match.end() :]


def _in_both(pattern: str, by: str) -> Slip:
    def slip(src: str, mt: str, chance: random.Random) -> str | None:
        return _replaced(pattern, by, mt, chance) if re.search(pattern, src) else None

    return slip


def _anywhere(pattern: str, by: str) -> Slip:
    return lambda _src, mt, chance: _replaced(pattern, by, mt, chance)


def _space_added(src: str, mt: str, chance: random.Random) -> str | None:
    return chance.choice([f" {mt}", f"{mt} "]) if (src, mt) == (src.strip(), mt.strip()) else None


def _mark_added(src: str, mt: str, chance: random.Random) -> str | None:
    return mt + chance.choice(".?!:") if src[-1].isalnum() and mt[-1].isalnum() else None


def _question_made_statement(src: str, mt: str, _chance: random.Random) -> str | None:
    marks = {"?": ".", "？": "。", "؟": "."}
    return mt[:-1].rstrip() + marks[mt[-1]] if src.endswith("?") and mt[-1] in marks else None


def _quote_lost(src: str, mt: str, chance: random.Random) -> str | None:
    marks = r"""["“”„«»「」]|(?<!\w)['‘’]|['‘’](?!\w)"""
    is_quoted = all(len(re.findall(marks, text)) > 1 for text in (src, mt))
    return _replaced(marks, "", mt, chance) if is_quoted else None


def _access_key_lost(src: str, mt: str, chance: random.Random) -> str | None:
    """In a name such as `file_name` or `FILE_NAME`, the marker stands between two words, and is no key."""
    for marker in "&_":
        marked = [re.findall(rf"\w*{marker}\w+\b(?!;)", text) for text in (src, mt)]
        if (
            src.count(marker) == mt.count(marker) == 1
            and all(marked)
            and not re.search(r"\w{3}_[A-Z]|[a-z]{3}_\w{3}", src)
        ):
            return _replaced(rf" ?\({marker}\w\)|{marker}", "", mt, chance)
    return None


def _option_translated(src: str, mt: str, chance: random.Random) -> str | None:
    options = [option for option in re.findall(r"--[a-z][a-z-]+", src) if option in mt]
    words = [word.lower() for word in _WORD.findall(mt) if len(word) > 3 and word.lower() not in src.lower()]
    return mt.replace(chance.choice(options), f"--{chance.choice(words)}") if options and words else None


def _quote_escaped(src: str, mt: str, chance: random.Random) -> str | None:
    escape = chance.choice(['\\"', "&quot;"])
    return mt.replace('"', escape) if '"' in mt and not re.search("[<&\\\\]", src) else None


SLIPS: dict[str, Slip] = {
    "A space at an edge is lost": _in_both(r"\A +| +\Z", ""),
    "A space at an edge is added": _space_added,
    "A line break at an edge is lost": _in_both(r"\A\n+|\n+\Z", ""),
    "A line break inside is lost": _in_both(r"(?<=\S)\n+(?=\S)", " "),
    "The end mark is lost": _in_both(_END_MARK.pattern, ""),
    "An end mark is added": _mark_added,
    "A question becomes a statement": _question_made_statement,
    "A space is doubled": _anywhere(r"(?<=\S) (?=\S)", "  "),
    "A word is doubled": _anywhere(_WORD.pattern, r"\g<0> \g<0>"),
    "A bracket is lost": _in_both(r"(?<!%)\((?![&_]\w\))|(?<![&_]\w)\)(?![sdr])|[\[\]（）]", ""),
    "A quotation mark is lost": _quote_lost,
    "The access key is lost": _access_key_lost,
    "A line break is escaped twice": _in_both(r"(?<=\S)\n(?=\S)", r"\\n"),
    "Quotation marks are escaped": _quote_escaped,
    "An option is translated": _option_translated,
    "A tag is lost": _in_both(r"</(?:a|b|i|em|strong|code|span|p|small|big)>", ""),
    "A link's target is changed": _in_both(r"""(href=["']|\]\((?=http))""", r"\1x"),
}
