"""What do more passes, a wider precision and a wider beam buy? Correlation with DA against cost, with t5-small.

.venv/bin/python experiments/study_passes.py path/to/mlqe-pe --plot passes.png

It takes every timing first. Traces go through the cache, so a run that is stopped goes on where it was.
"""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from tqdm import tqdm

from joint_qe import Scorer
from joint_qe.nmt.trace import Needs
from joint_qe.records import Segment
from joint_qe.text.batching import Row
from joint_qe.training.datasets.mlqe_pe import read_mlqe_pe

VIEWS = {"ro-en": "reverse_nmt", "en-de": "nmt"}
PASSES = (0, 1, 2, 4, 10, 20, 30)
SEARCHES = {"greedy": 1, "beam 5": 5}
TIMED_ROWS = 16
_TICKS = (20, 50, 100, 200, 500)

Costs = dict[tuple[str, int], float]
"""Milliseconds a sentence, by precision or search, and passes."""


@dataclass(frozen=True)
class Point:
    lang: str
    series: str
    passes: int
    milliseconds: float
    pearson: float


def new_scorer(lang: str, **options: Any) -> Scorer:
    options[VIEWS[lang]] = "google-t5/t5-small"
    return Scorer.untrained(lang, **options)


def cost(lang: str, segments: Sequence[Segment], **options: Any) -> float:
    scorer = new_scorer(lang, cache=False, **options)
    scorer.score(segments[-1:])
    start = time.perf_counter()
    scorer.score(segments[:TIMED_ROWS])
    return 1000 * (time.perf_counter() - start) / TIMED_ROWS


def timings(lang: str, segments: Sequence[Segment], args: argparse.Namespace) -> Costs:
    costs: Costs = {}
    for precision, most in (("bf16", PASSES[-1]), ("fp32", args.fp32_passes)):
        costs |= {(precision, n): cost(lang, segments, precision=precision, passes=n) for n in PASSES if n <= most}
    for search, beam in SEARCHES.items():
        costs[search, args.decoding_passes] = cost(
            lang, segments, features="glass_box", beam=beam, passes=args.decoding_passes
        )
    return costs


@torch.no_grad()
def scoring(lang: str, segments: list[Segment], labels: np.ndarray, precision: str, costs: Costs) -> Iterator[Point]:
    """A pass's masks do not depend on how many follow, so one trace holds every smaller count."""
    most = max(passes for name, passes in costs if name == precision)
    (view,) = new_scorer(lang, precision=precision, passes=most)._predictor.model.gatherer.nmt_views  # type: ignore[attr-defined]
    by_pass = np.zeros((len(segments), 1 + most))
    order = np.argsort([len(each.src + each.mt) for each in segments])
    for batch in tqdm(np.array_split(order, len(order) // 16), f"{lang}, {precision}", disable=None):
        traces = view([view.reader(Row.of(segments[row])) for row in batch], Needs(logprobs=True, pass_logprobs=True))
        by_pass[batch] = [[each.logprobs.mean().item(), *each.pass_logprobs.mean(1).tolist()] for each in traces]
    for passes in (count for count in PASSES if count <= most):
        scores = by_pass[:, 1 : passes + 1].mean(1) if passes else by_pass[:, 0]
        milliseconds = costs[precision, passes]
        yield Point(lang, f"score, {precision}", passes, milliseconds, np.corrcoef(scores, labels)[0, 1])


def decoding(
    lang: str, segments: list[Segment], labels: np.ndarray, search: str, passes: int, costs: Costs
) -> Iterator[Point]:
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import cross_val_predict

    estimates = new_scorer(lang, features="glass_box", beam=SEARCHES[search], passes=passes).score(
        segments, progress=True
    )
    columns = {name.split(".")[1]: np.array([e.features[name] for e in estimates]) for name in estimates[0].features}
    columns |= {"d_var": np.log(columns["d_var"] + 1e-6), "d_combo": np.arcsinh(columns["d_combo"])}
    fitted = cross_val_predict(LinearRegression(), np.column_stack(list(columns.values())), labels, cv=10)
    for name, values in (("d_lex_sim", columns["d_lex_sim"]), ("all seven", fitted)):
        yield Point(lang, f"{name}, {search}", passes, costs[search, passes], np.corrcoef(values, labels)[0, 1])


def plot(points: Sequence[Point], path: Path) -> None:
    figure = Figure(figsize=(9, 5.5), layout="constrained")
    for (upper, lower), lang in zip(figure.subplots(2, len(VIEWS)).T, VIEWS, strict=True):
        for series, marker in zip(dict.fromkeys(each.series for each in points), "osD^v<", strict=False):
            own = [each for each in points if (each.lang, each.series) == (lang, series)]
            axes = upper if series.startswith("score") else lower
            axes.plot([each.milliseconds for each in own], [each.pearson for each in own], f"-{marker}", label=series)
            for each in own:
                axes.annotate(each.passes, (each.milliseconds, each.pearson), (4, -11), textcoords="offset points")
        upper.set(title=f"{lang} dev; figures are passes", xscale="log")
        upper.set_xticks(_TICKS, map(str, _TICKS))
        upper.minorticks_off()
        for axes in (upper, lower):
            axes.set(xlabel="ms a sentence", ylabel="Pearson with DA")
            axes.margins(0.15)
            axes.legend(frameon=False, fontsize="small")
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="a clone of sheffieldnlp/mlqe-pe")
    parser.add_argument("--plot", type=Path, default=Path("passes.png"))
    parser.add_argument("--fp32-passes", type=int, default=30, help="the most in fp32 (default: %(default)s)")
    parser.add_argument("--decoding-passes", type=int, default=4, help="default: %(default)s")
    parser.add_argument("--decoding-rows", type=int, default=1000, help="default: %(default)s")
    args = parser.parse_args()

    dev = {lang: list(read_mlqe_pe(args.root, lang, "valid")) for lang in VIEWS}
    costs = {lang: timings(lang, [each.segment for each in examples], args) for lang, examples in dev.items()}
    points, rows = [], args.decoding_rows
    print("| Pair | Figure | Passes | ms a sentence | Pearson |\n| --- | --- | --- | --- | --- |", flush=True)
    for lang, examples in dev.items():
        segments, labels = [each.segment for each in examples], np.array([each.labels.da for each in examples])
        studies = [scoring(lang, segments, labels, precision, costs[lang]) for precision in ("bf16", "fp32")]
        studies += [
            decoding(lang, segments[:rows], labels[:rows], search, args.decoding_passes, costs[lang])
            for search in SEARCHES
        ]
        for each in (point for study in studies for point in study):
            print(
                f"| {lang} | {each.series} | {each.passes} | {each.milliseconds:.0f} | {each.pearson:.4f} |", flush=True
            )
            points.append(each)
    plot(points, args.plot)


if __name__ == "__main__":
    main()
