"""The one path from a document to its verdicts, which the command line, the server and Python all take."""

import io
import logging
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import tee
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from joint_qe.decisions.calibration import Calibration
from joint_qe.decisions.policy import Policy
from joint_qe.documents.document import Document
from joint_qe.documents.opening import open_document
from joint_qe.documents.scored import ScoredFile
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import shown
from joint_qe.files.outputs import check_outputs, writing_files
from joint_qe.jobs.destination import Destination, output_format
from joint_qe.jobs.estimating import Estimated, scored_before, scored_now
from joint_qe.jobs.journal import Journal, journal_beside
from joint_qe.jobs.processes import Processes
from joint_qe.jobs.scorer_choice import ScorerChoice
from joint_qe.jobs.survey import Survey
from joint_qe.outputs.output import Writing
from joint_qe.outputs.summary import Summary
from joint_qe.records import Estimate
from joint_qe.rules.checker import Checker
from joint_qe.units import Unit, Verdict

if TYPE_CHECKING:
    from joint_qe.scorer import Scorer

AnyPath = str | PathLike[str]

logger = logging.getLogger(__name__)


class Job:
    """Checks a document with a scorer and the rules, and writes the verdicts.

    `document` is a file's path, or what `open_document` gave. `scorer` may be a model's name or folder, which loads
    when it is first needed, as the default model does. With `scored`, the estimates come from a JSONL file that an
    earlier job wrote for the same text.
    The other keywords are the flags of `joint-qe score`. With `compare_rows` false, the rules remember no unit, which
    keeps the memory of a corpus flat.
    """

    def __init__(
        self,
        document: Document | AnyPath,
        scorer: "Scorer | ScorerChoice | AnyPath | None" = None,
        *,
        glossary: AnyPath | None = None,
        rules: bool | None = None,
        ignore_rules: Collection[str] = (),
        trust_approved: bool = False,
        calibration: AnyPath | None = None,
        scored: AnyPath | None = None,
        batch_size: int | None = None,
        progress: bool = False,
        compare_rows: bool = True,
        processes: Processes | None = None,
    ) -> None:
        self.document = document if isinstance(document, Document) else open_document(document)
        if isinstance(scorer, str | PathLike):
            scorer = ScorerChoice(fspath(scorer))
        self.processes, self._scorer = processes or Processes(), scorer or ScorerChoice()
        self._glossary, self._calibration = (fspath(each) if each else None for each in (glossary, calibration))
        self._ignored = [ignore_rules] if isinstance(ignore_rules, str) else ignore_rules
        self._scored = ScoredFile(fspath(scored), self.document.reading) if scored else None
        self._trusts_approvals, self._batch_size, self._progress = trust_approved, batch_size, progress
        self.is_stored = bool(scored) or self.document.has_estimates
        if glossary and rules is False:
            raise JointQeError("the glossary is checked by a rule; drop --no-rules or --glossary")
        if ignore_rules and self.is_stored:
            raise JointQeError("a scored file keeps its findings; give --ignore-rules to joint-qe score")
        # A table may be a corpus, so only asking for the rules makes it a client's file.
        self._rules = True if rules is None and (glossary or self.document.is_job) else rules
        self._compares_rows = bool(self._rules) and compare_rows and not self.document.is_pipe
        self.summary, self.notes = Summary(counts_words=False), list[str]()

    def verdicts(self) -> Iterator[Verdict]:
        """A verdict for each unit, in the document's order. Each call scores the document again."""
        return self._verdicts(None)

    def write(
        self,
        path: AnyPath,
        verdicts: Iterable[Verdict] | None = None,
        *,
        format: str | None = None,
        keep_columns: bool = False,
        reopen: bool = False,
        resume: bool = False,
    ) -> None:
        """Write what `joint-qe score -o PATH` does. A name with the document's own ending gets a checked copy of it.

        For a table, that needs `keep_columns`. Give the `verdicts` if you have them, and nothing is scored again.
        """
        kind = format or output_format(fspath(path), self.document.format if keep_columns else self.default_format)
        destination = Destination(self.document, fspath(path), kind, keep_columns, reopen)
        with self.running(destination.paths, resume, destination.needs_words) as (streams, fresh):
            destination.write(streams, fresh if verdicts is None else verdicts, self.writing(fspath(path)))

    @property
    def default_format(self) -> str:
        return "tsv" if self._rules or self._calibration or self.document.is_job else "text"

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.document)

    @cached_property
    def scorer(self) -> "Scorer":
        own = self._scorer
        scorer = own.load(self.survey.first, self.processes) if isinstance(own, ScorerChoice) else own
        return scorer.with_calibration(self._calibration) if self._calibration else scorer

    @cached_property
    def policy(self) -> Policy:
        if self.is_stored:
            own = Policy(calibration=Calibration.load(Path(self._calibration)) if self._calibration else None)
        else:
            own = self.scorer.policy
        return replace(own, rules=self._rules, trusts_approvals=self._trusts_approvals)

    @contextmanager
    def running(
        self, outputs: Sequence[str | None], resume: bool = False, with_words: bool = False
    ) -> Iterator[tuple[list[TextIO], Iterator[Verdict]]]:
        """A stream for each output, and the verdicts. The outputs are replaced only if all goes well."""
        models = self._scorer.files() if isinstance(self._scorer, ScorerChoice) and not self.is_stored else []
        others = [self._glossary, self._calibration, self._scored.path if self._scored else None]
        check_outputs(outputs, [*self.document.paths, *others, *models])
        if self.document.is_pipe and (resume or self.processes.count > 1):
            raise JointQeError("a pipe can be neither shared by processes nor resumed; save the input to a file")
        if self.survey.arrivals and isinstance(sys.stdout, io.TextIOWrapper):  # its writer may wait for an answer
            sys.stdout.reconfigure(line_buffering=True)
        if not self.processes.is_writer:
            outputs, resume = [os.devnull] * len(outputs), False
        with journal_beside(outputs[0], resume, with_words) as journal, writing_files(outputs) as streams:
            yield streams, self._verdicts(None if self.document.is_pipe else journal)

    def writing(self, path: str | None) -> Writing:
        """What an output is told about this job."""
        first, scorer = self.survey.first, None if self.is_stored else self.scorer
        lang = self.document.reading.lang or (first and first.lang) or (scorer and scorer.lang) or None
        return Writing(path, self.document.name, self.document.systems, lang, scorer.footprint if scorer else ())

    def judged(self, estimated: Estimated, langs: Collection[str | None]) -> Iterator[Verdict]:
        """The verdicts on units that have been scored. A glossary with no term for `langs` is refused at once."""
        lang = self.document.reading.lang or (None if self.is_stored else self.scorer.lang)
        checker = Checker(self._glossary, lang, self._compares_rows, self._ignored)
        self.summary, self.notes = Summary(counts_words=bool(self._rules)), checker.load_terms(langs)
        return self._judged(estimated, checker)

    def _verdicts(self, journal: Journal | None) -> Iterator[Verdict]:
        survey, calibration = self.survey, self.policy.calibration
        if not self.is_stored:
            progress = self._progress and self.processes.is_writer
            estimated = scored_now(survey, self.scorer, journal, self.processes, self._batch_size, progress)
            yield from self.judged(estimated, survey.langs)
            return
        units = self._scored.matched_with(survey.units()) if self._scored else survey.units()
        name = shown((self._scored or self.document).path)
        verdicts, again = tee(self.judged(scored_before(units, name, calibration, self._calibration), survey.langs))
        estimates = (verdict.estimate for verdict in again)
        for _ in calibration.watching(estimates) if calibration else estimates:
            yield next(verdicts)

    def _judged(self, estimated: Estimated, checker: Checker) -> Iterator[Verdict]:
        def check(unit: Unit, estimate: Estimate) -> Estimate:
            """Stored findings stay, since they may come from a glossary that this job was not given."""
            if estimate.findings is None:
                return checker(unit, estimate)
            again = checker(unit, estimate) if self._glossary or self.document.reading.lang else estimate
            return replace(again, findings=list(dict.fromkeys([*estimate.findings, *(again.findings or ())])))

        policy = self.policy if self.processes.is_writer else Policy(rules=False)
        signed: dict[str, Any] = {} if self.is_stored else {"signature": self.scorer.signature}
        for unit, estimate in estimated:
            if fault := unit.error or (estimate.error and f"{self.document.where(unit)}: {estimate.error}"):
                if not self.document.reading.skips_errors:
                    raise JointQeError(fault)
                logger.warning("skipped %s", fault)
                estimate = Estimate.failed(unit.segment, fault)
            else:
                estimate = replace(estimate, **signed, **(location_of(unit) if self.document.is_job else {}))
            verdict = policy.verdict(unit, estimate, check)
            self.summary.add(verdict.estimate)
            yield verdict


def location_of(unit: Unit) -> dict[str, Any]:
    """A table's row needs none of it: its id says where it is."""
    own = {"file": unit.file, "line": unit.line, "key": unit.key, "state": unit.state}
    return own | {"context": unit.segment.context, "lang": unit.segment.lang}
