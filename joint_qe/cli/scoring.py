"""The flags that choose a scorer, and the run over the input, for every command that scores."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Any

from joint_qe.cli.processes import is_writer, process_count, shared_out
from joint_qe.errors import JointQeError
from joint_qe.options import DEFAULT_BATCH_SIZE, RuntimeOptions, ViewOptions
from joint_qe.records import Estimate, Segment

if TYPE_CHECKING:
    from joint_qe.scorer import Scorer

_FLAG_ADVICE = {
    "truncated": "too long for a model, so only the beginning was scored; split into sentences",
    "unknown_tokens": "text outside the NMT vocabulary; check the languages",
    "empty": "an empty source or translation",
    "copy": "the translation is its source",
}


def add_option(group: argparse._ActionsContainer, options_class: type, name: str, flag: str | None = None) -> None:
    """A flag from a field of `options.py`. It is None unless given, so a saved model's value can stand."""
    (field,) = (each for each in fields(options_class) if each.name == name)
    settings: dict[str, Any] = {"help": field.metadata["help"], "dest": name}
    if field.type is bool:
        settings["action"] = "store_true"
    else:
        settings |= {
            "type": getattr(field.type, "__args__", [field.type])[0],
            "metavar": name.rpartition("_")[2].upper(),
        }
        settings["help"] += f" (default: {field.default})" if field.default is not None else ""
    group.add_argument(flag or f"--{name.replace('_', '-')}", **settings)


def add_scorer_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", metavar="DIR", help="a trained model's folder; without one, the NMT views score")
    for name in ("lang", "nmt", "reverse_nmt", "logged", "passes", "dropout"):
        add_option(group, ViewOptions, name)
    add_option(group, ViewOptions, "mask_seed", "--seed")
    group = parser.add_argument_group("running")
    for field in fields(RuntimeOptions):
        add_option(group, RuntimeOptions, field.name)
    group.add_argument(
        "--batch-size", type=int, default=DEFAULT_BATCH_SIZE, metavar="N", help="segments (default: %(default)s)"
    )
    group.add_argument("--device", help="such as cpu or cuda:1 (default: a GPU if there is one)")
    group.add_argument("-q", "--quiet", action="store_true", help="no progress bar and no signature")


def build_scorer(args: argparse.Namespace, first: Segment | None, features: str | None = None) -> "Scorer":
    """`first` is the input's first segment: an untrained scorer takes its language and its logged view."""
    from joint_qe.scorer import Scorer

    given = {
        "lang": args.lang,
        "passes": args.passes,
        "seed": args.mask_seed,
        "device": args.device,
        "precision": args.precision,
        "cache": False if args.no_cache else args.cache_dir,
        "token_budget": args.token_budget,
    }
    settings = {name: value for name, value in given.items() if value is not None}
    if args.model:
        if args.nmt or args.reverse_nmt or args.dropout is not None or features not in (None, "all"):
            raise JointQeError("a trained model has its own views; drop --nmt, --reverse-nmt, --dropout and --features")
        return Scorer.load(args.model, **settings)

    named = bool(args.nmt or args.reverse_nmt)
    # Rows that merely carry log-probabilities do not change the score of the NMT models that were asked for.
    logged = bool(getattr(args, "logprobs", None) or args.logged)
    logged |= not (named or args.lang) and first is not None and first.logprobs is not None
    settings.setdefault("lang", first.lang if first else None)
    return Scorer.untrained(
        nmt=args.nmt, reverse_nmt=args.reverse_nmt, logged=logged, features=features, dropout=args.dropout, **settings
    )


def run_scorer(
    args: argparse.Namespace, scorer: "Scorer", segments: Iterable[Segment], count: int | None
) -> Iterator[Estimate]:
    """Estimates in input order, with progress, and at the end the flags' counts and the signature."""
    from tqdm import tqdm

    flags: Counter[str] = Counter()
    interval = 0.2 if sys.stderr.isatty() else 30
    with tqdm(total=count, unit="segment", disable=args.quiet, delay=2, mininterval=interval) as bar:

        def advance(done: int) -> None:
            bar.update(min(done * process_count(), count - bar.n if count else done))

        score = partial(scorer.stream, batch_size=args.batch_size, on_progress=advance)
        for estimate in shared_out(score, segments):
            flags.update(estimate.flags)
            yield estimate
    for flag, rows in flags.items() if is_writer() else ():
        print(f"joint-qe: {rows:,} flagged {flag}: {_FLAG_ADVICE[flag]}", file=sys.stderr)
    if not args.quiet:
        print(f"signature: {scorer.signature}", file=sys.stderr)
