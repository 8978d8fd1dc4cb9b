"""The flags for rule checks, and the checks on a command's estimates."""

import argparse
from collections.abc import Callable
from pathlib import Path

from joint_qe.cli.inputs import is_job
from joint_qe.records import Estimate, Segment


def add_rule_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rule checks")
    group.add_argument(
        "--rules",
        action=argparse.BooleanOptionalAction,
        help="check tags, placeholders, numbers, addresses, language and consistency "
        "(default: on for XLIFF, TMX, PO, Excel and subtitles, and with --glossary)",
    )
    group.add_argument("--glossary", metavar="FILE", help="terms and their translations, as CSV or TBX")


def rule_checker(args: argparse.Namespace) -> Callable[[Segment, Estimate], Estimate] | None:
    if not hasattr(args, "rules") or not (args.glossary or (is_job(args) if args.rules is None else args.rules)):
        return None
    from joint_qe.decisions.calibration import Calibration
    from joint_qe.decisions.rules.checker import Checker

    calibration = Calibration.load(Path(args.calibration)) if getattr(args, "calibration", None) else None
    return Checker(args.glossary, args.lang, calibration)
