"""A right translation beside a wrong one, made from two versions of the same text."""

import random
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from joint_qe.records import Span
from joint_qe.text.spans import marked_runs
from joint_qe.text.words import is_unspaced
from joint_qe.training.datasets.scale import FLAWLESS, PENALTIES, quality_of_penalty
from joint_qe.training.datasets.synthetic.edits import UNRELATED_QUALITY
from joint_qe.training.datasets.synthetic.lexicon import words_of
from joint_qe.training.datasets.synthetic.pairs import Spoiled

EDITED_QUALITY = quality_of_penalty(PENALTIES["minor"])
"""Of a right row that a program changed on both sides, and whose grammar may have slipped."""
_ALL_FOUR_SHARE = 0.2


class Marked(NamedTuple):
    """A text, and where it differs from its other version: nowhere if it only lacks something, None if unknown."""

    text: str
    spans: list[Span] | None


class Change(NamedTuple):
    """One side's two versions. The second is None where it cannot be written in this language."""

    old: Marked
    new: Marked | None = None


class Right(NamedTuple):
    src: str
    mt: str
    quality: float = FLAWLESS


class Group(NamedTuple):
    lang: str
    right: list[Right]
    wrong: list[Spoiled]


def contrast(
    langs: Sequence[str],
    src: Change,
    mt: Change,
    severity: str,
    rng: random.Random,
    new_quality: float = EDITED_QUALITY,
) -> Group | None:
    """Where both sides have both versions, each text is as often right as wrong. Then no side alone tells which."""
    right = [Right(src.old.text, mt.old.text)]
    wrong = [_mismatch(a, b, severity) for a, b in ((src.old, mt.new), (src.new, mt.old)) if a and b]
    if not wrong or any(side.new and side.new.text.casefold() == side.old.text.casefold() for side in (src, mt)):
        return None
    if src.new and mt.new:
        right.append(Right(src.new.text, mt.new.text, new_quality))
        if rng.random() >= _ALL_FOUR_SHARE:
            right, wrong = [rng.choice(right)], [rng.choice(wrong)]
    return Group("-".join(langs), right, wrong)


def _mismatch(src: Marked, mt: Marked, severity: str) -> Spoiled:
    """The more of a string is wrong, the less it is worth, whatever the severity."""
    omissions = [] if mt.spans else src.spans if mt.spans == [] else None
    share = _marked_share(mt if mt.spans else src)
    quality = min(quality_of_penalty(PENALTIES[severity]), max(FLAWLESS * (1 - share), UNRELATED_QUALITY))
    # Empty lists on both sides would say that the row has no error.
    errors = mt.spans if mt.spans or omissions else None
    return Spoiled(src.text, mt.text, severity, errors, omissions if errors is not None else None, quality)


def _marked_share(marked: Marked) -> float:
    words = words_of(marked.text)
    inside = [word for word in words if any(start < word[1] and word[0] < end for start, end in marked.spans or ())]
    return len(inside) / len(words) if words else 0.0


def replacing(text: str, span: Span, new: str) -> Change:
    start, end = span
    return Change(Marked(text, [span]), Marked(text[:start] + new + text[end:], [(start, start + len(new))]))


def between(old: str, new: str) -> Change:
    """Two texts that people wrote, with the words marked that each has and the other lacks."""
    return Change(Marked(old, _own_words(old, new)), Marked(new, _own_words(new, old)))


def _own_words(text: str, other: str) -> list[Span]:
    spans = words_of(text)
    ours, theirs = ([each[start:end].casefold() for start, end in words_of(each)] for each in (text, other))
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    matched = {place for block in blocks for place in range(block.a, block.a + block.size)}
    # A word that has only moved is no difference. A single character is no word.
    is_own = [
        place not in matched and (is_unspaced(word) or ours.count(word) > theirs.count(word))
        for place, word in enumerate(ours)
    ]
    return [(spans[run[0]][0], spans[run[-1]][1]) for run in marked_runs(is_own)]
