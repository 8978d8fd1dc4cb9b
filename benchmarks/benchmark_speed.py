"""Time joint-qe against its baselines, on the same cores, weights and MLQE-PE sentences, with the cache off.

.venv/bin/python benchmarks/benchmark_speed.py path/to/mlqe-pe
.venv/bin/python benchmarks/benchmark_speed.py path/to/mlqe-pe --device cuda --jobs passes plain

Each run goes from raw text to one figure a pair, sorts by length, and has a process of its own. Loading is not timed.
A baseline has the fastest of several batch sizes. The Transformer-base has a 32k vocabulary and random weights, so both
sides decode 25 tokens with it. "Mean result" is the mean log-probability, and shows that the runs compute one thing.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from joint_qe.training.datasets.mlqe_pe import read_mlqe_pe
from speed.jobs import all_jobs
from speed.models import BASE, LANG, T5, write_models
from speed.timing import new_process, time_job

_COLUMNS = ("Run", "Batch", "ms a sentence", "Range", "Peak GB", "Mean result", "Speed-up")


def describe(device: str) -> tuple[str, bool]:
    """The processor, and whether it has bf16."""
    import cpuinfo
    import torch

    from joint_qe.nmt.precision import resolve_precision

    cpu = cpuinfo.get_cpu_info()
    name = f"{cpu['brand_raw']} (family {cpu.get('family')}), {torch.get_num_threads()} threads"
    name = name if device == "cpu" else torch.cuda.get_device_name(device)
    return f"{name}, torch {torch.__version__}", resolve_precision("auto", torch.device(device)) == "bf16"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="a clone of sheffieldnlp/mlqe-pe")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--jobs", nargs="+", choices=("passes", "seven", "plain", "estimator"))
    parser.add_argument("--nmt", choices=(BASE, T5), help="default: both")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep-models", type=Path, metavar="DIR", help="make the models here, for later runs too")
    args = parser.parse_args()

    examples = [each for split in ("valid", "train") for each in read_mlqe_pe(args.root, LANG, split)]
    pairs = [(each.segment.src, each.segment.mt) for each in examples]
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.keep_models or Path(scratch)
        # This process stays small: its children's peak memory starts from its own.
        with new_process() as process:
            processor, has_bf16 = process.submit(describe, args.device).result()
            process.submit(write_models, folder, args.root, "plain" in (args.jobs or ["plain"])).result()
        print(f"{processor}; medians of {args.rounds} rounds", flush=True)
        for job in all_jobs(has_bf16, args.device != "cpu"):
            if job.key not in (args.jobs or [job.key]) or (
                job.model in (BASE, T5) and args.nmt not in (None, job.model)
            ):
                continue
            timings = time_job(job, folder, args.device, pairs[: job.sentences], args.rounds)
            print(f"\n{job.title}: {job.model}, {job.sentences} sentences\n")
            print(f"| {' | '.join(_COLUMNS)} |\n{'| --- ' * len(_COLUMNS)}|")
            for each in timings:
                ms = [1000 * seconds / job.sentences for seconds in each.seconds]
                ratio = median(timings[0].seconds) / median(each.seconds)
                print(
                    f"| {each.entry.name} | {each.batch_size} | {median(ms):.1f} | {min(ms):.1f}-{max(ms):.1f} "
                    f"| {each.peak_bytes / 1e9:.2f} | {each.mean_result:.3f} | {ratio:.2f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
