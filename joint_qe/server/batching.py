"""One thread scores the rows of all requests, a few of each in turn, so that a large job delays no small one."""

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


class Job:
    """One request's rows. `result` has their estimates in order; one that could not be scored has an `error`."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments, self.result = segments, Future[list[Estimate]]()
        self.done: dict[int, Estimate] = {}
        self.lengths = [len(segment.src) + len(segment.mt) for segment in segments]
        self.waiting = deque(sorted(range(len(segments)), key=self.lengths.__getitem__))  # for less padding

    async def finished(self) -> list[Estimate]:
        return await asyncio.wrap_future(self.result)


Round = list[tuple[Job, int]]


class Batcher:
    """A round is at most four batches. It waits for no more rows: those that come meanwhile make the next one.

    A row that is longer than a round is scored alone, and between its batches come rounds of much shorter rows.
    """

    def __init__(self, scorer: Scorer, batch_size: int) -> None:
        self._scorer, self._batch_size = scorer, batch_size
        self._most_characters = _ROUND_CHARACTERS * batch_size
        self._jobs: deque[Job] = deque()
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="scoring", daemon=True)
        self._is_closed = False
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def waiting_rows(self) -> int:
        with self._changed:
            return sum(len(job.waiting) for job in self._jobs if not job.result.done())

    def submit(self, segments: Sequence[Segment]) -> Job:
        job = Job(segments)
        if not segments:
            job.result.set_result([])
            return job
        with self._changed:
            self._jobs.append(job)
            self._changed.notify()
        return job

    def close(self) -> None:
        """The jobs that are waiting are finished first."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._thread.join()

    def _work(self) -> None:
        while self._has_jobs():
            self._score(self._next_round(longest=math.inf))

    def _has_jobs(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._jobs or self._is_closed)
            return bool(self._jobs)

    def _next_round(self, longest: float) -> Round:
        rows: Round = []
        characters, passed_over = 0, []
        with self._changed:
            while self._jobs and len(rows) < 4 * self._batch_size and characters < self._most_characters:
                job = self._jobs.popleft()
                if job.result.done():  # it has failed, or its client has gone
                    continue
                length = job.lengths[job.waiting[0]]
                if length > longest or (rows and length > self._most_characters):
                    passed_over.append(job)
                    continue
                rows.append((job, job.waiting.popleft()))
                characters += length
                self._jobs.extend([job] if job.waiting else [])
            self._jobs.extendleft(reversed(passed_over))
        return rows

    def _score(self, rows: Round) -> None:
        segments, jobs = [job.segments[place] for job, place in rows], {job for job, _ in rows}
        longest = max((job.lengths[place] for job, place in rows), default=0)

        def pause() -> None:
            if longest > self._most_characters:
                self._score(self._next_round(longest / 2))
            if all(job.result.done() for job in jobs):
                raise CancelledError

        try:
            scorer = self._scorer.with_pauses(pause)
            estimates = scorer.score(segments, batch_size=self._batch_size, on_error="skip", rules=False)
        except CancelledError:
            return
        except Exception as error:  # its message may quote a user's text
            logger.error("scoring failed with a %s", type(error).__name__)
            for job in jobs:
                if not job.result.done() and job.result.set_running_or_notify_cancel():
                    job.result.set_exception(RuntimeError("scoring failed"))
            return
        for (job, place), estimate in zip(rows, estimates, strict=True):
            job.done[place] = estimate
        for job in jobs:
            if len(job.done) == len(job.segments) and job.result.set_running_or_notify_cancel():
                job.result.set_result([job.done[place] for place in range(len(job.segments))])
