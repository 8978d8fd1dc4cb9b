"""What a parser gave, kept so that a file is parsed once."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

MOST_HELD = 100_000
"""A parsed unit takes ten times its bytes, so a memory of millions is parsed again in place of being held."""


class Held(Iterable[T]):
    def __init__(self, parse: Callable[[], Iterable[T]]) -> None:
        self._parse = parse
        self._items: list[T] | None = None

    def __iter__(self) -> Iterator[T]:
        return self._parsed() if self._items is None else iter(self._items)

    def _parsed(self) -> Iterator[T]:
        items: list[T] = []
        for item in self._parse():
            if len(items) <= MOST_HELD:
                items.append(item)
            yield item
        if len(items) <= MOST_HELD:
            self._items = items
