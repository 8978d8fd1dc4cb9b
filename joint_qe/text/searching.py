"""Many searches in one text, without reading it through for each."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property

_SHORT = 1000
"""Characters that cost less to read through than to index."""
_KEY, _FEW = 64, 100


class Searchable:
    def __init__(self, text: str) -> None:
        self._text = text

    def __contains__(self, part: str) -> bool:
        if len(self._text) <= _SHORT:
            return part in self._text
        ranks = self._ranks(part)
        if len(part) > _KEY and len(ranks) > _FEW:  # the index cannot tell these places apart
            return part in self._text
        return any(self._text.startswith(part, self._order[rank]) for rank in ranks)

    def count(self, part: str) -> int:
        """About how often it occurs: overlaps may count, and so may what only begins as a very long part does."""
        return self._text.count(part) if len(self._text) <= _SHORT else len(self._ranks(part))

    def places(self, part: str) -> Iterator[int]:
        """Where it begins, in no order."""
        if len(self._text) > _SHORT:
            starts = (self._order[rank] for rank in self._ranks(part))
            yield from (start for start in starts if self._text.startswith(part, start))
            return
        start = -1
        while (start := self._text.find(part, start + 1)) >= 0:
            yield start

    def _ranks(self, part: str) -> range:
        """The stretch of `_order` where the text goes on as `part` begins."""
        head = part[:_KEY]

        def opening(start: int) -> str:
            return self._text[start : start + len(head)]

        return range(bisect_left(self._order, head, key=opening), bisect_right(self._order, head, key=opening))

    @cached_property
    def _order(self) -> Sequence[int]:
        """Every position, sorted by the text that follows it."""
        return sorted(range(len(self._text)), key=lambda start: self._text[start : start + _KEY])
