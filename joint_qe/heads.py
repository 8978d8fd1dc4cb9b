"""The heads that a model can have. Reading labels, training, decoding and evaluation all follow this table."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Level = Literal["sentence", "mt", "gap", "src"]
"""What a head judges: the whole segment, each MT word, each gap around the MT words, or each source word."""


@dataclass(frozen=True, kw_only=True)
class ScoreHead:
    """Estimates a number for the whole segment. Its metric is Pearson's correlation.

    Attributes:
        label: The column or key that holds its label in users' files.
        output: The key that holds its estimate in the output.
        loss: A name in `model/losses.py`.
        bounds: Estimates are kept within these.
    """

    label: str
    output: str
    loss: str = "squared_error"
    bounds: tuple[float, float] = (-math.inf, math.inf)
    higher_is_better: bool = True

    def clamp(self, value: float) -> float:
        return min(max(value, self.bounds[0]), self.bounds[1])

    def quality(self, value: float) -> float:
        """The estimate, turned so that higher is better."""
        return value if self.higher_is_better else 1 - value


@dataclass(frozen=True, kw_only=True)
class TagHead:
    """Gives one of its classes to each item of its level. Its metric is the MCC of the first class against the rest.

    Training chooses the threshold that gives the best MCC on the validation rows.

    Attributes:
        label, output, loss: As in `ScoreHead`.
        classes: Two or more. The first means that nothing is wrong.
        start: Each other class's log-odds against the first, before training.
        bad_weight: How much more the loss counts an item of another class than one of the first.
    """

    label: str
    output: str
    level: Level
    classes: tuple[str, ...] = ("OK", "BAD")
    loss: str = "cross_entropy"
    start: float = -1.0
    bad_weight: float = 3.0


SEVERITIES = ("minor", "major", "critical")


@dataclass(frozen=True, kw_only=True)
class SpanHead(TagHead):
    """Gives each word of one side a severity. Its labels and its output are spans of characters, not tags."""

    output: str = "errors"
    classes: tuple[str, ...] = ("OK", *SEVERITIES)

    @property
    def chances(self) -> str:
        """The key of a softer label, which says how likely each word is to be wrong. The spans then give severities."""
        return f"{self.label.removesuffix('_spans')}_chances"


HeadSpec = ScoreHead | TagHead

# Saved optimizers rely on this order, so a new head goes last.
HEADS: dict[str, HeadSpec] = {
    "da": ScoreHead(label="da", output="da"),
    "hter": ScoreHead(label="hter", output="hter", bounds=(0.0, 1.0), higher_is_better=False),
    "mt": TagHead(label="mt_tags", output="mt_words", level="mt"),
    "gap": TagHead(label="gap_tags", output="gaps", level="gap", start=-3.0, bad_weight=5.0),
    "src": TagHead(label="src_tags", output="src_words", level="src"),
    "quality": ScoreHead(label="quality_100", output="quality", bounds=(0.0, 100.0)),
    "error": SpanHead(label="error_spans", level="mt", start=-2.5),
    "omission": SpanHead(label="omission_spans", level="src", start=-5.0, bad_weight=5.0),
}

QUALITY_LABELS = ("da", "hter")
"""The sentence labels of the WMT tasks, which forests and ensembles learn."""


def score_heads(heads: Mapping[str, HeadSpec] = HEADS) -> dict[str, ScoreHead]:
    return {name: head for name, head in heads.items() if isinstance(head, ScoreHead)}


def tag_heads(heads: Mapping[str, HeadSpec] = HEADS) -> dict[str, TagHead]:
    return {name: head for name, head in classifying_heads(heads).items() if not isinstance(head, SpanHead)}


def span_heads(heads: Mapping[str, HeadSpec] = HEADS) -> dict[str, SpanHead]:
    return {name: head for name, head in heads.items() if isinstance(head, SpanHead)}


def classifying_heads(heads: Mapping[str, HeadSpec] = HEADS) -> dict[str, TagHead]:
    """Tag heads and span heads, which train alike."""
    return {name: head for name, head in heads.items() if isinstance(head, TagHead)}
