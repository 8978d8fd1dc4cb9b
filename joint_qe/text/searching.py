"""Many searches in one text, without reading it through for each."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

_SHORT, _KEY = 1000, 64


class Searchable:
    def __init__(self, text: str) -> None:
        self.text = text

    @property
    def is_short(self) -> bool:
        """Whether reading it through costs less than an index."""
        return len(self.text) <= _SHORT

    def __contains__(self, part: str) -> bool:
        if self.is_short or not part:
            return part in self.text
        places = self.candidates(part)
        if len(places) > _SHORT and len(part) > _KEY:
            return part in self.text
        return any(self.text.startswith(part, self.order[place]) for place in places)

    def candidates(self, part: str) -> range:
        """The stretch of `order` where the text goes on as `part` begins."""
        head = part[:_KEY]

        def opening(start: int) -> str:
            return self.text[start : start + len(head)]

        return range(bisect_left(self.order, head, key=opening), bisect_right(self.order, head, key=opening))

    @cached_property
    def order(self) -> Sequence[int]:
        """Every position, sorted by the text that follows it."""
        return sorted(range(len(self.text)), key=lambda start: self.text[start : start + _KEY])
