"""Training rows drawn from several prepared folders, on one scale and with the language pairs balanced."""

import math
import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from joint_qe.errors import JointQeError
from joint_qe.language_pairs import closest_language, split_pair
from joint_qe.records import Example
from joint_qe.training.datasets.prepared import read_split
from joint_qe.training.datasets.scale import on_common_scale

_BALANCE = 0.7
"""A pair is drawn in proportion to its rows to this power, so that small pairs count for more than their size."""
_SMALL_PAIR = 0.02
"""Pairs with less than this share of a folder count as one, or their number alone would swamp the others."""
_MOST_CHARACTERS = 700
_LARGEST_GROUP, _USUAL_GROUP = 4, 3

Group = list[Example]
"""Rows that are drawn together, and stay together."""


def mix_split(
    shares: Mapping[Path, float],
    split: str,
    rows: int,
    stage: int,
    seed: int,
    without: Collection[str] = (),
    without_languages: Collection[str] = (),
    keeps_groups: bool = False,
) -> list[Example]:
    """Each stage takes the next rows of the same random order, and so repeats none until a pair runs out.

    With `keeps_groups`, the rows of a group follow each other, under an id that no other group has.
    """
    mixed: list[tuple[Path, Group]] = []
    for folder, share in shares.items():
        examples = read_split(folder, split)
        unwanted = {*without, *_pairs_with(without_languages, examples)}
        pools = _by_pair([row for row in examples if row.segment.lang not in unwanted], keeps_groups, seed)
        if not pools:
            raise JointQeError(f"{folder} has no {split} rows with a quality label or error spans; leave it out")
        sizes = [sum(map(len, pool)) for pool in pools]
        total = sum(size**_BALANCE for size in sizes)
        for pool, size in zip(pools, sizes, strict=True):
            random.Random(seed).shuffle(pool)
            wanted = round(rows * share / sum(shares.values()) * size**_BALANCE / total)
            mixed += [(folder, group) for group in _stretch(pool, (stage - 1) * wanted, min(wanted, size))]
    random.Random(seed).shuffle(mixed)
    return [
        replace(row, segment=replace(row.segment, id=f"{folder.name}/{number}")) if keeps_groups else row
        for number, (folder, group) in enumerate(mixed)
        for row in group
    ]


def _pairs_with(languages: Collection[str], examples: Sequence[Example]) -> set[str]:
    pairs = {row.segment.lang for row in examples if row.segment.lang}
    return {pair for pair in pairs if any(closest_language(side, languages) for side in split_pair(pair))}


def _stretch(pool: Sequence[Group], first: int, rows: int) -> list[Group]:
    """The groups that begin among these rows of the pool, which starts again at its end."""
    starting = [group if place == 0 else [] for group in pool for place in range(len(group))]
    return [group for place in range(first, first + rows) if (group := starting[place % len(starting)])]


def _by_pair(examples: Sequence[Example], keeps_groups: bool, seed: int) -> list[list[Group]]:
    pairs: dict[str | None, list[Example]] = defaultdict(list)
    for example in examples:
        pairs[example.segment.lang].append(example)
    pools: dict[str | None, list[Group]] = defaultdict(list)
    for lang, own in pairs.items():
        scaled = on_common_scale(own)
        groups = _groups(scaled, random.Random(seed)) if keeps_groups else ([row] for row in scaled)
        short = [group for group in groups if all(map(_is_short, group))]
        pools[lang if len(own) >= _SMALL_PAIR * len(examples) else None] += short
    return [pool for pool in pools.values() if pool]


def _is_short(row: Example) -> bool:
    return len(row.segment.src + row.segment.mt) <= _MOST_CHARACTERS


def _groups(examples: Sequence[Example], rng: random.Random) -> Iterator[Group]:
    """Neighbours with one id belong together. So do rows with one id and source, which MQM lists system by system."""
    gathered: dict[object, Group] = defaultdict(list)
    for identifier, neighbours in groupby(examples, lambda row: row.segment.id):
        run = list(neighbours)
        if identifier is None:
            yield from ([row] for row in run)
        else:
            gathered[identifier, run[0].segment.src] += run
    for rows in gathered.values():
        if len(rows) <= _LARGEST_GROUP:
            yield rows
            continue
        # Two systems' ratings of the same text differ only by chance.
        distinct = list({(row.segment.src, row.segment.mt): row for row in rows if _is_short(row)}.values())
        rng.shuffle(distinct)
        parts = math.ceil(len(distinct) / _USUAL_GROUP) if len(distinct) > 1 else 0
        yield from (distinct[part::parts] for part in range(parts))
