"""The flags that choose a scorer, for every command that scores."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from joint_qe.cli.flags import refuse_unused
from joint_qe.errors import JointQeError
from joint_qe.options import ADDED_VIEW_OPTIONS, DEFAULT_BATCH_SIZE, RuntimeOptions, ViewOptions, with_trait
from joint_qe.records import Segment
from joint_qe.store.shipped import default_model, find_model

if TYPE_CHECKING:
    from joint_qe.scorer import Scorer

UNTRAINED = "untrained"
"""As `--model`, it asks for an engine's confidence alone."""

_ENGINE_OPTIONS = ("pass_tolerance", "dropout", "prompt", "preprocessing", "own_subwords")
_FEATURE_OPTIONS = [name for name in with_trait(ViewOptions, "signed") if name not in _ENGINE_OPTIONS]


def add_option(
    group: argparse._ActionsContainer, options_class: type, name: str, flag: str | None = None, shown_default: str = ""
) -> None:
    """A flag from a field of `options.py`. It is None unless given, so a saved model's value can stand."""
    (field,) = (item for item in fields(options_class) if item.name == name)
    settings: dict[str, Any] = {"help": field.metadata["help"], "dest": name}
    if field.type is bool:
        settings["action"] = "store_true"
    else:
        settings |= {
            "type": getattr(field.type, "__args__", [field.type])[0],
            "metavar": name.rpartition("_")[2].upper(),
        }
        settings["help"] += f" (default: {shown_default or field.default})" if field.default is not None else ""
    group.add_argument(flag or f"--{name.replace('_', '-')}", **settings)


def add_options(group: argparse._ActionsContainer, options_class: type) -> None:
    for field in fields(options_class):
        add_option(group, options_class, field.name)


def add_model_argument(group: argparse._ActionsContainer) -> None:
    choices = "a model's folder, or a name from joint-qe models (default: the most accurate of those)"
    group.add_argument("--model", metavar="MODEL", help=choices)


def chosen_model(args: argparse.Namespace) -> Path:
    return find_model(args.model) if args.model else default_model()


def view_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The views that the flags ask for, with their engines' options."""
    flags = {name: getattr(args, name) for name in ADDED_VIEW_OPTIONS}
    flags["logged"] = bool(args.logged or getattr(args, "logprobs", None) or getattr(args, "mt_format", None))
    return {name: value for name, value in flags.items() if value}


def add_scorer_arguments(parser: argparse.ArgumentParser, calibrated: bool = False) -> None:
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model",
        metavar="MODEL",
        help=f"a model's folder, a name from joint-qe models, or {UNTRAINED}. Without it, --nmt or --reverse-nmt "
        "gives that NMT model's untrained score, and everything else gets the default model",
    )
    for name in ("lang", "nmt", "reverse_nmt", "logged", "passes", *_ENGINE_OPTIONS):
        add_option(group, ViewOptions, name)
    add_option(group, ViewOptions, "mask_seed", "--seed")
    group.add_argument(
        "--split-long",
        action=argparse.BooleanOptionalAction,
        help="score a segment that is too long for a trained model in parts (default: on for a shipped model)",
    )
    if calibrated:
        group.add_argument("--calibration", metavar="FILE", help="what joint-qe calibrate wrote for this scorer")
    add_running_arguments(parser)


def add_running_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running")
    add_options(group, RuntimeOptions)
    group.add_argument(
        "--batch-size", type=int, default=DEFAULT_BATCH_SIZE, metavar="N", help="segments (default: %(default)s)"
    )
    group.add_argument("--device", help="such as cpu or cuda:1 (default: a GPU if there is one)")
    group.add_argument("-q", "--quiet", action="store_true", help="no progress bar, summary or signature")


def add_feature_arguments(group: argparse._ActionsContainer, default: str) -> None:
    add_option(group, ViewOptions, "features", shown_default=default)
    for name in _FEATURE_OPTIONS:
        add_option(group, ViewOptions, name)


def build_scorer(args: argparse.Namespace, first: Segment | None, features: str | None = None) -> "Scorer":
    """`first` is the input's first segment: an untrained scorer takes its language and its logged view."""
    scorer = _uncalibrated(args, first, features)
    return scorer.with_calibration(args.calibration) if getattr(args, "calibration", None) else scorer


def running_settings(args: argparse.Namespace) -> dict[str, Any]:
    """`add_running_arguments`' flags as a `Scorer` takes them."""
    flags = {
        "device": args.device,
        "precision": args.precision,
        "cache": False if args.no_cache else args.cache_dir,
        "token_budget": args.token_budget,
    }
    return {name: value for name, value in flags.items() if value is not None}


def _uncalibrated(args: argparse.Namespace, first: Segment | None, features: str | None) -> "Scorer":
    from joint_qe.scorer import Scorer

    flags = {"lang": args.lang, "passes": args.passes, "seed": args.mask_seed}
    settings = running_settings(args) | {name: value for name, value in flags.items() if value is not None}
    values = {name: getattr(args, name, None) for name in with_trait(ViewOptions, "signed")}
    shaping = {name: value for name, value in values.items() if value is not None and value is not False}
    views, names_nmt = view_settings(args), bool(args.nmt or args.reverse_nmt)

    if args.model == UNTRAINED or (names_nmt and not args.model):
        refuse_unused({"--split-long": args.split_long}, "only a trained model scores a segment in parts")
        settings.setdefault("lang", first.lang if first else None)
        has_only_logprobs = not names_nmt and first is not None and first.logprobs is not None
        views["logged"] = "logged" in views or has_only_logprobs
        return Scorer.untrained(features=features, **(views | shaping), **settings)
    if clashing := ["features"] * bool(getattr(args, "features", None)) + [n for n in shaping if n not in views]:
        named_flags = " and ".join(f"--{name.replace('_', '-')}" for name in clashing)
        raise JointQeError(f"a trained model has its own views and features; drop {named_flags}")
    return Scorer.load(args.model or None, split_long=args.split_long, **views, **settings)
