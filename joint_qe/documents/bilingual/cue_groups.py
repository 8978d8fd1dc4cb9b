"""Which cues of a translation go with which of its source, by their times."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from joint_qe.documents.bilingual.cues import Cue
from joint_qe.text.copies import is_copy

_ENDS_SENTENCE = re.compile(r"""[.!?…。！？؟।♪\])]["'’”»」]*\s*(?:</\w+>\s*)*$""")
_MOST_CUES = 4
_LONGEST_PAUSE = 1.0
"""Seconds between two cues of one sentence."""
_NEIGHBOURS = 4
"""How many cues on each hand may be on screen with a cue. The bound keeps the time linear."""

Links = Iterator[tuple[Cue, Cue]]


@dataclass
class Group:
    """A dropped cue has no `targets`, and an added one no `sources`."""

    sources: list[Cue] = field(default_factory=list)
    targets: list[Cue] = field(default_factory=list)

    @property
    def is_paired(self) -> bool:
        return bool(self.sources and self.targets)

    @property
    def is_copied(self) -> bool:
        return is_copy(*(" ".join(cue.shown for cue in side) for side in (self.sources, self.targets)))

    @property
    def start(self) -> float:
        return min(side[0].start for side in (self.sources, self.targets) if side)


def groups_of(sources: Sequence[Cue], targets: Sequence[Cue]) -> list[Group]:
    """Both are in order of time. Word order differs, so the cues of one sentence stay together."""
    sentences: list[Group] = []
    for group in sorted(_on_screen_together(sources, targets), key=lambda group: group.start):
        if sentences and _goes_on(sentences[-1], group):
            sentences[-1].sources += group.sources
            sentences[-1].targets += group.targets
        else:
            sentences.append(group)
    return sentences


def _goes_on(sentence: Group, group: Group) -> bool:
    """A cue that the other side lacks or copies stands alone, or the rest of its sentence would hide that."""
    if not (sentence.is_paired and group.is_paired) or len(sentence.sources) >= _MOST_CUES:
        return False
    if sentence.is_copied or group.is_copied:
        return False
    pause = group.start - max(sentence.sources[-1].end, sentence.targets[-1].end)
    return pause < _LONGEST_PAUSE and not _ENDS_SENTENCE.search(sentence.sources[-1].text)


def _on_screen_together(sources: Sequence[Cue], targets: Sequence[Cue]) -> list[Group]:
    from scipy.cluster.hierarchy import DisjointSet

    together = DisjointSet([*sources, *targets])
    for first, second in _links(sources, targets):
        together.merge(first, second)
    groups: dict[Cue, Group] = defaultdict(Group)
    for cue in sources:
        groups[together[cue]].sources.append(cue)
    for cue in targets:
        groups[together[cue]].targets.append(cue)
    return list(groups.values())


def _links(sources: Sequence[Cue], targets: Sequence[Cue]) -> list[tuple[Cue, Cue]]:
    """Cues with the same times are linked to no others, so a long caption does not stand in for the speech under it.

    Nor is a copy, which a translated neighbour would hide.
    """
    twins = [*_twins(sources, targets), *_twins(targets, sources)]
    sources, targets = _unlinked(sources, twins), _unlinked(targets, twins)
    copies = [(cue, other) for cue, other in _overlaps(sources, targets) if is_copy(cue.shown, other.shown)]
    sources, targets = _unlinked(sources, copies), _unlinked(targets, copies)
    overlaps = [*_overlaps(sources, targets), *_overlaps(targets, sources)]
    taken = {cue for link in overlaps for cue in link}
    return [*twins, *copies, *overlaps, *_drifted(sources, targets, taken), *_drifted(targets, sources, taken)]


def _unlinked(cues: Sequence[Cue], links: Sequence[tuple[Cue, Cue]]) -> list[Cue]:
    taken = {cue for link in links for cue in link}
    return [cue for cue in cues if cue not in taken]


def _twins(cues: Sequence[Cue], others: Sequence[Cue]) -> Links:
    by_times = {(other.start, other.end): other for other in others}
    return ((cue, by_times[cue.start, cue.end]) for cue in cues if (cue.start, cue.end) in by_times)


def _overlaps(cues: Sequence[Cue], others: Sequence[Cue]) -> Links:
    for cue in cues:
        for other in _neighbours(cue, others):
            if _shared(cue, other) >= min(cue.duration, other.duration) / 2:
                yield cue, other


def _drifted(cues: Sequence[Cue], others: Sequence[Cue], taken: set[Cue]) -> Links:
    """A retimed cue may barely meet its partner, or lie across two cues with less than half in each."""
    for cue in (cue for cue in cues if cue not in taken):
        shares = {other: _shared(cue, other) for other in _neighbours(cue, others) if _shared(cue, other) > 0}
        is_covered = sum(shares.values()) >= cue.duration / 2
        if partners := [other for other in shares if is_covered or other not in taken]:
            yield cue, max(partners, key=shares.__getitem__)


def _neighbours(cue: Cue, others: Sequence[Cue]) -> Sequence[Cue]:
    place = bisect_left(others, cue.start, key=lambda other: other.start)
    return others[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]


def _shared(first: Cue, second: Cue) -> float:
    """Seconds on screen together, which are negative for cues that are apart."""
    return min(first.end, second.end) - max(first.start, second.start)
