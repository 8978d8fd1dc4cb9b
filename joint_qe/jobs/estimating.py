"""Where a job's estimates come from: a scorer, or a file that one wrote."""

import logging
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice, repeat, tee
from typing import TYPE_CHECKING

from joint_qe.errors import JointQeError
from joint_qe.jobs.journal import Journal
from joint_qe.jobs.processes import Processes
from joint_qe.jobs.survey import Survey
from joint_qe.options import WINDOW
from joint_qe.records import Estimate
from joint_qe.units import Unit

if TYPE_CHECKING:
    from joint_qe.decisions.calibration import Calibration
    from joint_qe.scorer import Scorer

Estimated = Iterator[tuple[Unit, Estimate]]

_NOT_HELD = Estimate(src="", mt="", score=0.0, flags=["empty"])

logger = logging.getLogger(__name__)


def scored_now(
    survey: Survey,
    scorer: "Scorer",
    journal: Journal | None,
    processes: Processes,
    batch_size: int | None,
    progress: bool,
) -> Estimated:
    """A unit that cannot be scored gets an estimate with only its `error`."""
    from tqdm import tqdm

    calibration = scorer.policy.calibration
    fingerprint = {
        "input": str(survey.digest),
        "scorer": f"{scorer.signature} {scorer.feature_names}",
        "calibration": calibration.to_json() if calibration else "",
    }
    done = processes.from_writer(journal.begin(fingerprint) if journal else 0)
    units, again = tee(survey.units())
    segments = (unit.segment for unit in again)
    count, interval = survey.count, 0.2 if sys.stderr.isatty() else 30
    with tqdm(total=count, initial=done, unit="segment", disable=not progress, delay=2, mininterval=interval) as bar:
        stream = partial(
            scorer.stream,
            batch_size=batch_size,
            on_progress=lambda rows: bar.update(min(rows * processes.count, count - bar.n if count else rows)),
            on_error="skip",
            rules=False,
            read_ahead=survey.arrivals.waiting if survey.arrivals else max(WINDOW, batch_size or 0),
        )
        # A row that is done passes over its segment. Only the writer has those rows' estimates.
        for _, kept in zip(islice(segments, done), journal.replay() if journal else repeat(_NOT_HELD), strict=False):
            yield next(units), kept
        estimates = processes.shared_out(stream, segments)
        for estimate in journal.record(estimates) if journal else estimates:
            yield next(units), estimate


def scored_before(units: Iterator[Unit], name: str, calibration: "Calibration | None", its_path: object) -> Estimated:
    """Each new signature among the estimates is held to the others, and to any calibration."""
    seen: dict[str | None, Estimate] = {}
    for unit in units:
        estimate = unit.estimate or Estimate.failed(unit.segment, str(unit.error))
        if not estimate.error and seen.setdefault(estimate.signature, estimate) is estimate:
            if len(seen) > 1:
                from joint_qe.evaluation.comparison import check_signatures

                if warning := check_signatures(seen.values()):
                    logger.warning("%s: %s", name, warning)
            if calibration:
                calibration.check_scorer(its_path, signature_of(estimate, name))
        yield unit, estimate


def signature_of(estimate: Estimate, name: str) -> str:
    if estimate.signature is None:
        raise JointQeError(f"{name} has no signature, which a calibration needs; score its rows again")
    return estimate.signature
