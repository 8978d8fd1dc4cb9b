"""One thread scores the rows of all requests, a few of each in turn, so that a large job delays no small one."""

import asyncio
import logging
import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future

from joint_qe.records import Estimate, Segment
from joint_qe.scorer import Scorer

logger = logging.getLogger(__name__)


class Job:
    """One request's rows. `result` has their estimates in order; one that could not be scored has an `error`."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments, self.result = segments, Future[list[Estimate]]()
        self.done: dict[int, Estimate] = {}
        lengths = [len(segment.src) + len(segment.mt) for segment in segments]
        self.waiting = deque(sorted(range(len(segments)), key=lengths.__getitem__))  # for less padding

    async def finished(self) -> list[Estimate]:
        return await asyncio.wrap_future(self.result)


class Batcher:
    """A round is four batches. It waits for no more rows: those that come meanwhile make the next one."""

    def __init__(self, scorer: Scorer, batch_size: int) -> None:
        self._scorer, self._batch_size = scorer, batch_size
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
            return sum(len(job.waiting) for job in self._jobs)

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

    def _next_round(self) -> list[tuple[Job, int]] | None:
        rows: list[tuple[Job, int]] = []
        with self._changed:
            self._changed.wait_for(lambda: self._jobs or self._is_closed)
            if not self._jobs:
                return None
            while self._jobs and len(rows) < 4 * self._batch_size:
                job = self._jobs.popleft()
                if not job.result.done():  # or its client has gone
                    rows.append((job, job.waiting.popleft()))
                    self._jobs.extend([job] if job.waiting else [])
        return rows

    def _work(self) -> None:
        while (rows := self._next_round()) is not None:
            segments, jobs = [job.segments[place] for job, place in rows], {job for job, _ in rows}
            try:
                estimates = self._scorer.score(segments, batch_size=self._batch_size, on_error="skip")
            except Exception as error:  # its message may quote a user's text
                logger.error("scoring failed with a %s", type(error).__name__)
                for job in jobs:
                    if not job.result.done() and job.result.set_running_or_notify_cancel():
                        job.result.set_exception(RuntimeError("scoring failed"))
                continue
            for (job, place), estimate in zip(rows, estimates, strict=True):
                job.done[place] = estimate
            for job in jobs:
                if len(job.done) == len(job.segments) and job.result.set_running_or_notify_cancel():
                    job.result.set_result([job.done[place] for place in range(len(job.segments))])
