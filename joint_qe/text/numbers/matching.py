"""Pairs the numbers of a source with those of its translation, from the surest evidence to the weakest."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from joint_qe.text.numbers.measures import conversions, is_converted_to, metric_amount
from joint_qe.text.numbers.passage import MOST_COMPARED, Passage
from joint_qe.text.numbers.times import goes_without_saying, is_morning, same_times
from joint_qe.text.numbers.written import Number

_SHORTEST_REGROUPED = 4
Keys = Callable[[Number], Iterable[Hashable]]


@dataclass
class Matching:
    """
    Attributes:
        pairs: A number of the source with the same one in the translation.
        lost, added: Those of the source and of the translation that no digits on the other side account for.
    """

    lost: list[Number]
    added: list[Number]
    pairs: list[tuple[Number, Number]] = field(default_factory=list)

    def pair(self, source_keys: Keys, target_keys: Keys | None = None) -> None:
        waiting: dict[Hashable, deque[Number]] = defaultdict(deque)
        for number in self.added if self.lost else ():
            for key in (target_keys or source_keys)(number):
                waiting[key].append(number)
        taken: set[Number] = set()
        for number in self.lost if waiting else ():
            for queue in (waiting[key] for key in source_keys(number)):
                while queue and queue[0] in taken:
                    queue.popleft()
                if queue:
                    self.pairs.append((number, queue[0]))
                    taken |= {number, queue[0]}
                    break
        self.settle(taken)

    def settle(self, numbers: Iterable[Number]) -> None:
        settled = set(numbers)
        self.lost, self.added = ([each for each in side if each not in settled] for side in (self.lost, self.added))


def match_numbers(source: Passage, target: Passage) -> Matching:
    matching = Matching(source.numbers, target.numbers)
    matching.pair(lambda number: (number.scaled or number.values)[:1])
    matching.pair(lambda number: number.readings)
    matching.pair(lambda number: [number.written])
    if 0 < len(matching.lost) + len(matching.added) <= MOST_COMPARED:
        matching.pair(lambda number: filter(None, [metric_amount(number)]))
        matching.settle(_same_times(matching.lost, matching.added))
        matching.settle(_in_parts(matching.lost, matching.added, target))
        matching.settle(_in_parts(matching.added, matching.lost, source))
        matching.settle(_regrouped(matching.lost, matching.added))
        matching.settle(_converted(matching.lost, matching.added, target))
        matching.settle(_converted(matching.added, matching.lost, source))
    return matching


def _is_same(first: Number, second: Number) -> bool:
    if not set(first.readings).isdisjoint(second.readings):
        return True
    if not (first.is_amount and second.is_amount):
        return False
    return any(
        other.value in same_times(own) and not (is_morning(other) and own.value > 12)
        for own, other in ((first, second), (second, first))
    )


def _same_times(lost: Sequence[Number], added: Sequence[Number]) -> set[Number]:
    taken: set[Number] = set()
    for number in lost:
        if partner := next((other for other in added if other not in taken and _is_same(number, other)), None):
            taken |= {number, partner}
    return taken


def _in_parts(own: Sequence[Number], others: Sequence[Number], other_side: Passage) -> set[Number]:
    """As 8.30 is 20:30, and 6.11. is November 6. Every part must be there, or 2.5 would match 5."""
    taken: set[Number] = set()
    for number in own:
        parts = [part for part in number.parts if not goes_without_saying(part)] if number.is_amount else []
        if len(parts) > 1:
            paired = _same_times(parts, [other for other in others if other not in taken])
            if paired and all(
                part in paired or (0 < part.value < 60 and other_side.says(part.value)) for part in parts
            ):
                taken |= {number, *paired}
    return taken


def _regrouped(lost: Sequence[Number], added: Sequence[Number]) -> list[Number]:
    """As a telephone number may be."""
    theirs, ours = ("".join(number.digits for number in side) for side in (lost, added))
    is_same = theirs == ours and len(ours) >= _SHORTEST_REGROUPED and len(lost) != len(added)
    return [*lost, *added] if is_same and all(number.is_whole for number in (*lost, *added)) else []


def is_same_amount(number: Number, other: Number, other_side: Passage) -> bool:
    """Whether the other is this one in other units. It is not, if it keeps the unit's name."""
    return other.is_amount and any(
        is_converted_to(conversion, value) and not other_side.has_unit(other, conversion.unit)
        for conversion in (conversions(number) if number.is_amount else ())
        for value in other.readings
    )


def _converted(own: Sequence[Number], others: Sequence[Number], other_side: Passage) -> set[Number]:
    """Both numbers of 6-foot-6 go with one height, so a partner is not used up."""
    pairs = ((number, other) for number in own for other in others if is_same_amount(number, other, other_side))
    return {number for pair in pairs for number in pair}
