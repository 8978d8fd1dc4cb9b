"""What is compared with what. A job's first entry is the baseline of its ratios."""

from dataclasses import dataclass, field
from typing import Any

from joint_qe.options import DEFAULT_BATCH_SIZE
from speed.models import BASE, T5


@dataclass(frozen=True)
class Entry:
    """`contender` names a function of `contenders`. The fastest of `batch_sizes` is the one timed."""

    name: str
    contender: str
    options: dict[str, Any] = field(default_factory=dict)
    batch_sizes: tuple[int, ...] = (DEFAULT_BATCH_SIZE,)


@dataclass(frozen=True)
class Job:
    key: str
    title: str
    model: str
    sentences: int
    entries: list[Entry]


def all_jobs(has_bf16: bool, on_gpu: bool) -> list[Job]:
    """A GPU needs more sentences and larger batches to be kept busy."""
    scale, precisions = 16 if on_gpu else 1, ["fp32", "bf16"] if has_bf16 else ["fp32"]
    default, own = precisions[-1], precisions if on_gpu else [*precisions, "int8"]

    def sizes(*on_cpu: int) -> tuple[int, ...]:
        return tuple(scale * size for size in on_cpu)

    def ours(precision: str, note: str = "", **options: Any) -> Entry:
        return Entry(f"joint-qe, {precision}{note}", "ours", {"precision": precision, **options}, sizes(16))

    jobs = []
    for model, library in ((BASE, "fairseq"), (T5, "transformers")):
        passes = [Entry(f"stock {library}, {p}", "stock", {"precision": p}, sizes(10, 30, 60)) for p in precisions]
        passes += [ours(precision, features="d_tp,d_var") for precision in own]
        recipes = [("fp32", 5), *((precision, 1) for precision in precisions)]
        own_recipes = [("fp32", 5), *((precision, 1) for precision in own)]
        seven = [
            Entry(f"recipe, {p}, {_search(beam)}", "stock", {"precision": p, "beam": beam}, sizes(30, 60, 120))
            for p, beam in recipes
        ]
        seven += [ours(p, f", {_search(beam)}", features="glass_box", beam=beam) for p, beam in own_recipes]
        plain = [
            Entry(f"CTranslate2, {name}", "ctranslate2", {"compute_type": kind}, sizes(8, 16, 32, 64))
            for name, kind in (("fp32", "float32"), ("int8", "int8"))
        ]
        plain += [ours(precision, passes=0) for precision in own]
        jobs += [
            Job("passes", "`d_tp` and `d_var`, 30 passes", model, 12 * scale, passes),
            Job("seven", "All seven features, 30 passes", model, 4 * scale, seven),
            Job("plain", "`--passes 0`", model, 128 * scale, plain),
        ]
    estimator = [Entry(f"plain XLM-R, {default}", "plain_xlmr", {}, sizes(8, 16, 32, 64))]
    estimator += map(ours, own[own.index(default) :])
    return [*jobs, Job("estimator", "The estimator without NMT views", "estimator", 256 * scale, estimator)]


def _search(beam: int) -> str:
    return "greedy" if beam == 1 else f"beam {beam}"
