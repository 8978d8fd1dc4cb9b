"""A pipe's rows, read in a thread, so that those that have come can be scored without waiting for more."""

import queue
import threading
from collections.abc import Iterator

from joint_qe.options import WINDOW
from joint_qe.units import Unit


class Arrivals(Iterator[Unit]):
    def __init__(self, units: Iterator[Unit]) -> None:
        self._queue: queue.Queue[Unit | BaseException] = queue.Queue(2 * WINDOW)
        self._has_ended = False
        threading.Thread(target=self._read, args=[units], daemon=True).start()

    def _read(self, units: Iterator[Unit]) -> None:
        try:
            for unit in units:
                self._queue.put(unit)
            self._queue.put(StopIteration())
        except Exception as error:
            self._queue.put(error)

    def __next__(self) -> Unit:
        item = StopIteration() if self._has_ended else self._queue.get()
        if isinstance(item, BaseException):
            self._has_ended = True
            raise item
        return item

    def waiting(self) -> int:
        """How many rows can be taken at once."""
        return self._queue.qsize()
