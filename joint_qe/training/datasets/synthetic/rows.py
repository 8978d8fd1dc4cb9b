"""Draws the rows of each split. A row's `system` names its kind of error, or is `original`."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import count, islice

from joint_qe.errors import JointQeError
from joint_qe.records import Example, Labels, Segment
from joint_qe.training.datasets.scale import FLAWLESS, PENALTIES, quality_of_penalty
from joint_qe.training.datasets.splitting import split_of
from joint_qe.training.datasets.synthetic import english
from joint_qe.training.datasets.synthetic.corpus import PIVOT, Line
from joint_qe.training.datasets.synthetic.edits import EDITS, UNRELATED_QUALITY
from joint_qe.training.datasets.synthetic.lexicon import Lexicon, words_of
from joint_qe.training.datasets.synthetic.pairs import Pair, Spoiled, Text, cased_like
from joint_qe.training.datasets.synthetic.strings import quotation_marks, short_string, spoil_string

ORIGINAL, SHORT = "original", "short-string"
TEST_LANGUAGES = ("bn", "da", "el", "hu", "vi")

_VALID_SHARE, _TEST_SHARE = 0.05, 0.1
_FROM_ENGLISH, _BETWEEN_OTHERS = 0.58, 0.12
_SHORT_WEIGHT, _TATOEBA_SHARE = 3.5, 0.3
_ORIGINAL_SHARE = 0.6
_MOST_TRIES = 500
_LONGEST_ENGLISH = 170
"""Characters. A short sentence teaches as much as a long one, and sooner."""

Drawn = tuple[str, tuple[str, str], Spoiled]
"""A language pair, a good translation, and the same spoiled."""


class Spoiler:
    """The test split has documents and languages of its own, and every spoiled row there follows its original."""

    def __init__(
        self, lines: Sequence[Line], tatoeba: Sequence[tuple[str, str]], test_languages: Collection[str], seed: int
    ) -> None:
        self._lines, self._seed = lines, seed
        texts = {lang: [line.texts[lang] for line in lines] for lang in lines[0].texts}
        self._lexicons = {lang: Lexicon(texts[PIVOT], own) for lang, own in texts.items()}
        self._quotes = {lang: quotation_marks(own) for lang, own in texts.items()}
        self._tatoeba = [pair for pair in tatoeba if len(pair[0].split()) <= 4]
        others = [lang for lang in texts if lang != PIVOT]
        self._held_out = [lang for lang in others if lang in test_languages] or others
        self._trained = [lang for lang in others if lang not in test_languages] or others
        self._documents: dict[str, list[int]] = defaultdict(list)
        for number, line in enumerate(lines):
            self._documents[line.doc].append(number)

    def rows(self, split: str, size: int) -> Iterator[Example]:
        return islice(self._endless(split), size)

    def _endless(self, split: str) -> Iterator[Example]:
        rng = random.Random(f"{self._seed} {split}")
        numbers = [
            number
            for number, line in enumerate(self._lines)
            if split_of(line.doc, _VALID_SHARE, _TEST_SHARE) == split and len(line.texts[PIVOT]) <= _LONGEST_ENGLISH
        ]
        if not numbers:
            raise JointQeError(f"no document falls in the {split} split; give more documents")
        weights = {kind: weight for kind, (_, weight) in EDITS.items()} | {SHORT: _SHORT_WEIGHT}
        for number in count():
            if not weights:
                raise JointQeError(f"no sentence of the {split} split can be spoiled; give more text")
            (kind,) = rng.choices(list(weights), None if split == "test" else list(weights.values()))
            tries = (self._draw(kind, rng.choice(numbers), split, rng) for _ in range(_MOST_TRIES))
            if not (drawn := next(filter(None, tries), None)):
                del weights[kind]
                continue
            lang, (src, mt), spoiled = drawn
            if split == "test" or kind == SHORT or rng.random() < _ORIGINAL_SHARE:
                labels = Labels(quality_100=FLAWLESS, error_spans=[], omission_spans=[])
                yield Example(Segment(src, mt, id=number, system=ORIGINAL, lang=lang), labels)
            if split == "test" or kind != SHORT or rng.random() < _ORIGINAL_SHARE:
                yield Example(Segment(spoiled.src, spoiled.mt, id=number, system=kind, lang=lang), labels_of(spoiled))

    def _draw(self, kind: str, number: int, split: str, rng: random.Random) -> Drawn | None:
        if kind == SHORT and self._tatoeba and split == "train" and rng.random() < _TATOEBA_SHARE:
            return self._from_tatoeba(rng)
        languages = self._held_out if split == "test" else self._trained
        first, second, draw = rng.choice(languages), rng.choice(languages), rng.random()
        src, mt = (PIVOT, first) if draw < _FROM_ENGLISH else (first, PIVOT if draw < 1 - _BETWEEN_OTHERS else second)
        sentence = self._lines[number].texts[PIVOT]
        words = [sentence[start:end] for start, end in words_of(sentence)]
        pair = Pair(self._text(src, number), self._text(mt, number), words, rng)
        if pair.src.text == pair.mt.text or not (pair.src.words and pair.mt.words):
            return None
        if kind != SHORT:
            spoiled = EDITS[kind][0](pair)
            return (f"{src}-{mt}", (pair.src.text, pair.mt.text), spoiled) if spoiled else None
        if not (good := short_string(pair)) or not (spoiled := spoil_string(pair, *good)):
            return None
        texts = [*good, spoiled.src, spoiled.mt]
        if (style := rng.random()) < 0.6:
            texts = [cased_like("A", text) for text in texts]
        if style < 0.15:
            texts = [text.join(self._quotes[lang]) for text, lang in zip(texts, (src, mt) * 2, strict=True)]
        spoiled = spoiled._replace(src=texts[2], mt=texts[3], errors=[(0, len(texts[3]))])
        return f"{src}-{mt}", (texts[0], texts[1]), spoiled

    def _from_tatoeba(self, rng: random.Random) -> Drawn | None:
        """Everyday strings. The spoiled one has the opposite word in English, or is another string altogether."""
        ending = rng.choice(["", ".!"])
        good, other = ([text.rstrip(ending) for text in rng.choice(self._tatoeba)] for _ in range(2))
        opposed = [(start, end) for start, end in words_of(good[0]) if good[0][start:end] in english.OPPOSITES]
        if opposed:
            start, end = rng.choice(opposed)
            other = [good[0][:start] + (new := rng.choice(english.OPPOSITES[good[0][start:end]])) + good[0][end:]]
        if other[0] == good[0]:
            return None
        quality = 30.0 if opposed else UNRELATED_QUALITY
        if rng.random() < _FROM_ENGLISH:
            errors = None if opposed else [(0, len(good[1]))]
            return "en-de", (good[0], good[1]), Spoiled(other[0], good[1], "critical", errors, [], quality)
        span = (start, start + len(new)) if opposed else (0, len(other[0]))
        return "de-en", (good[1], good[0]), Spoiled(good[1], other[0], "critical", [span], [], quality)

    def _text(self, lang: str, number: int) -> Text:
        line, lexicon = self._lines[number], self._lexicons[lang]
        others = [self._lines[other].texts[lang] for other in self._documents[line.doc]]
        return Text(line.texts[lang], lexicon.links(number), lexicon, [o for o in others if o != line.texts[lang]])


def labels_of(spoiled: Spoiled) -> Labels:
    quality = spoiled.quality or quality_of_penalty(PENALTIES[spoiled.severity])
    return Labels(quality_100=round(quality, 2), error_spans=spoiled.spans("mt"), omission_spans=spoiled.spans("src"))
