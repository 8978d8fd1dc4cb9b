"""The flags for rule checks, and the checks on a command's estimates."""

import argparse
from collections.abc import Collection
from pathlib import Path

from joint_qe.cli.inputs import is_job
from joint_qe.errors import JointQeError
from joint_qe.records import Estimate, Segment


def add_rule_arguments(parser: argparse.ArgumentParser, glossary: bool = True, compares_rows: bool = False) -> None:
    """`compares_rows` is for a command that may be given a client's file."""
    group = parser.add_argument_group("rule checks")
    group.add_argument(
        "--rules",
        action=argparse.BooleanOptionalAction,
        help="check tags, placeholders, numbers, addresses, language and untranslated text "
        "(default: on wherever there is a decision)",
    )
    parser.set_defaults(glossary=None, compares_rows=compares_rows)
    if glossary:
        group.add_argument("--glossary", metavar="FILE", help="terms and their translations, as CSV or TBX")


class RuleChecks:
    """The rules as the flags ask for them. A glossary with no term for the input stops the run before it scores.

    Args:
        langs: The language pairs of the input's rows.
        default_lang: The scorer's own pair.
    """

    def __init__(
        self, args: argparse.Namespace, langs: Collection[str | None], is_stream: bool, default_lang: str | None = None
    ) -> None:
        from joint_qe.decisions.calibration import Calibration
        from joint_qe.rules.checker import Checker

        rules, glossary = getattr(args, "rules", False), getattr(args, "glossary", None)
        if glossary and rules is False:
            raise JointQeError("the glossary is checked by a rule; drop --no-rules or --glossary")
        self._is_off = rules is False
        # A table may be a corpus, so only these flags make it a client's file.
        self.is_job = not self._is_off and bool(rules or glossary or (hasattr(args, "input") and is_job(args)))
        compares_rows = self.is_job and args.compares_rows and not is_stream
        calibration = Calibration.load(Path(args.calibration)) if getattr(args, "calibration", None) else None
        self._is_always_on = self.is_job or calibration is not None
        self._checker = Checker(glossary, getattr(args, "lang", None) or default_lang, calibration, compares_rows)
        self.summary = self._checker.load_terms(langs)

    def __call__(self, segment: Segment, estimate: Estimate) -> Estimate:
        is_wanted = not self._is_off and (self._is_always_on or estimate.decision is not None)
        return self._checker(segment, estimate) if is_wanted else estimate
