"""Train several configs over seeds and data folders, and compare them in a table and a plot.

The first config is the baseline. The same command goes on after an interruption, and trains
nothing that has finished. Choose on valid; then --split test shows the test rows, at no cost.

examples:
  joint-qe ablate data/ro-en --configs ablations/no-features ablations/bottleneck --seeds 1 2 3 -o runs/ladder
  joint-qe ablate data/ro-en --configs ro-en --grid model.passes 4 10 --grid model.pooling cls cls,mt -o runs/grid
  joint-qe ablate data/et-en data/ne-en --configs base logged --set optimization.max_epoch=3 -o runs/pairs
"""

import argparse
import sys
from pathlib import Path

from joint_qe.cli.train import logging_training
from joint_qe.errors import JointQeError
from joint_qe.files.outputs import writing_file
from joint_qe.jobs.processes import Processes
from joint_qe.research.ablation.plan import plan_runs
from joint_qe.training.datasets.prepared import list_splits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="folders that joint-qe prepare wrote")
    parser.add_argument("--configs", nargs="+", required=True, metavar="NAME", help="shipped configs or YAML files")
    parser.add_argument(
        "--grid",
        nargs="+",
        action="append",
        default=[],
        metavar=("KEY", "VALUE"),
        help="a key's values; may be repeated",
    )
    parser.add_argument("--set", nargs="+", action="extend", default=[], metavar="KEY=VALUE", help="for every run")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1], metavar="N", help="default: 1")
    parser.add_argument("--split", choices=("valid", "test"), default="valid", help="to show (default: valid)")
    parser.add_argument("--drop-models", action="store_true", help="remove each run's model once it is scored")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR", help="for the runs and the table")


def run(args: argparse.Namespace) -> None:
    if Processes.of_launcher().count > 1:
        raise JointQeError("ablate starts a process for each GPU itself; run it without a launcher")
    runs = plan_runs(args.data, args.configs, args.grid, args.set, args.seeds)
    for folder, split in ((folder, split) for folder in args.data for split in ("valid", args.split)):
        if split not in list_splits(folder):
            raise JointQeError(f"{folder} has no {split} split; give one to joint-qe prepare")

    from joint_qe.research.ablation import table
    from joint_qe.research.ablation.running import Job

    jobs, results = [Job(run, args.output) for run in runs], []
    with logging_training():
        for number, job in enumerate(jobs, 1):
            print(f"run {number} of {len(jobs)}: {job.folder}{' is done' * job.is_done}", file=sys.stderr)
            results.append(job.finish(keep_model=not args.drop_models))
    lines = table.summarise(results, args.split, baseline=runs[0].variant)
    table.write_csv(lines, args.output / f"{args.split}.csv")
    table.write_plot(lines, args.output / f"{args.split}.svg")
    for place in (args.output / f"{args.split}.md", None):
        with writing_file(place) as stream:
            stream.write(table.markdown(lines))
