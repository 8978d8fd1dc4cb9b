"""Training rows drawn from several prepared folders, on one scale and with the language pairs balanced."""

import random
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from joint_qe.datasets.prepared import read_split
from joint_qe.datasets.scale import on_common_scale
from joint_qe.errors import JointQeError
from joint_qe.records import Example

_BALANCE = 0.7
"""A pair is drawn in proportion to its rows to this power, so that small pairs count for more than their size."""
_SMALL_PAIR = 0.02
"""Pairs with less than this share of a folder count as one, or their number alone would swamp the others."""
_MOST_CHARACTERS = 700


def mix_split(
    shares: Mapping[Path, float], split: str, rows: int, stage: int, seed: int, without: Collection[str] = ()
) -> list[Example]:
    """Each stage takes the next rows of the same random order, and so repeats none until a pair runs out."""
    mixed: list[Example] = []
    for folder, share in shares.items():
        groups = _by_pair([row for row in read_split(folder, split) if row.segment.lang not in without])
        if not groups:
            raise JointQeError(f"{folder} has no {split} rows with a quality label or error spans; leave it out")
        total = sum(len(group) ** _BALANCE for group in groups)
        for group in groups:
            random.Random(seed).shuffle(group)
            wanted = round(rows * share / sum(shares.values()) * len(group) ** _BALANCE / total)
            first = (stage - 1) * wanted
            mixed += [group[place % len(group)] for place in range(first, first + min(wanted, len(group)))]
    random.Random(seed).shuffle(mixed)
    return mixed


def _by_pair(examples: Sequence[Example]) -> list[list[Example]]:
    pairs: dict[str | None, list[Example]] = defaultdict(list)
    for example in examples:
        pairs[example.segment.lang].append(example)
    groups: dict[str | None, list[Example]] = defaultdict(list)
    for lang, own in pairs.items():
        short = [row for row in on_common_scale(own) if len(row.segment.src + row.segment.mt) <= _MOST_CHARACTERS]
        groups[lang if len(own) >= _SMALL_PAIR * len(examples) else None] += short
    return [group for group in groups.values() if group]
