"""What the formats of a job share: units that are scored or left alone, and the wording of a note."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from joint_qe.documents.reading import Reading, Rows
from joint_qe.errors import JointQeError
from joint_qe.files.inputs import shown
from joint_qe.language_pairs import pairs_agree
from joint_qe.records import MAX_CHARACTERS, Estimate
from joint_qe.text.markup import Plain

AUTHOR = "joint-qe"
Place = TypeVar("Place")


@dataclass(frozen=True)
class Unit(Generic[Place]):
    """A source and its translation.

    Attributes:
        place: Where it is in the file, in the format's own terms.
        skipped: Why it is left alone, if the file says so.
    """

    place: Place
    line: int
    id: str
    src: str
    mt: str
    lang: str | None = None
    context: str | None = None
    skipped: str | None = None

    @property
    def why_left_alone(self) -> str | None:
        """A missing translation is no reason: it is a finding."""
        if self.skipped or len(self.src) > MAX_CHARACTERS:  # a row that is too long is refused, unread
            return self.skipped
        has_text = Plain.of(self.src).without_stand_ins.strip() or self.mt.strip() not in ("", self.src.strip())
        return None if has_text else "without text"


def rows_of(path: str | Path, units: Iterable[Unit], reading: Reading) -> Rows:
    left_alone: Counter[str] = Counter()
    for unit in units:
        if reason := unit.why_left_alone:
            left_alone[reason] += 1
        else:
            _check_languages(path, unit, reading.lang)
            yield unit.line, {name: getattr(unit, name) for name in ("id", "src", "mt", "lang", "context")}
    if left_alone:
        reading.warn(path, "left alone: " + ", ".join(f"{count:,} {reason}" for reason, count in left_alone.items()))


def _check_languages(path: str | Path, unit: Unit, asked: str | None) -> None:
    if asked and unit.lang and not pairs_agree(asked, unit.lang):
        raise JointQeError(
            f"{shown(path)}, line {unit.line}: the file says that it is {unit.lang}, and --lang says {asked}; "
            "drop --lang, or mend the languages in the file"
        )


def with_estimates(
    units: Iterable[Unit[Place]], estimates: Iterable[Estimate]
) -> Iterator[tuple[Unit[Place], Estimate | None]]:
    remaining = iter(estimates)
    changed = JointQeError("the input changed while it was scored; score it again")
    for unit in units:
        estimate = None if unit.why_left_alone else next(remaining, None)
        if not unit.why_left_alone and (estimate is None or not _belongs_to(estimate, unit)):
            raise changed
        yield unit, None if estimate and estimate.error else estimate
    if next(remaining, None):
        raise changed


def _belongs_to(estimate: Estimate, unit: Unit) -> bool:
    return bool(estimate.error) or (estimate.src, estimate.mt) == (unit.src, unit.mt)


def is_doubtful(estimate: Estimate | None) -> bool:
    return estimate is not None and estimate.decision == "review"


def gets_note(estimate: Estimate) -> bool:
    """A linguist should see only what needs a look. A scorer that decides nothing gives every score."""
    return estimate.decision != "accept"


def remarks(estimate: Estimate) -> str:
    items = [*(estimate.findings or ()), *(error for error in estimate.errors or () if error.is_likely)]
    rules = {finding.rule for finding in estimate.findings or ()}
    if "untranslated" in rules:  # its flag and its errors would only say so again
        items, rules = [*(estimate.findings or ())], rules | {"empty", "copy"}
    flags = [flag for flag in estimate.flags if flag not in rules]
    return " ".join("; ".join([*flags, *(item.describe() for item in items)]).split())


def score_text(estimate: Estimate) -> str:
    return f"{estimate.score:.3f}" if estimate.quality is None else f"{estimate.score:.0f}"


def note(estimate: Estimate) -> str:
    """One line, such as `review, score 61: number: 13 differs from the source's 31`."""
    verdict = ", ".join(filter(None, [estimate.decision, f"score {score_text(estimate)}"]))
    return ": ".join(filter(None, [verdict, remarks(estimate)]))


def pair_of(source: str | None, target: str | None) -> str | None:
    return f"{source.replace('-', '_')}-{target.replace('-', '_')}" if source and target else None
