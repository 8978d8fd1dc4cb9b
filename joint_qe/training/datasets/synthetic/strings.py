"""Strings of one to three words, as on a button or in a table. Rated data has none, so a model would fear them."""

from collections import Counter
from collections.abc import Sequence

import regex

from joint_qe.training.datasets.synthetic import english
from joint_qe.training.datasets.synthetic.edits import COPY_QUALITY, UNRELATED_QUALITY
from joint_qe.training.datasets.synthetic.pairs import Pair, Spoiled, cased_like

_QUOTE = r"[\"\p{Pi}\p{Pf}„「」]"
_QUOTED = regex.compile(rf"({_QUOTE}\s?)(?:(?!{_QUOTE}).)+?(\s?{_QUOTE})")


def quotation_marks(texts: Sequence[str]) -> tuple[str, str]:
    """The opening and closing marks that a language's sentences use most."""
    marks = Counter(match.groups() for text in texts if (match := _QUOTED.search(text)))
    opening, closing = marks.most_common(1)[0][0] if marks else ('"', '"')
    return opening, closing


def short_string(pair: Pair) -> tuple[str, str] | None:
    """A word, a name or a figure, or up to three words that stand together on both sides."""
    if pair.rng.random() < 0.1:
        figure = pair.rng.choice(["{}", "{}%", "{}.{}", "{}:{}", "{} x {}", "{}-{}", "{} MB", "v{}.{}"])
        text = figure.format(*(pair.rng.randint(1, 10 ** pair.rng.randint(1, 3)) for _ in range(2)))
        return text, text
    for first in pair.positions():
        positions = range(first, min(first + pair.rng.choice([1, 1, 2, 3]), len(pair.english)))
        words = [pair.english[position] for position in positions]
        if not (first and all(english.is_content(word) or english.is_name(word) for word in (words[0], words[-1]))):
            continue
        strings = []
        for side in (pair.src, pair.mt):
            spans = sorted(side.links[position] for position in positions if position in side.links)
            is_sure = len(words) > 1 or words[0] in side.lexicon.translations or english.is_name(words[0])
            if is_sure and len(spans) == len(words):
                text = side.at((spans[0][0], spans[-1][1]))
                strings += [text] * (len(text) - sum(end - start for start, end in spans) <= 5 * (len(words) - 1))
        if len(strings) == 2:
            return strings[0], strings[1]
    return None


def spoil_string(pair: Pair, src: str, mt: str) -> Spoiled | None:
    """Another figure, the opposite word, any other word, or the source itself."""
    if not any(map(str.isalpha, src.replace("MB", "").replace("v", "").replace("x", ""))):
        other = regex.sub(r"\d+", lambda match: str(int(match[0]) + pair.rng.randint(1, 30)), mt, count=1)
        return _wholly_wrong(src, other, 15.0) if other != mt else None
    if src.islower() and src[:3] != mt[:3].lower() and pair.rng.random() < 0.25:
        return _wholly_wrong(src, src, COPY_QUALITY)
    meanings = [word for word, own in pair.src.lexicon.translations.items() if own == src]
    known = pair.mt.lexicon.translations
    opposites = [known[other] for word in meanings for other in english.OPPOSITES.get(word, ()) if other in known]
    others = opposites or [new for word, new in known.items() if english.is_content(word) and word not in meanings]
    if not (others := [new for new in others if new[:3].casefold() != mt[:3].casefold()]):
        return None
    return _wholly_wrong(src, cased_like(mt, pair.rng.choice(others)), UNRELATED_QUALITY)


def _wholly_wrong(src: str, mt: str, quality: float) -> Spoiled:
    return Spoiled(src, mt, "critical", [(0, len(mt))], [], quality)
