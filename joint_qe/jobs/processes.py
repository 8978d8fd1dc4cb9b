"""Scoring on several devices: one process each, under `accelerate launch` or `torchrun`."""

import argparse
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from joint_qe.errors import JointQeError
from joint_qe.options import WINDOW
from joint_qe.records import Estimate, Segment


def process_count() -> int:
    """Schedulers set WORLD_SIZE for jobs that never meant to share work, but only a launcher sets both."""
    return int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1


def is_writer() -> bool:
    return process_count() == 1 or int(os.environ["RANK"]) == 0


def join_processes(args: argparse.Namespace) -> None:
    """Give this process its device. Only the first one writes and shows progress."""
    if process_count() == 1:
        return
    import torch
    from accelerate import PartialState

    if args.device not in (None, "cpu", "cuda"):
        raise JointQeError("each process takes its own device; drop --device")
    args.device = str(PartialState(cpu=args.device == "cpu" or not torch.cuda.is_available()).device)
    if not is_writer():
        args.output = [os.devnull] * len(args.output) if isinstance(args.output, list) else os.devnull
        args.quiet, args.resume, args.rejected, args.show_words = True, False, None, False


def from_writer(count: int) -> int:
    """The first process's number, in every process."""
    if process_count() == 1:
        return count
    from accelerate.utils import broadcast_object_list

    return broadcast_object_list([count])[0]


def shared_out(
    score: Callable[[Iterable[Segment]], Iterator[Estimate]], segments: Iterable[Segment]
) -> Iterator[Estimate]:
    """Every process reads all the segments, scores every Nth, and gets all the estimates in input order."""
    if process_count() == 1:
        yield from score(segments)
        return
    from accelerate import PartialState
    from accelerate.utils import gather_object

    state, remaining = PartialState(), iter(segments)
    count = state.num_processes
    while window := list(islice(remaining, WINDOW * count)):
        shares = gather_object([list(score(window[state.process_index :: count]))])
        yield from (shares[index % count][index // count] for index in range(len(window)))
    state.destroy_process_group()
