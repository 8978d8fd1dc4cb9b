"""A pipe's rows, read in a thread, so that those that have come can be scored without waiting for more."""

import queue
import threading
from collections.abc import Iterator

from joint_qe.options import WINDOW
from joint_qe.records import Example


class Arrivals(Iterator[Example]):
    def __init__(self, examples: Iterator[Example]) -> None:
        self._queue: queue.Queue[Example | BaseException] = queue.Queue(2 * WINDOW)
        self._has_ended = False
        threading.Thread(target=self._read, args=[examples], daemon=True).start()

    def _read(self, examples: Iterator[Example]) -> None:
        try:
            for example in examples:
                self._queue.put(example)
            self._queue.put(StopIteration())
        except Exception as error:
            self._queue.put(error)

    def __next__(self) -> Example:
        item = StopIteration() if self._has_ended else self._queue.get()
        if isinstance(item, BaseException):
            self._has_ended = True
            raise item
        return item

    def waiting(self) -> int:
        """How many rows can be taken at once."""
        return self._queue.qsize()
