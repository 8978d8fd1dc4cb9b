"""Which of a run's findings `--approve` records. The same run removes the approvals that have lapsed."""

import os
from collections.abc import Sequence

from joint_qe.decisions.approvals import MEANING
from joint_qe.errors import JointQeError
from joint_qe.jobs.checking.strings import DESCRIPTIONS
from joint_qe.outputs.ci.problems import ERROR, Problem


class Selection:
    """A string that is named has all its findings approved. Otherwise the rules' errors need `with_errors`.

    Args:
        only: Rules' ids, and strings as `FILE:LINE` or `FILE:KEY`. A finding must fit one of each sort that is given.

    Attributes:
        approved, errors_left: How many findings it has taken, and how many it has left because they are errors.
    """

    def __init__(self, only: Sequence[str] = (), with_errors: bool = False) -> None:
        self._rules = {name for name in only if name in DESCRIPTIONS}
        self._strings = {name: _string(name) for name in only if name not in DESCRIPTIONS}
        self._with_errors, self._unused = with_errors, dict.fromkeys(self._strings)
        self.approved = self.errors_left = 0

    def takes(self, problem: Problem) -> bool:
        if problem.key is None or (self._rules and problem.rule not in self._rules):
            return False
        places = [(problem.file, str(problem.line)), (problem.file, problem.key)]
        names = [name for name, place in self._strings.items() if place in places]
        if self._strings and not names:
            return False
        if problem.severity == ERROR and problem.rule != MEANING and not (names or self._with_errors):
            self.errors_left += 1
            return False
        for name in names:
            self._unused.pop(name, None)
        self.approved += 1
        return True

    def check_all_used(self) -> None:
        for name in self._unused:
            raise JointQeError(
                f"{name} has no finding to approve; give its file and line as joint-qe check prints them"
            )


def _string(name: str) -> tuple[str, str]:
    """A file's name and a key may both hold a colon."""
    name = name.removesuffix(":")
    for cut in (place for place, letter in enumerate(name) if letter == ":"):
        if os.path.isfile(name[:cut]):
            return shown_path(name[:cut]), name[cut + 1 :]
    raise JointQeError(f"--only {name} names neither a rule nor a string; give a rule's id, FILE:LINE or FILE:KEY")


def shown_path(path: str) -> str:
    return os.path.relpath(path).replace(os.sep, "/")
