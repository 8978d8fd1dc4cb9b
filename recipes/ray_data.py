"""Score and filter a sharded corpus on a Ray cluster, with one model for each actor.

python recipes/ray_data.py corpus/ scored/ --model small --actors 8 --min-score 70

The shards are Parquet or JSONL files with the columns src and mt. The output is Parquet: each row's own columns, and
qe_score, qe_decision, qe_flags and qe_error. Set RAY_ADDRESS to use a running cluster.
"""

import argparse

import pyarrow as pa
import ray

from joint_qe import Scorer

FAULTS = {"empty", "copy", "loop"}


class Scoring:
    def __init__(self, model: str | None, precision: str, min_score: float | None) -> None:
        self._scorer, self._min_score = Scorer.load(model, precision=precision), min_score

    def __call__(self, batch: pa.Table) -> pa.Table:
        estimates = self._scorer.score(batch.select(["src", "mt"]).to_pylist(), on_error="skip")
        columns = {
            "qe_score": pa.array([None if row.error else row.score for row in estimates], pa.float64()),
            "qe_decision": pa.array([row.decision for row in estimates], pa.string()),
            "qe_flags": pa.array([" ".join(row.flags) for row in estimates], pa.string()),
            "qe_error": pa.array([row.error for row in estimates], pa.string()),
        }
        for name, values in columns.items():
            batch = batch.append_column(name, values)
        if self._min_score is None:
            return batch
        return batch.filter([row.score >= self._min_score and not FAULTS & set(row.flags) for row in estimates])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("input", help="a file or a folder of shards, at any address that Ray reads")
    parser.add_argument("output", help="a folder that does not exist yet")
    parser.add_argument("--format", choices=("parquet", "jsonl"), default="parquet", help="of the input")
    parser.add_argument("--model", help="a shipped model's name, or a folder that every node can read")
    parser.add_argument("--min-score", type=float, help="keep what joint-qe filter --min-score keeps")
    parser.add_argument("--actors", type=int, default=1)
    parser.add_argument("--cpus", type=float, default=1, help="for each actor; leave some for reading and writing")
    parser.add_argument("--gpus", type=float, default=0, help="for each actor")
    parser.add_argument("--precision", default="auto")
    args = parser.parse_args()

    ray.init(include_dashboard=False)
    read = ray.data.read_parquet if args.format == "parquet" else ray.data.read_json
    read(args.input).map_batches(
        Scoring,
        fn_constructor_args=(args.model, args.precision, args.min_score),
        batch_size=512,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=args.actors),
        num_cpus=args.cpus,
        num_gpus=args.gpus,
        max_restarts=-1,  # an actor that is lost starts again, and its unfinished blocks are scored again
        max_task_retries=-1,
    ).write_parquet(args.output, mode="error")


if __name__ == "__main__":
    main()
