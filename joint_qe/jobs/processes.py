"""Scoring on several devices: one process each, under `accelerate launch` or `torchrun`."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from joint_qe.errors import JointQeError
from joint_qe.options import WINDOW
from joint_qe.records import Estimate, Segment


@dataclass(frozen=True)
class Processes:
    """Those that share a job. Only the first one writes and shows progress."""

    count: int = 1
    rank: int = 0

    @classmethod
    def of_launcher(cls) -> "Processes":
        """Schedulers set WORLD_SIZE for jobs that never meant to share work, but only a launcher sets both."""
        count = int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1
        return cls(count, int(os.environ["RANK"]) if count > 1 else 0)

    @property
    def is_writer(self) -> bool:
        return self.rank == 0

    def own_device(self, asked: str | None) -> str | None:
        if self.count == 1:
            return asked
        import torch
        from accelerate import PartialState

        if asked not in (None, "cpu", "cuda"):
            raise JointQeError("each process takes its own device; drop --device")
        return str(PartialState(cpu=asked == "cpu" or not torch.cuda.is_available()).device)

    def from_writer(self, number: int) -> int:
        """The first process's number, in every process."""
        if self.count == 1:
            return number
        from accelerate.utils import broadcast_object_list

        return broadcast_object_list([number])[0]

    def shared_out(
        self, score: Callable[[Iterable[Segment]], Iterator[Estimate]], segments: Iterable[Segment]
    ) -> Iterator[Estimate]:
        """Every process reads all the segments, scores every Nth, and gets all the estimates in input order."""
        if (count := self.count) == 1:
            yield from score(segments)
            return
        from accelerate import PartialState
        from accelerate.utils import gather_object

        remaining = iter(segments)
        while window := list(islice(remaining, WINDOW * count)):
            shares = gather_object([list(score(window[self.rank :: count]))])
            yield from (shares[index % count][index // count] for index in range(len(window)))
        PartialState().destroy_process_group()
