"""The flags that choose a scorer, for every command that scores."""

import argparse
from pathlib import Path
from typing import Any

from joint_qe.cli.flags import add_option, add_options, given
from joint_qe.jobs.scorer_choice import UNTRAINED, ScorerChoice
from joint_qe.options import ADDED_VIEW_OPTIONS, DEFAULT_BATCH_SIZE, RuntimeOptions, ViewOptions, with_trait
from joint_qe.store.shipped import default_model, find_model

_ENGINE_OPTIONS = ("pass_tolerance", "dropout", "prompt", "preprocessing", "own_subwords")
_FEATURE_OPTIONS = [name for name in with_trait(ViewOptions, "signed") if name not in _ENGINE_OPTIONS]


def add_model_argument(group: argparse._ActionsContainer) -> None:
    choices = "a model's folder, hf:owner/name, or a name from joint-qe models (default: the most accurate of those)"
    group.add_argument("--model", metavar="MODEL", help=choices)


def chosen_model(args: argparse.Namespace) -> Path:
    return find_model(args.model) if args.model else default_model()


def add_scorer_arguments(
    parser: argparse.ArgumentParser, calibrated: bool = False, batch_size: int | None = None
) -> None:
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model",
        metavar="MODEL",
        help=f"a model's folder, a name from joint-qe models, hf:owner/name[@revision], or {UNTRAINED}. Without it, "
        "--nmt or --reverse-nmt gives that NMT model's untrained score, and everything else gets the default model",
    )
    add_option(group, ViewOptions, "lang")
    group.add_argument(
        "--split-long",
        action=argparse.BooleanOptionalAction,
        help="score a segment that is too long for a trained model in parts (default: on for a shipped model)",
    )
    if calibrated:
        group.add_argument("--calibration", metavar="FILE", help="what joint-qe calibrate wrote for this scorer")
    group = parser.add_argument_group("an engine's confidence")
    for name in ("nmt", "reverse_nmt", "logged", "passes", *_ENGINE_OPTIONS):
        add_option(group, ViewOptions, name)
    add_option(group, ViewOptions, "mask_seed", "--seed")
    add_running_arguments(parser, batch_size)


def add_running_arguments(parser: argparse.ArgumentParser, batch_size: int | None = None) -> None:
    group = parser.add_argument_group("running")
    add_options(group, RuntimeOptions)
    usual = batch_size or f"as many as fill a batch, or {DEFAULT_BATCH_SIZE} with an NMT model"
    group.add_argument("--batch-size", type=int, default=batch_size, metavar="N", help=f"segments (default: {usual})")
    group.add_argument("--device", help="such as cpu or cuda:1 (default: a GPU if there is one)")
    group.add_argument("-q", "--quiet", action="store_true", help="no progress bar, summary or signature")


def add_feature_arguments(group: argparse._ActionsContainer, default: str) -> None:
    add_option(group, ViewOptions, "features", shown_default=default)
    for name in _FEATURE_OPTIONS:
        add_option(group, ViewOptions, name)


def view_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The views that the flags ask for, with their engines' options."""
    return given(args, ADDED_VIEW_OPTIONS) | ({"logged": True} if given(args, ["logprobs", "mt_format"]) else {})


def running_settings(args: argparse.Namespace) -> dict[str, Any]:
    """`add_running_arguments`' flags as a `Scorer` takes them."""
    cache = False if args.no_cache else args.cache_dir or True
    return given(args, ["device", "precision", "token_budget"]) | {"cache": cache}


def choice_from(args: argparse.Namespace, features: str | None = None) -> ScorerChoice:
    views, seed = view_settings(args), {} if args.mask_seed is None else {"seed": args.mask_seed}
    shaping = given(args, [name for name in ["features", *with_trait(ViewOptions, "signed")] if name not in views])
    settings = running_settings(args) | given(args, ["lang", "passes"]) | seed
    return ScorerChoice(args.model, views, settings, shaping, features, args.split_long)
