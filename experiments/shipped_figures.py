"""The tables of docs/models.md, from what `joint-qe score` writes. A run that is stopped goes on where it was.

.venv/bin/python experiments/shipped_figures.py base DATA UNSEEN runs/figures --split test

DATA holds the prepared folders mlqe-pe and synthetic. UNSEEN has a dev and a test folder of .jsonl.xz files, whose rows
have src, mt, lang, score and perhaps spans: WMT's quality estimation and ESA data, and AfriMTE. Its interface folder
has right and wrong strings of two apps.
"""

import argparse
import json
import lzma
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.stats import pearsonr, spearmanr

from joint_qe import ErrorSpan, Estimate
from joint_qe.cli import main as joint_qe
from joint_qe.evaluation.spans import span_metrics

Scored = list[tuple[dict, Estimate]]
BANDS = ((90, 100), (80, 90), (65, 80), (50, 65), (0, 50))
DRAWS = 1000
_KINDS = {
    "WMT22": "wmt22",
    "WMT23 MQM": "wmt23-qe-mqm",
    "WMT23 and WMT24 DA": "wmt2[34]-qe-da",
    "ESA": "wmt24-esa",
    "AfriMTE": "afrimte",
}


def read_rows(path: Path) -> list[dict]:
    content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines() if line]


def write_rows(path: Path, rows: Iterable[dict], keys: Sequence[str]) -> Path:
    path.write_text("".join(json.dumps({key: row[key] for key in keys if key in row}) + "\n" for row in rows))
    return path


def right_and_wrong_strings(path: Path) -> list[tuple[dict, dict]]:
    return [(row, row | {"mt": row["mt_wrong"]}) for row in read_rows(path)]


def sampled(rows: list[dict], count: int | None) -> list[dict]:
    """At most this many of each pair, or all."""
    if not count:
        return rows
    groups = by_key(((row, None) for row in rows), "lang").values()
    return [row for group in groups for row, _ in random.Random(0).sample(group, min(count, len(group)))]


def make(output: Path, *command: str | Path) -> Path:
    if not output.exists():
        assert joint_qe([*map(str, command), "-o", str(output)]) == 0
    return output


def scored(model: str | Path, output: Path, rows: list[dict], *flags: str, more_keys: Sequence[str] = ()) -> Scored:
    given = write_rows(output.with_suffix(".in.jsonl"), rows, ("src", "mt", "tokens", "logprobs", *more_keys))
    make(output, "score", "-i", given, "--model", model, "--resume", *flags, "-q")
    return list(zip(rows, map(Estimate.from_dict, read_rows(output)), strict=True))


def by_key(rows: Iterable, key: str) -> dict[str, list]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[0][key]].append(row)
    return dict(sorted(groups.items()))


def table(header: Sequence[str], rows: Iterable[Sequence]) -> None:
    print()
    for row in [header, ["---"] * len(header), *rows]:
        cells = (f"{cell:.3f}".replace("0.", ".", abs(cell) < 1) if isinstance(cell, float) else cell for cell in row)
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def correlation(statistic: Callable, rows: Scored, label: str) -> float:
    pairs = [(row[label], estimate.score) for row, estimate in rows if row.get(label) is not None]
    return float(statistic(*zip(*pairs, strict=True)).statistic)


def mlqe_pe(args: argparse.Namespace) -> None:
    split = args.data / "mlqe-pe" / ("valid.jsonl" if args.split == "dev" else "test.jsonl")
    sample = sampled(read_rows(split), args.rows)
    runs = {
        "Text only": scored(args.model, args.output / "mlqe-pe.jsonl", sample),
        "With `--logged`": scored(args.model, args.output / "logged.jsonl", sample, "--logged"),
    }
    pairs = {name: by_key(rows, "lang") for name, rows in runs.items()}
    figures = {name: [correlation(pearsonr, own, "da") for own in pairs[name].values()] for name in runs}
    table(["", *pairs["Text only"], "Mean"], ([name, *own, fmean(own)] for name, own in figures.items()))

    def summary(name: str, rows: Scored) -> list:
        ratings, edits = ([row[label] for row, _ in rows] for label in ("da_raw", "hter"))
        good, edited = fmean(rating >= 70 for rating in ratings), fmean(edits)
        return [name, f"{len(rows):,}", f"{fmean(ratings):.0f}", f"{good:.0%}", f"{edited:.0%}"]

    rows = runs["Text only"]
    groups = {f"{low} to {high}": [r for r in rows if low <= min(r[1].score, 99) < high] for low, high in BANDS}
    groups |= {f"`{name}`": [r for r in rows if r[1].decision == name] for name in ("accept", "review")}
    header = ["Score", "Rows", "Mean rating", "Rated 70 or more", "Words edited"]
    table(header, (summary(name, own) for name, own in groups.items() if own))


def unseen(args: argparse.Namespace) -> None:
    results: list[list] = []
    with_peers: dict[str, Scored] = {}
    for path in sorted((args.unseen / args.split).glob("*.jsonl.xz")):
        if path.name.startswith(("wmt22-qe-mqm.en-de.dev", "wmt22-qe-mqm.en-ru.dev")):  # their sources are NTREX's
            continue
        name = path.name.removesuffix(f".{args.split}.jsonl.xz")
        rows = scored(args.model, args.output / f"{name}.jsonl", sampled(read_rows(path), args.rows))
        results.append([name.replace(".", " "), correlation(spearmanr, rows, "score"), *span_figures(rows), ""])
        with_peers |= {rows[0][0]["lang"]: rows} if "peers" in rows[0][0] else {}
        if invented := [estimate.score for row, estimate in rows if row.get("hallucination")]:
            lowest_tenth = sorted(estimate.score for _, estimate in rows)[len(rows) // 10]
            results[-1][-1] = f"{sum(score <= lowest_tenth for score in invented)} of {len(invented)}"
    for kind in _KINDS:
        if own := [result for result in results if re.match(_KINDS[kind], result[0])]:
            columns = list(zip(*own, strict=True))[1:-1]
            results.append([f"Mean of {kind}", *(fmean(c) if "" not in c else "" for c in columns), ""])
    table(["Set", "Spearman", "Span F1", "Marking everything", "Hallucinations in the lowest tenth"], results)
    if with_peers:
        peers(with_peers)


def peers(by_pair: dict[str, Scored]) -> None:
    """Every system is resampled on the same rows, so the interval of a difference is narrower than either's."""
    names = ["joint-qe", *next(iter(by_pair.values()))[0][0]["peers"]]
    rng, whole, drawn = np.random.default_rng(0), [], []
    for rows in by_pair.values():
        columns = np.array([[row["score"], own.score, *map(row["peers"].get, names[1:])] for row, own in rows])
        whole.append(spearmanr(columns).statistic[0, 1:])
        drawn.append([spearmanr(rng.choice(columns, len(columns))).statistic[0, 1:] for _ in range(DRAWS)])
    figures, means = np.array(whole).T, np.mean(drawn, 0).T
    lines = [
        [name, *own.tolist(), float(own.mean()), interval(its), interval(means[0] - its) if name != names[0] else ""]
        for name, own, its in zip(names, figures, means, strict=True)
    ]
    table(["", *by_pair, "Mean", "95% interval", "Our lead"], lines)


def interval(draws: np.ndarray) -> str:
    return "{:.3f} to {:.3f}".format(*np.quantile(draws, [0.025, 0.975])).replace("0.", ".")


def interface(args: argparse.Namespace) -> None:
    name = "spree-wrong.dev" if args.split == "dev" else "flutter-gallery-wrong.test"
    given = [row for pair in right_and_wrong_strings(args.unseen / f"interface/{name}.jsonl.xz") for row in pair]
    estimates = [estimate for _, estimate in scored(args.model, args.output / f"{name}.jsonl", given, "--no-rules")]
    shares = [f"{fmean(each.decision == 'review' for each in estimates[side::2]):.1%}" for side in (1, 0)]
    right, wrong = np.array([each.score for each in estimates]).reshape(-1, 2).T
    caught = f"{(wrong < np.quantile(right, 0.1)).mean():.1%}"
    header = ["", "Pairs", "Wrong, sent to review", "Right, sent to review", "Caught at 10% false alarms"]
    table(header, [[name, len(given) // 2, *shares, caught]])


def span_figures(rows: Scored) -> list:
    """Everything is marked with whichever severity does better. Marking nothing gives 0."""
    marked = [(row, estimate) for row, estimate in rows if "spans" in row]
    if not marked:
        return ["", ""]
    gold = [[ErrorSpan(span["start"], span["end"], span["severity"]) for span in row["spans"]] for row, _ in marked]

    def f1(predicted: Iterable) -> float:
        return span_metrics(zip(predicted, gold, strict=True))["f1"] or 0.0

    everything = max(f1([ErrorSpan(0, len(e.mt), severity)] for _, e in marked) for severity in ("minor", "major"))
    return [f1([error for error in e.errors or () if error.side == "mt"] for _, e in marked), everything]


def spoiled(args: argparse.Namespace) -> None:
    rows = scored(args.model, args.output / "synthetic.jsonl", read_rows(args.data / "synthetic/test.jsonl"))
    pairs = [(row, (good, bad)) for (_, good), (row, bad) in zip(rows[::2], rows[1::2], strict=True)]
    results = [
        [
            kind,
            len(own),
            f"{fmean(bad.score < good.score for _, (good, bad) in own):.0%}",
            *(f"{fmean(pair[side].decision == 'review' for _, pair in own):.0%}" for side in (1, 0)),
        ]
        for kind, own in (by_key(pairs, "system") | {"all": pairs}).items()
    ]
    table(["Error", "Pairs", "Scores below its original", "Sent to review", "Originals sent to review"], results)


def model_and_folders(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    for name in ("data", "unseen", "output"):
        parser.add_argument(name, type=Path)
    return parser


def main() -> None:
    parser = model_and_folders(__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--rows", type=int, help="a sample of each pair")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    mlqe_pe(args)
    unseen(args)
    interface(args)
    if args.split == "test":
        spoiled(args)


if __name__ == "__main__":
    main()
