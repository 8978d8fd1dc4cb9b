"""Each kind of error. An edit returns None for a sentence that it cannot spoil."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import regex

from joint_qe.text.words import is_unspaced
from joint_qe.training.datasets.synthetic import english
from joint_qe.training.datasets.synthetic.lexicon import stem, words_of
from joint_qe.training.datasets.synthetic.pairs import Pair, Spoiled, Text

UNRELATED_QUALITY, COPY_QUALITY = 3.0, 5.0
_CLAUSE = regex.compile(r"[,;:，、،]\s*[^\d,;:，、،][^,;:，、،]{8,}?(?=[,;:，、،]|\W*$)")
_FEWEST_WORDS = 6


def _from_table(table: Mapping[str, Sequence[str]], severity: str, pair: Pair) -> Spoiled | None:
    for side in pair.either_side():
        for position in pair.positions():
            word = pair.english[position]
            others = table.get(word) or table.get(word.lower() if position == 0 else "", ())
            known = [side.lexicon.translations[other] for other in others if other in side.lexicon.translations]
            if known and (spoiled := pair.substitute(side, position, pair.rng.choice(known), severity)):
                return spoiled
    return None


def change_number(pair: Pair) -> Spoiled | None:
    """In digits, or in words, with dates and lengths of time."""
    figures = [position for position in pair.positions() if pair.english[position].isdigit()]
    side = pair.either_side()[0]
    if not figures or figures[0] not in side.links or not (old := side.at(side.links[figures[0]])).isdigit():
        return _from_table(english.NUMBERS, "critical", pair)
    place = pair.rng.randrange(len(old))
    new = pair.rng.choice([old[:place] + digit + old[place + 1 :] for digit in "123456789"] + [old + "0"] * 2)
    return pair.substitute(side, figures[0], new, "critical")


def _from_lexicon(is_fit: Callable[[str], bool], severity: str, pair: Pair) -> Spoiled | None:
    """A word with the same ending is likely to fit the grammar."""
    side = pair.either_side()[0]
    for position in pair.positions():
        if position and is_fit(word := pair.english[position]) and position in side.links:
            old = side.at(side.links[position])
            others = {
                new
                for other, new in side.lexicon.translations.items()
                if other[:4] != word[:4] and new[:3] != old[:3] and is_fit(other)
            }
            fitting = {new for new in others if new[-2:] == old[-2:] and word.islower()} or others
            if fitting and (spoiled := pair.substitute(side, position, pair.rng.choice(sorted(fitting)), severity)):
                return spoiled
    return None


def change_negation(pair: Pair) -> Spoiled | None:
    """Take one out, or put one into an English side."""
    negations = [position for position, word in enumerate(pair.english) if word in english.NEGATIONS]
    for side in pair.either_side():
        if negations and negations[0] in side.links:
            spoiled = pair.delete(side, side.links[negations[0]], "critical")
            return spoiled._replace(errors=None) if side is pair.mt else spoiled
        if negations or any(word.endswith(("n't", "n’t")) for word in pair.english):
            continue
        for position in pair.positions():
            span = side.links.get(position)
            if span and position and pair.english[position] in english.AUXILIARIES and side.lexicon.is_english:
                changed = side.replaced((span[1], span[1]), " not")
                if side is pair.mt:
                    return Spoiled(pair.src.text, changed, "critical", [(span[0], span[1] + len(" not"))], [])
                return Spoiled(changed, pair.mt.text, "critical", None, [(span[1] + 1, span[1] + len(" not"))])
    return None


def drop_modifier(pair: Pair) -> Spoiled | None:
    """An adverb, or the first of two words after a determiner."""
    words = ["", *pair.english, ""]
    for position in pair.positions():
        before, word, after = words[position : position + 3]
        is_modifier = word.endswith("ly") or (before in english.DETERMINERS and english.is_content(after))
        if is_modifier and english.is_content(word) and position in pair.mt.links.keys() & pair.src.links.keys():
            return pair.delete(pair.mt, pair.mt.links[position], "major", quality=75.0)
    return None


def drop_clause(pair: Pair) -> Spoiled | None:
    if not (clauses := [match.span() for match in _CLAUSE.finditer(pair.mt.text)]):
        return None
    start, end = pair.rng.choice(clauses)
    return pair.delete(pair.mt, (start, end), "major", _quality_without((end - start) / len(pair.mt.text)))


def cut_in_half(pair: Pair) -> Spoiled | None:
    """With or without the full stop."""
    if len(words := pair.mt.words) < _FEWEST_WORDS:
        return None
    start = words[round(len(words) * pair.rng.uniform(0.35, 0.7)) - 1][1]
    end = pair.rng.choice([words[-1][1], len(pair.mt.text)])
    return pair.delete(pair.mt, (start, end), "critical", _quality_without(1 - start / len(pair.mt.text)))


def drop_sentence(pair: Pair) -> Spoiled | None:
    """The source gains one."""
    if not (short := [other for other in pair.src.others if len(other) <= len(pair.src.text)]):
        return None
    src, span = _joined(pair, pair.src, pair.rng.choice(short))
    return Spoiled(src, pair.mt.text, "critical", [], [span], _quality_without((span[1] - span[0]) / len(src)))


def add_phrase(pair: Pair) -> Spoiled | None:
    """A clause of another sentence, or the source loses one of its own."""
    if pair.rng.random() < 0.4 and (own := [match.span() for match in _CLAUSE.finditer(pair.src.text)]):
        return pair.delete(pair.src, pair.rng.choice(own), "major", quality=55.0)
    clauses = [clause for other in pair.mt.others for clause in _CLAUSE.findall(other) if len(clause) < 60]
    if not clauses or not pair.mt.words:
        return None
    clause = pair.rng.choice(clauses)
    place = pair.rng.choice([pair.mt.words[-1][1], *(match.start() for match in _CLAUSE.finditer(pair.mt.text))])
    span = (place + len(clause) - len(clause[1:].lstrip()), place + len(clause))
    return Spoiled(pair.src.text, pair.mt.replaced((place, place), clause), "major", [span], [], 55.0)


def repeat_phrase(pair: Pair) -> Spoiled | None:
    if len(words := pair.mt.words) < _FEWEST_WORDS:
        return None
    first = pair.rng.randrange(len(words) - 1)
    start, end = words[first][0], words[min(first + pair.rng.randint(1, 4), len(words) - 1)][1]
    times = pair.rng.choice([1, 1, 1, 2, 4])
    added = (pair.mt.space + pair.mt.at((start, end))) * times
    span = (end + len(pair.mt.space), end + len(added))
    return Spoiled(pair.src.text, pair.mt.replaced((end, end), added), "major", [span], [], 76.0 - 12 * times)


def swap_sentence(pair: Pair) -> Spoiled | None:
    """For one of the same document and of much the same length."""
    if not (others := sorted(pair.mt.others, key=lambda other: abs(len(other) - len(pair.mt.text)))[:3]):
        return None
    mt = pair.rng.choice(others)
    return Spoiled(pair.src.text, mt, "critical", [(0, len(mt))], None, UNRELATED_QUALITY)


def leave_untranslated(pair: Pair) -> Spoiled | None:
    """One word, the second half, or all."""
    src, mt, draw = pair.src, pair.mt, pair.rng.random()
    if draw < 0.35 and min(len(src.words), len(mt.words)) >= _FEWEST_WORDS:
        kept, copied = (side.words[len(side.words) // 2][0] if draw < 0.2 else 0 for side in (mt, src))
        text = mt.text[:kept] + src.text[copied:]
        return Spoiled(src.text, text, "critical", [(kept, len(text))], [], 30.0 if kept else COPY_QUALITY)
    for position in pair.positions():
        if english.is_content(pair.english[position]) and position in src.links.keys() & mt.links.keys():
            word, translated = src.at(src.links[position]), mt.at(mt.links[position])
            if word[:4].casefold() != translated[:4].casefold():
                return pair.substitute(mt, position, word, "major")
    return None


def change_ending(pair: Pair) -> Spoiled | None:
    """Another form of the same word, from the same document."""
    forms = {other[start:end] for other in pair.mt.others for start, end in words_of(other)}
    for start, end in pair.rng.sample(pair.mt.words, len(pair.mt.words)):
        old = pair.mt.at((start, end))
        kin = sorted(new for new in forms if stem(new) == stem(old) and new[0] == old[0] and new.lower() != old.lower())
        if kin and not is_unspaced(old):
            new = pair.rng.choice(kin)
            return Spoiled(
                pair.src.text, pair.mt.replaced((start, end), new), "minor", [(start, start + len(new))], [], 82.0
            )
    return None


def _joined(pair: Pair, side: Text, sentence: str) -> tuple[str, tuple[int, int]]:
    if pair.rng.random() < 0.3:
        return sentence + side.space + side.text, (0, len(sentence))
    text = side.text + side.space + sentence
    return text, (len(text) - len(sentence), len(text))


def _quality_without(share: float) -> float:
    """Losing a tenth of the text is a major error, and losing half of it leaves little worth."""
    return max(78.0 - 100 * share, 10.0)


Edit = Callable[[Pair], Spoiled | None]

EDITS: dict[str, tuple[Edit, float]] = {
    "number": (change_number, 2),
    "name": (partial(_from_lexicon, english.is_name, "critical"), 2),
    "pronoun": (partial(_from_table, english.PRONOUNS, "major"), 1.5),
    "negation": (change_negation, 2.5),
    "opposite": (partial(_from_table, english.OPPOSITES, "critical"), 4),
    "wrong-word": (partial(_from_lexicon, english.is_content, "major"), 4),
    "wrong-form": (change_ending, 1),
    "dropped-modifier": (drop_modifier, 1.5),
    "dropped-clause": (drop_clause, 1),
    "dropped-half": (cut_in_half, 1.2),
    "dropped-sentence": (drop_sentence, 0.4),
    "added": (add_phrase, 1),
    "repeated": (repeat_phrase, 0.7),
    "unrelated": (swap_sentence, 0.7),
    "untranslated": (leave_untranslated, 1.3),
}
"""Each kind's edit, and its weight in the training rows. Errors of one word are the hardest to learn."""
