"""A scorer's run over a command's input."""

import argparse
import io
import logging
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat, tee
from pathlib import Path
from typing import TYPE_CHECKING

from joint_qe.cli.inputs import Input
from joint_qe.cli.rules import RuleChecks
from joint_qe.jobs.journal import Journal
from joint_qe.jobs.processes import from_writer, is_writer, process_count, shared_out
from joint_qe.options import WINDOW
from joint_qe.outputs.means import SystemMeans
from joint_qe.outputs.wording import FLAG_MEANINGS
from joint_qe.outputs.workload import Workload
from joint_qe.records import Estimate

if TYPE_CHECKING:
    from joint_qe.scorer import Scorer

_NOT_HELD = Estimate(src="", mt="", score=0.0, flags=["empty"])

logger = logging.getLogger(__name__)


def run_scorer(
    args: argparse.Namespace, scorer: "Scorer", source: Input, journal: Journal | None = None, with_means: bool = False
) -> Iterator[Estimate]:
    """Estimates in input order, with progress, and at the end the flags' counts, any means and the signature."""
    if source.waiting and isinstance(sys.stdout, io.TextIOWrapper):  # the pipe's writer may be waiting for an answer
        sys.stdout.reconfigure(line_buffering=True)
    checks = RuleChecks(args, source.langs, is_stream=source.digest is None, default_lang=scorer.lang)
    scored, examples = tee(source.examples)
    estimates = _estimates(args, scorer, replace(source, examples=scored), journal if source.digest else None)
    flags, broken_rules = Counter[str](), Counter[str]()
    means, workload, signature, skipped = SystemMeans(), Workload(), scorer.signature, 0
    for estimate, example in zip(estimates, examples, strict=True):
        if error := example.error or (estimate.error and f"row {estimate.id}: {estimate.error}"):
            skipped += 1
            logger.warning("skipped %s", error)
            yield Estimate.failed(example.segment, error)
            continue
        estimate = checks(example.segment, estimate) if is_writer() else estimate
        if checks.is_job:
            workload.add(estimate)
        broken_rules.update({finding.rule for finding in estimate.findings or ()})
        flags.update(estimate.flags)
        means.add(estimate)
        yield replace(estimate, signature=signature)

    lines = [f"joint-qe: {rows:,} flagged {flag}: {FLAG_MEANINGS[flag]}" for flag, rows in flags.items()]
    lines += [f"joint-qe: {skipped:,} skipped"] * bool(skipped)
    if not args.quiet:
        lines += checks.summary
        if checks.is_job and with_means:
            lines += workload.lines()
        else:
            lines += [f"joint-qe: {rows:,} with a finding of the {rule} rule" for rule, rows in broken_rules.items()]
        lines += means.lines() if with_means else []
        lines.append(f"signature: {signature}")
    sys.stderr.writelines(f"{line}\n" for line in lines if is_writer())


def _estimates(
    args: argparse.Namespace, scorer: "Scorer", source: Input, journal: Journal | None
) -> Iterator[Estimate]:
    from tqdm import tqdm

    calibration = Path(args.calibration).read_text() if getattr(args, "calibration", None) else ""
    options = {"scorer": f"{scorer.signature} {scorer.feature_names}", "calibration": calibration}
    done = from_writer(journal.begin({"input": str(source.digest), **options}) if journal else 0)
    segments = (example.segment for example in source.examples)
    count, interval = source.count, 0.2 if sys.stderr.isatty() else 30
    with tqdm(total=count, initial=done, unit="segment", disable=args.quiet, delay=2, mininterval=interval) as bar:
        stream = partial(
            scorer.stream,
            batch_size=args.batch_size,
            on_progress=lambda rows: bar.update(min(rows * process_count(), count - bar.n if count else rows)),
            on_error=getattr(args, "on_error", "raise"),
            rules=False,
            read_ahead=source.waiting or max(WINDOW, args.batch_size),
        )
        estimates = shared_out(stream, segments)
        # A row that is done passes over its segment. Only the writer has those rows' estimates.
        earlier = zip(islice(segments, done), journal.replay() if journal else repeat(_NOT_HELD), strict=False)
        yield from chain((kept for _, kept in earlier), journal.record(estimates) if journal else estimates)
