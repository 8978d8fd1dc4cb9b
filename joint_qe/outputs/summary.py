"""What a run found, counted in flat memory, for the end of a command."""

from collections import Counter
from collections.abc import Iterator

from joint_qe.outputs.means import SystemMeans
from joint_qe.outputs.wording import FLAG_MEANINGS
from joint_qe.outputs.workload import Workload
from joint_qe.records import Estimate


class Summary:
    """With `counts_words`, it has the workload that a project manager plans with."""

    def __init__(self, counts_words: bool) -> None:
        self._workload, self._means, self._skipped = Workload() if counts_words else None, SystemMeans(), 0
        self._flags, self._rules = Counter[str](), Counter[str]()

    def add(self, estimate: Estimate) -> None:
        if estimate.error:
            self._skipped += 1
            return
        if self._workload:
            self._workload.add(estimate)
        self._rules.update({finding.rule for finding in estimate.findings or ()})
        self._flags.update(estimate.flags)
        self._means.add(estimate)

    def warnings(self) -> Iterator[str]:
        """What even a quiet run says."""
        yield from (f"joint-qe: {rows:,} flagged {flag}: {FLAG_MEANINGS[flag]}" for flag, rows in self._flags.items())
        yield from [f"joint-qe: {self._skipped:,} skipped"] if self._skipped else ()

    def lines(self, with_means: bool) -> Iterator[str]:
        if self._workload and with_means:
            yield from self._workload.lines()
        else:
            yield from (f"joint-qe: {rows:,} with a finding of the {rule} rule" for rule, rows in self._rules.items())
        yield from self._means.lines() if with_means else ()
