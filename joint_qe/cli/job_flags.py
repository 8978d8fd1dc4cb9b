"""The flags of a job, the job that they give, and what is printed when it ends."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

from joint_qe.cli.flags import given, refuse_unused
from joint_qe.cli.input_flags import document_from, reading_from
from joint_qe.cli.scorer_flags import choice_from
from joint_qe.documents.document import Document
from joint_qe.documents.scored import ScoredFile, ScoredSystems, is_scored
from joint_qe.errors import JointQeError
from joint_qe.jobs.job import Job
from joint_qe.jobs.processes import Processes

_SCORER_FLAGS = ("model", "nmt", "reverse_nmt", "logged")


def add_scored_argument(group: argparse._ActionsContainer, nargs: str | None = None) -> None:
    meaning = "what score -o FILE.jsonl wrote, alone or for the same text; no model is then loaded"
    group.add_argument("--scored", nargs=nargs, metavar="FILE", help=meaning)


def add_output_arguments(parser: argparse.ArgumentParser, resumable: bool = True) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    if resumable:
        add_resume_argument(group)
    return group


def add_resume_argument(group: argparse._ActionsContainer) -> None:
    group.add_argument("--resume", action="store_true", help="go on with a run to the same output that was stopped")


def add_rule_arguments(parser: argparse.ArgumentParser, for_files: bool = True) -> None:
    group = parser.add_argument_group("rule checks")
    group.add_argument(
        "--rules",
        action=argparse.BooleanOptionalAction,
        help="check placeholders, tags, numbers and the rest (default: on wherever there is a decision)",
    )
    if for_files:
        group.add_argument("--glossary", metavar="FILE", help="terms and their translations, as CSV or TBX")
        group.add_argument("--ignore-rules", metavar="IDS", help="rules to turn off, with commas between")
        meaning = "accept what a person has signed off in an XLIFF file, unless a rule finds an error"
        group.add_argument("--trust-approved", action="store_true", help=meaning)


def job_from(args: argparse.Namespace, document: Document | None = None, **changes: Any) -> Job:
    """By default the document is that of the input's flags. `changes` are `Job`'s keywords."""
    scored = [scored] if isinstance(scored := getattr(args, "scored", None), str) else scored or []
    if scored:
        refuse_unused(args, _SCORER_FLAGS, "a scored file needs no model")
    if document is None and scored and not given(args, ["input", "src", "mt"]):
        document, scored = _scored_document(args, scored), []
    elif document is None:
        document = document_from(args)
        may_be_scored = hasattr(args, "scored") and args.command != "score" and not given(args, _SCORER_FLAGS)
        if may_be_scored and args.input and not scored and is_scored(args.input, document.reading):
            document = _scored_document(args, [args.input])
    if len(scored) > 1:
        raise JointQeError("give several --scored files or text to score, not both")
    options: dict[str, Any] = given(args, ["glossary", "trust_approved", "calibration", "batch_size"]) | {
        "scorer": choice_from(args),
        "rules": getattr(args, "rules", False),
        "ignore_rules": [name.strip() for name in (getattr(args, "ignore_rules", "") or "").split(",") if name],
        "scored": next(iter(scored), None),
    }
    return Job(document, progress=not args.quiet, processes=Processes.of_launcher(), **options | changes)


def _scored_document(args: argparse.Namespace, paths: Sequence[str]) -> Document:
    if args.command in ("report", "compare"):
        return ScoredSystems(paths, reading_from(args))
    return ScoredFile(paths[0], reading_from(args), with_words=args.command != "filter" or args.keep_columns)


def print_summary(job: Job, quiet: bool, with_means: bool = False) -> None:
    if job.processes.is_writer and not job.is_stored:
        details = [*job.notes, *job.summary.lines(with_means), f"signature: {job.scorer.signature}"]
        sys.stderr.writelines(f"{line}\n" for line in [*job.summary.warnings(), *([] if quiet else details)])
