"""Score once, decide many times: estimates from a scored file, in place of a model's."""

import argparse
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from joint_qe.cli.inputs import Input, open_input
from joint_qe.cli.rules import RuleChecks
from joint_qe.cli.running import run_scorer
from joint_qe.cli.scoring import build_scorer
from joint_qe.documents.registry import format_of, input_formats
from joint_qe.documents.tables.jsonl import json_object
from joint_qe.documents.tables.predictions import read_scored
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import read_lines, shown
from joint_qe.files.outputs import check_outputs
from joint_qe.jobs.journal import Journal
from joint_qe.records import Estimate, Example, Segment

_SCORER_FLAGS = ("model", "nmt", "reverse_nmt", "logged")

logger = logging.getLogger(__name__)


def add_scored_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scored", metavar="FILE", help="what score -o FILE.jsonl wrote; no model is then loaded")


def refuse_scorer(args: argparse.Namespace) -> None:
    if given := [f"--{name.replace('_', '-')}" for name in _SCORER_FLAGS if getattr(args, name)]:
        raise JointQeError(f"a scored file needs no model; drop {' and '.join(given)}")


def scored_files(args: argparse.Namespace) -> list[str]:
    """The `-i` file, if `score` wrote it and no flag asks to score it again."""
    if not (args.input and Path(args.input).is_file()) or any(getattr(args, name) for name in _SCORER_FLAGS):
        return []
    if (args.input_format or format_of(args.input, "", input_formats())) != "jsonl" or args.column:
        return []
    try:
        return [args.input] * (
            {"score", "signature"} <= json_object(next(read_lines(args.input, args.encoding), "")).keys()
        )
    except JointQeError:
        return []


def open_rows(args: argparse.Namespace, outputs: Sequence[str | None], with_words: bool) -> Input:
    """As `open_input`. With a scored file, each example has its estimate."""
    if not args.scored and (found := scored_files(args)):
        (args.scored,), args.input = found, None
    if not args.scored:
        return open_input(args, outputs)
    refuse_scorer(args)
    check_outputs(outputs, [args.scored, args.calibration])
    if args.input or args.src or args.mt:
        source = open_input(args, outputs)
        return replace(source, examples=with_stored(source.examples, args.scored, with_words))
    return Input(read_scored(args.scored, with_words), None, None, None)


def with_stored(examples: Iterable[Example], path: str, with_words: bool = False) -> Iterator[Example]:
    stored, count = read_scored(path, with_words), 0
    for count, example in enumerate(examples, 1):
        segment, row = example.segment, next(stored, None)
        if not (row and row.estimate) or (row.segment.src, row.segment.mt) != (segment.src, segment.mt):
            raise JointQeError(f"{shown(path)} lacks the text of row {count:,}; give what score wrote for these rows")
        yield replace(example, estimate=replace(row.estimate, id=segment.id, system=segment.system))
    if next(stored, None):
        raise JointQeError(f"{shown(path)} has more than the {count:,} rows; give what score wrote for these rows")


def estimates_of(args: argparse.Namespace, source: Input, journal: Journal | None = None) -> Iterator[Estimate]:
    """The stored estimates, or else the scorer's. Any calibration is applied."""
    if not args.scored:
        return run_scorer(args, build_scorer(args, source.first), source, journal)
    checks = RuleChecks(args, source.langs, is_stream=source.digest is None)
    has_more_to_check = bool(args.lang or getattr(args, "glossary", None))

    def checked(segment: Segment, estimate: Estimate) -> Estimate:
        """The stored findings stay, since they may come from a glossary that this run was not given."""
        if estimate.findings is None:
            return checks(segment, estimate)
        again = checks(segment, estimate) if has_more_to_check else estimate
        return replace(again, findings=list(dict.fromkeys([*estimate.findings, *(again.findings or ())])))

    stored = (checked(row.segment, row.estimate) for row in source.examples if row.estimate)
    estimates = _of_one_scorer(args, stored)
    if not getattr(args, "calibration", None):
        return estimates
    from joint_qe.decisions.calibration import Calibration

    calibration, first = Calibration.load(Path(args.calibration)), list(islice(estimates, 1))
    for estimate in first:
        calibration.check_scorer(args.calibration, signature_of(estimate, args.scored))
    return calibration.apply_to_job(chain(first, estimates))


def signature_of(estimate: Estimate, path: str) -> str:
    if estimate.signature is None:
        raise JointQeError(f"{shown(path)} has no signature, which a calibration needs; score its rows again")
    return estimate.signature


def _of_one_scorer(args: argparse.Namespace, estimates: Iterable[Estimate]) -> Iterator[Estimate]:
    seen: dict[str | None, Estimate] = {}
    for estimate in estimates:
        if seen.setdefault(estimate.signature, estimate) is estimate and len(seen) > 1:
            from joint_qe.evaluation.comparison import check_signatures

            if warning := check_signatures(seen.values()):
                logger.warning("%s: %s", shown(args.scored), warning)
        yield estimate
