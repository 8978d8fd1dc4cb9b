"""A segment as a document gives it, with where it stands and what the file asks of it."""

from dataclasses import dataclass, field
from typing import Any

from joint_qe.records import Estimate, Example

TRANSLATED, UNTRANSLATED, APPROVED = "translated", "untranslated", "approved"


@dataclass(frozen=True)
class PluralForm:
    """Says that a unit is one form of a plural, whose other forms are units of their own.

    Attributes:
        name: A CLDR category such as `few`, an exact number such as `=0`, or the form's position in a PO or Qt file.
        general_source: The source's form for most numbers: its `other`, or its `msgid_plural`.
        numbers: The whole numbers under 1,000 that choose this form, if the file has a rule of its own. Otherwise
            CLDR's rule for the target language gives them.
        names: Those of all the translation's forms. A file that must have every form gives them with the first.
    """

    name: str
    general_source: str
    numbers: tuple[int, ...] | None = None
    names: tuple[str, ...] | None = None
    is_ordinal: bool = False


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """What a file says that a translation must keep to. A format fills in what it knows, and the rules read it."""

    comment: str = ""
    """The notes of the programmer and the translators, without ours."""
    syntax: str = ""
    """That of its placeholders: names from `text/placeholders/table.py`, with spaces between. Else the source shows."""
    plural: PluralForm | None = None


@dataclass(frozen=True, kw_only=True)
class Unit(Example):
    """One translation of a document. Its texts, languages and context are in its `segment`.

    Attributes:
        file, line: Where it stands. A workbook's line is its row, and a JSON array's is its item.
        key: No other unit of the document has it. In a file that names its units, it outlasts edits to the others.
        state: `translated`, `untranslated`, or `approved` if a person has signed it off in the file.
        constraints: What the file says that the translation must keep to.
        place: Where it stands in the format's own terms, for writing the file back.
        estimate: That of a row of a scored file.
        error: Why a bad row was passed over. It then has no text.
    """

    file: str = ""
    line: int = 0
    key: str = ""
    state: str = TRANSLATED
    constraints: Constraints = field(default_factory=Constraints, repr=False)
    place: Any = field(default=None, compare=False, repr=False)
    estimate: Estimate | None = field(default=None, compare=False, repr=False)
    error: str | None = None


@dataclass(frozen=True)
class Verdict:
    """What a job says of one unit: its `estimate` has the score, the errors and the rules' findings."""

    unit: Unit
    estimate: Estimate

    @property
    def decision(self) -> str | None:
        """`accept` or `review`. None if the scorer decides nothing and no rule has found an error."""
        return self.estimate.decision

    @property
    def reason(self) -> str | None:
        """What decided it, such as `rule: number` or `score: 61 is under 80`."""
        return self.estimate.reason
