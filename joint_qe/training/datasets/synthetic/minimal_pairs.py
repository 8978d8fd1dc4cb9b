"""Draws groups of right and wrong rows. A row's `system` names its kind of error, or is `original`."""

import random
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

from joint_qe.errors import JointQeError
from joint_qe.records import Example, Labels, Segment
from joint_qe.training.datasets.synthetic import intrusions, removals
from joint_qe.training.datasets.synthetic.contrasts import Group
from joint_qe.training.datasets.synthetic.corpus import PIVOT
from joint_qe.training.datasets.synthetic.entries import source_key
from joint_qe.training.datasets.synthetic.masked_words import FluentWords, WordProposer
from joint_qe.training.datasets.synthetic.material import Drawer, Material
from joint_qe.training.datasets.synthetic.neighbours import Neighbours
from joint_qe.training.datasets.synthetic.rows import ORIGINAL, labels_of
from joint_qe.training.datasets.synthetic.swaps import Swaps

KINDS: dict[str, dict[str, float]] = {
    "near-string": {"near": 22},
    "other-string": {"alone": 6},
    "fluent-word": {"masked": 13},
    "opposite": {"opposite": 6, "near": 2.5},
    "negation": {"affirm": 3.5, "negate": 2},
    "gender": {"gender": 3.5},
    "number": {"same-sort": 4, "near": 0.3},
    "figure": {"figure": 1.5},
    "city": {"name": 3, "alone": 1.2},
    "country": {"name": 2, "alone": 1},
    "day": {"name": 1.5, "alone": 0.5, "near": 0.4},
    "month": {"name": 1.5, "alone": 0.4},
    "unit": {"same-sort": 2.5, "alone": 0.5, "near": 0.7},
    "currency": {"same-sort": 0.6, "alone": 0.3, "near": 0.5},
    "colour": {"same-sort": 1.3, "near": 0.7},
    "language-name": {"alone": 0.5},
    "noun": {"alone": 2, "near": 1.5},
    "name": {"copied-name": 2, "copy": 2},
    "dropped-word": {"word": 4},
    "dropped-clause": {"last-clause": 3, "any-clause": 0.7},
    "untranslated": {"whole-copy": 2, "part-copy": 1.5},
    "wrong-language": {"switch": 2},
    "chatbot": {"chatter": 2},
}
"""For each kind of error, the ways to make it, and how often each is drawn beside the others."""

_HELD_OUT_SHARE = 0.5
_MOST_TRIES, _MOST_FAILURES = 300, 10

Way = Callable[[], Group | None]


class PairMaker:
    """The held-out languages make up half of `valid` and `test`, and the held-out kinds occur only there."""

    def __init__(
        self,
        root: Path,
        seed: int,
        held_out_languages: Collection[str] = (),
        held_out_kinds: Collection[str] = (),
        proposer: WordProposer | None = None,
    ) -> None:
        self._material, self._seed, self._proposer = Material(root), seed, proposer
        self._held_out_languages, self._held_out_kinds = set(held_out_languages), held_out_kinds
        if unknown := sorted(self._held_out_languages - set(self._material.languages)):
            raise JointQeError(
                f"{root} has no translations into {unknown[0]}; choose from {' '.join(self._material.languages)}"
            )
        self._split_of_english = {source_key(entry.english): entry.split for entry in self._material.entries}

    def rows(self, split: str, size: int) -> Iterator[Example]:
        """At least `size`, since no group is cut, unless the text runs out first."""
        written = 0
        for number, (kind, group) in enumerate(self._groups(split)):
            for src, mt, quality in group.right:
                labels = Labels(quality_100=round(quality, 2), error_spans=[], omission_spans=[])
                yield Example(Segment(src, mt, id=number, system=ORIGINAL, lang=group.lang), labels)
            for wrong in group.wrong:
                yield Example(Segment(wrong.src, wrong.mt, id=number, system=kind, lang=group.lang), labels_of(wrong))
            if (written := written + len(group.right) + len(group.wrong)) >= size:
                return

    def _groups(self, split: str) -> Iterator[tuple[str, Group]]:
        rng, languages = random.Random(f"{self._seed} {split}"), set(self._material.languages)
        if split == "train":
            drawer = Drawer(self._material, split, languages - self._held_out_languages, rng)
        else:
            share = _HELD_OUT_SHARE if self._held_out_languages else 0.0
            drawer = Drawer(self._material, split, languages, rng, self._held_out_languages, share)
        makers = Neighbours(drawer), Swaps(drawer), FluentWords(drawer, self._proposer)
        weights = {
            (kind, way): weight
            for kind, ways in KINDS.items()
            for way, weight in ways.items()
            if split != "train" or kind not in self._held_out_kinds
        }
        ways = {(kind, way): _ways(kind, drawer, *makers)[way] for kind, way in weights}
        failures = dict.fromkeys(weights, 0)
        seen: set[tuple[str, str]] = set()
        while weights:
            (key,) = rng.choices(list(weights), list(weights.values()))
            drawer.begin_group()
            tries = filter(None, (ways[key]() for _ in range(_MOST_TRIES)))
            group = next((group for group in tries if _is_new(group, seen) and self._claim(group, split)), None)
            failures[key] = 0 if group else failures[key] + 1
            if group:
                seen.update((wrong.src, wrong.mt) for wrong in group.wrong)
                yield key[0], group
            elif failures[key] == _MOST_FAILURES:
                del weights[key]

    def _claim(self, group: Group, split: str) -> bool:
        """An edit may turn one split's English into another's. A new text belongs to the split that first has it."""
        sides = [side for side, lang in enumerate(group.lang.split("-")) if lang == PIVOT]
        keys = [source_key(str(row[side])) for row in (*group.right, *group.wrong) for side in sides]
        if any(self._split_of_english.get(key, split) != split for key in keys):
            return False
        self._split_of_english.update(dict.fromkeys(keys, split))
        return True


def _is_new(group: Group, seen: Collection[tuple[str, str]]) -> bool:
    right = {(row.src, row.mt) for row in group.right}
    return not any((row.src, row.mt) in seen or (row.src, row.mt) in right for row in group.wrong)


def _ways(kind: str, drawer: Drawer, neighbours: Neighbours, swaps: Swaps, fluent: FluentWords) -> dict[str, Way]:
    return {
        "near": partial(neighbours.near, kind),
        "alone": partial(neighbours.same_document, kind),
        "gender": neighbours.gender,
        "name": partial(swaps.name, kind),
        "same-sort": partial(swaps.same_sort, kind),
        "opposite": swaps.opposite,
        "figure": swaps.figure,
        "copied-name": swaps.copied_name,
        "copy": swaps.copy,
        "masked": fluent.draw,
        "affirm": partial(removals.remove_negation, drawer),
        "negate": partial(removals.add_negation, drawer),
        "word": partial(removals.remove_word, drawer),
        "last-clause": partial(removals.remove_last_clause, drawer),
        "any-clause": partial(removals.remove_any_clause, drawer),
        "whole-copy": partial(intrusions.copy_source, drawer),
        "part-copy": partial(intrusions.copy_part, drawer),
        "switch": partial(intrusions.switch_language, drawer),
        "chatter": partial(intrusions.add_chatter, drawer),
    }
