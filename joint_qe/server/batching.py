"""One thread scores the rows of all requests, a few of each in turn, so that a large request delays no small one."""

import asyncio
import logging
import math
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future

from joint_qe.records import Estimate, Segment
from joint_qe.scorer import Scorer

_ROUND_CHARACTERS = 1000
"""For each row of a batch. A round ends when it holds this much text, so that long rows make it no longer."""

logger = logging.getLogger(__name__)


class Order:
    """One request's rows. `result` has their estimates in their order; one that could not be scored has an `error`."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments, self.result = segments, Future[list[Estimate]]()
        self.done: dict[int, Estimate] = {}
        self.lengths = [len(segment.src) + len(segment.mt) for segment in segments]
        self.waiting = deque(sorted(range(len(segments)), key=self.lengths.__getitem__))  # for less padding

    async def finished(self) -> list[Estimate]:
        return await asyncio.wrap_future(self.result)


Round = list[tuple[Order, int]]


class Batcher:
    """A round is at most four batches. It waits for no more rows: those that come meanwhile make the next one.

    A row that is longer than a round is scored alone, and between its batches come rounds of much shorter rows.
    """

    def __init__(self, scorer: Scorer, batch_size: int) -> None:
        self._scorer, self._batch_size = scorer, batch_size
        self._most_characters = _ROUND_CHARACTERS * batch_size
        self._orders: deque[Order] = deque()
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="scoring", daemon=True)
        self._is_closed = False
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def waiting_rows(self) -> int:
        with self._changed:
            return sum(len(order.waiting) for order in self._orders if not order.result.done())

    def submit(self, segments: Sequence[Segment]) -> Order:
        order = Order(segments)
        if not segments:
            order.result.set_result([])
            return order
        with self._changed:
            self._orders.append(order)
            self._changed.notify()
        return order

    def close(self) -> None:
        """The orders that are waiting are finished first."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join()

    def _work(self) -> None:
        while self._has_orders():
            self._score(self._next_round(longest=math.inf))

    def _has_orders(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._orders or self._is_closed)
            return bool(self._orders)

    def _next_round(self, longest: float) -> Round:
        rows: Round = []
        characters, passed_over = 0, []
        with self._changed:
            while self._orders and len(rows) < 4 * self._batch_size and characters < self._most_characters:
                order = self._orders.popleft()
                if order.result.done():  # it has failed, or its client has gone
                    continue
                length = order.lengths[order.waiting[0]]
                if length > longest or (rows and length > self._most_characters):
                    passed_over.append(order)
                    continue
                rows.append((order, order.waiting.popleft()))
                characters += length
                self._orders.extend([order] if order.waiting else [])
            self._orders.extendleft(reversed(passed_over))
        return rows

    def _score(self, rows: Round) -> None:
        segments, orders = [order.segments[place] for order, place in rows], {order for order, _ in rows}
        longest = max((order.lengths[place] for order, place in rows), default=0)

        def pause() -> None:
            if longest > self._most_characters:
                self._score(self._next_round(longest / 2))
            if all(order.result.done() for order in orders):
                raise CancelledError

        try:
            scorer = self._scorer.with_pauses(pause)
            estimates = scorer.score(segments, batch_size=self._batch_size, on_error="skip", rules=False)
        except CancelledError:
            return
        except Exception as error:  # its message may quote a user's text
            logger.error("scoring failed with a %s", type(error).__name__)
            for order in orders:
                if not order.result.done() and order.result.set_running_or_notify_cancel():
                    order.result.set_exception(RuntimeError("scoring failed"))
            return
        for (order, place), estimate in zip(rows, estimates, strict=True):
            order.done[place] = estimate
        for order in orders:
            if len(order.done) == len(order.segments) and order.result.set_running_or_notify_cancel():
                order.result.set_result([order.done[place] for place in range(len(order.segments))])
