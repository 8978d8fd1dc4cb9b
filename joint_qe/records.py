"""What goes into a model and what comes out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from itertools import pairwise
from typing import Any

from joint_qe.errors import JointQeError
from joint_qe.heads import HEADS, score_heads
from joint_qe.language_pairs import split_pair

Span = tuple[int, int]
"""Start and end, in code points, so that `text[start:end]` is the word."""
Chance = tuple[int, int, float]
"""A span, and the probability that its words are wrong."""

MAX_CHARACTERS = 100_000
LIKELY = 0.5
"""The confidence from which an error is likely."""
UNSCORED = "unscored"
"""The flag of an estimate that no model made, whose `score` means nothing."""


@dataclass(frozen=True)
class Segment:
    """A source and its translation, as raw text.

    Attributes:
        id: A whole number or text; it is copied to the estimate, and defaults to the position in the input.
        system: The engine's name; it is copied to the estimate.
        lang: The language pair, such as `ro-en`, where it differs from the scorer's.
        src_spans, mt_spans: The words to tag. By default the text is split at spaces and punctuation.
        tokens, logprobs: The producing engine's subwords and their natural-log probabilities, with
            or without one more value for the end of the sentence. They make the `logged` view.
        markup: If true, the model reads the text without its tags and placeholders.
        context: What tells two uses of one source apart, so that they may be translated differently.
    """

    src: str
    mt: str
    id: int | str | None = field(default=None, kw_only=True)
    system: str | None = field(default=None, kw_only=True)
    lang: str | None = field(default=None, kw_only=True)
    src_spans: Sequence[Span] | None = field(default=None, kw_only=True)
    mt_spans: Sequence[Span] | None = field(default=None, kw_only=True)
    tokens: Sequence[str] | None = field(default=None, kw_only=True)
    logprobs: Sequence[float] | None = field(default=None, kw_only=True)
    markup: bool | None = field(default=None, kw_only=True)
    context: str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        check_text("src", self.src, self.src_spans)
        check_text("mt", self.mt, self.mt_spans)
        for name, value in (("id", self.id), ("system", self.system)):
            if isinstance(value, str) and not value.isascii():
                check_text(name, value)
        if isinstance(self.id, bool) or not isinstance(self.id, int | str | None):
            raise JointQeError(f"id is {self.id!r:.40}; give a whole number or text")
        if self.lang is not None:
            split_pair(self.lang)
        if (self.tokens is None) != (self.logprobs is None):
            raise JointQeError("tokens and logprobs go together; give both or neither")
        if self.tokens is not None and self.logprobs is not None:
            _check_logged(self.tokens, self.logprobs)


def check_text(name: str, text: object, spans: Sequence[Span] | None = None) -> None:
    if not isinstance(text, str):
        raise JointQeError(f"{name} must be text, not {text!r:.40}; give a string, which may be empty")
    if len(text) > MAX_CHARACTERS:
        raise JointQeError(
            f"{name} has {len(text):,} characters and the limit is {MAX_CHARACTERS:,}; split it into sentences"
        )
    try:
        text.encode()
    except UnicodeEncodeError:
        raise JointQeError(f"{name} holds half of a surrogate pair, or a byte that is no text; remove it") from None
    if not spans:
        return
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    if any(a > b for a, b in pairwise(edges)) or any(start == end for start, end in spans):
        raise JointQeError(f"{name}_spans must be [start, end] pairs inside the text, in order and apart")


def _check_logged(tokens: Sequence[str], logprobs: Sequence[float]) -> None:
    if len(logprobs) - len(tokens) not in (0, 1):
        raise JointQeError(
            f"{len(logprobs)} log-probabilities for {len(tokens)} tokens; "
            "give one for each token, and optionally one for the end of the sentence"
        )
    for value in logprobs:
        # Engines that work in half precision log values a hair above zero.
        if not -math.inf < value <= 0.01:
            raise JointQeError(f"{value} is not a log-probability; give finite natural logs, at most 0")


@dataclass(frozen=True)
class ErrorSpan:
    """An error in the translation, or on the `src` side a part of the source that the translation leaves out.

    Attributes:
        start, end: Code points of that side's text, so that `text` is `mt[start:end]` or `src[start:end]`.
        severity: `minor`, `major` or `critical`.
        confidence: The model's probability that these words are wrong. A label has none.
    """

    start: int
    end: int
    severity: str
    side: str = "mt"
    text: str | None = None
    confidence: float | None = None

    @property
    def is_likely(self) -> bool:
        """Words are marked from a low probability, so that few errors are missed."""
        return self.confidence is None or self.confidence >= LIKELY

    def describe(self) -> str:
        """Such as `major: Montag (87%)`."""
        confidence = "" if self.confidence is None else f" ({self.confidence:.0%})"
        return f"{self.severity}{' omission' * (self.side == 'src')}: {self.text}{confidence}"


@dataclass(frozen=True)
class Finding:
    """What a rule found. `start` and `end` are as in an `ErrorSpan`, and `text` is None for the whole segment.

    Attributes:
        rule: The rule's id, such as `placeholder` or `number`.
        severity: An `error` sends its segment to review, and a `warning` does not.
    """

    rule: str
    message: str
    start: int
    end: int
    side: str = "mt"
    text: str | None = None
    severity: str = "error"

    @classmethod
    def at(cls, rule: str, side: str, whole: str, span: Span, fault: str, severity: str = "error") -> "Finding":
        text = whole[span[0] : span[1]]
        return cls(rule, f"{text if len(text) <= 60 else text[:57] + '...'} {fault}", *span, side, text, severity)

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    def describe(self) -> str:
        return f"{self.rule}{'' if self.is_error else f' {self.severity}'}: {self.message}"


@dataclass(frozen=True)
class Labels:
    """What is known about a segment's quality. A tag is its class's index, so 1 for BAD. N MT words have N + 1 gaps.

    `extra` holds the labels of any other heads, by their `label`, and a span head's `chances`.
    An empty list of spans means that there is no error.
    """

    da: float | None = None
    hter: float | None = None
    mt_tags: Sequence[int] | None = None
    gap_tags: Sequence[int] | None = None
    src_tags: Sequence[int] | None = None
    da_raw: float | None = None
    pe: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    quality_100: float | None = None
    error_spans: Sequence[ErrorSpan] | None = None
    omission_spans: Sequence[ErrorSpan] | None = None

    @property
    def major_error(self) -> float | None:
        """1 or 0. Unless the row says so itself, it is whether any span is major or critical."""
        if "major_error" in self.extra:
            return self.extra["major_error"]
        spans = [*(self.error_spans or ()), *(self.omission_spans or ())]
        return None if self.error_spans is None else float(any(span.severity != "minor" for span in spans))

    def of(self, name: str) -> Any:
        """The label that a head learns, or the field with this name."""
        label = HEADS[name].label if name in HEADS else name
        return vars(self).get(label, self.extra.get(label))


@dataclass(frozen=True)
class Example:
    segment: Segment
    labels: Labels = field(default_factory=Labels)


def labelled_rows(examples: Sequence[Example], fewest: int = 1) -> dict[str, list[int]]:
    """For each score head whose label at least `fewest` rows have, those rows."""
    rows = {
        head: [row for row, example in enumerate(examples) if example.labels.of(head) is not None]
        for head in score_heads()
    }
    return {head: labelled for head, labelled in rows.items() if len(labelled) >= fewest}


@dataclass(frozen=True)
class Word:
    """A word of the row's own text. `p_bad` and `tag` are None where the model has no verdict.

    A scorer without tag heads gives `confidence` instead: the NMT model's own probability of the word.
    """

    text: str
    start: int
    end: int
    p_bad: float | None = None
    tag: str | None = None
    confidence: float | None = None


@dataclass(frozen=True)
class Gap:
    """The place before, between or after MT words. BAD means that something is missing there."""

    p_bad: float | None = None
    tag: str | None = None


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """The verdict on one segment. `score` is finite, and higher is better.

    A calibration adds `calibrated` and `interval`, on its labels' scale, and `decision`: `accept` or `review`.
    A model with `quality`, from 0 to 100, gives a `decision` of its own, which carries no guarantee.
    `reason` says what decided it, and begins with `score`, `error`, `flag`, `rule` or `approval`.
    A unit of a localisation file has its `file`, `line`, `key`, `context`, `state` and `lang`.
    `errors` is None for a model that marks no spans, and `findings` is None unless the rules ran.
    A row that the CLI wrote has its scorer's `signature`. A row that was skipped has an `error`, and NaN for a score.
    `extra` holds the output of any head that has no field here. In JSONL, its keys stand beside the others.
    """

    id: int | str | None = None
    system: str | None = None
    src: str
    mt: str
    score: float
    da: float | None = None
    hter: float | None = None
    quality: float | None = None
    calibrated: float | None = None
    interval: tuple[float, float] | None = None
    decision: str | None = None
    reason: str | None = None
    flags: list[str] = field(default_factory=list)
    features: dict[str, float] = field(default_factory=dict)
    errors: list[ErrorSpan] | None = None
    findings: list[Finding] | None = None
    mt_words: list[Word] = field(default_factory=list)
    src_words: list[Word] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    file: str | None = None
    line: int | None = None
    key: str | None = None
    context: str | None = None
    state: str | None = None
    lang: str | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    signature: str | None = field(default=None, compare=False)
    error: str | None = None

    @classmethod
    def failed(cls, segment: Segment, error: str) -> "Estimate":
        return cls(id=segment.id, system=segment.system, src="", mt="", score=math.nan, error=error)

    @property
    def broken_rules(self) -> list[str]:
        """The ids of the rules that found an error. A warning does not count."""
        return list(dict.fromkeys(finding.rule for finding in self.findings or () if finding.is_error))

    def to_dict(self) -> dict[str, Any]:
        """The JSONL row. What the model did not estimate is left out."""
        if self.error:
            return {name: getattr(self, name) for name in ("id", "system", "error") if getattr(self, name) is not None}
        row = _without_none(self) | {"flags": list(self.flags), "features": dict(self.features)}
        row |= {name: [_without_none(item) for item in getattr(self, name)] for name in _ITEMS}
        row |= {name: [_without_none(item) for item in row[name]] for name in _OPTIONAL_ITEMS if name in row}
        del row["extra"]
        return row | self.extra

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> "Estimate":
        """The reverse of `to_dict`. Keys that it does not write are passed over."""
        if "score" not in row and row.get("error"):
            return cls.failed(Segment("", "", id=row.get("id"), system=row.get("system")), row["error"])
        values = {head.output: row[head.output] for head in HEADS.values() if head.output in row}
        values |= {name: row[name] for name in _ESTIMATE_KEYS if name in row}
        values |= {name: [kind(**item) for item in row.get(name, ())] for name, kind in _ITEMS.items()}
        lists = {name: kind for name, kind in _OPTIONAL_ITEMS.items() if row.get(name) is not None}
        values |= {name: [kind(**item) for item in row[name]] for name, kind in lists.items()}
        values["interval"] = tuple(row.get("interval") or ()) or None
        return cls(**with_extra(cls, values))


_ESTIMATE_KEYS = [item.name for item in fields(Estimate) if item.name not in ("extra", "error")]
_ITEMS = {"mt_words": Word, "src_words": Word, "gaps": Gap}
_OPTIONAL_ITEMS = {"errors": ErrorSpan, "findings": Finding}


def output_of(estimate: Estimate, head: str) -> Any:
    """What a head said of the segment, or None if the model lacks that head."""
    name = HEADS[head].output
    return vars(estimate).get(name, estimate.extra.get(name))


def with_extra(record_class: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Keyword arguments for `Labels` or `Estimate`. Values that have no field of their own go in `extra`."""
    names = _field_names(record_class)
    extra = {name: value for name, value in values.items() if name not in names}
    return {name: value for name, value in values.items() if name in names} | {"extra": extra}


@cache
def _field_names(record_class: type) -> frozenset[str]:
    return frozenset(item.name for item in fields(record_class)) - {"extra"}


def _without_none(record: object) -> dict[str, Any]:
    return {name: value for name, value in vars(record).items() if value is not None}
