"""All the work on text: from rows to the ids and index tensors that the model takes. It holds no weights."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from joint_qe.heads import HeadSpec, Level, SpanHead, TagHead
from joint_qe.nmt.tracer import Reader
from joint_qe.nmt.transfers import sent
from joint_qe.records import Labels, Span
from joint_qe.text.batching import Row, Side
from joint_qe.text.spans import chances_of_words, severities_of_words
from joint_qe.text.subwords import PlainTextTokenizer, Subwords
from joint_qe.text.words import subwords_of_words

UNSEEN = -1
"""The position of a word that XLM-R does not read, because it was cut off or is padding."""
_FRAME = ("The translation reads:", "The original reads:")
"""What opens each side of a short pair. XLM-R learnt from running text, and hardly aligns words that stand alone."""


class EncoderInputs(NamedTuple):
    """What the XLM-R half reads of the text. A side has a slot for each word, and then one for its end.

    Attributes:
        ids: [rows, positions], `<s> mt </s> <s> src </s>` and padding. XLM-R's own separator has no second `<s>`.
        mt_range, src_range: [rows, 2], where the side's subwords start and stop.
        mt_slots, src_slots: [rows, slots], the position of each word's first subword, and of the MT's `</s>`.
        mt_is_word: [rows, slots], false for the end and for padding.
    """

    ids: Tensor
    mt_range: Tensor
    src_range: Tensor
    mt_slots: Tensor
    src_slots: Tensor
    mt_is_word: Tensor

    def to(self, device: torch.device) -> "EncoderInputs":
        return EncoderInputs(*(sent(tensor, device) for tensor in self))

    def seen(self, level: Level) -> Tensor:
        """[rows, slots]: which of a tag head's outputs are verdicts. A gap's slot is that of the word after it."""
        if level == "sentence":
            return torch.ones_like(self.ids[:, :1], dtype=torch.bool)
        if level == "src":
            return self.src_slots != UNSEEN
        is_read = self.mt_slots != UNSEEN
        return is_read & (self.mt_is_word if level == "mt" else F.pad(is_read, (1, -1), value=True))


@dataclass(frozen=True)
class Batch:
    """
    Attributes:
        views: For each view, what its reader made of each row.
        words: For `mt` and `src`, each row's word spans, by which traces are summed into words.
        encoder: None for a model without XLM-R.
        truncated: Whether XLM-R reads only a part of each row.
        given_words: Like `words`, in the text as it was given, which is what labelled spans count in.
    """

    views: dict[str, list[Any]]
    words: dict[str, list[Sequence[Span]]]
    encoder: EncoderInputs | None
    truncated: list[bool]
    given_words: dict[str, list[Sequence[Span]]]

    def __len__(self) -> int:
        return len(self.truncated)

    @property
    def text(self) -> EncoderInputs:
        assert self.encoder is not None, "this batch was collated for a model without XLM-R"
        return self.encoder


@dataclass(frozen=True)
class Layout:
    """Where one row's parts are among XLM-R's positions. `mt_end` is `UNSEEN` if the MT was cut."""

    ids: list[int]
    mt: range
    src: range
    mt_words: list[int]
    src_words: list[int]
    mt_end: int
    truncated: bool


class PairTokenizer:
    """The encoder's tokeniser, for a source and a translation that must fit in `positions` together.

    Attributes:
        source_start: The token before the source's side.
        framed_up_to: A source of at most this many subwords is read in `_FRAME`, with its translation.
    """

    def __init__(self, tokenizer: Any, positions: int, source_start: int | None = None, framed_up_to: int = 0) -> None:
        self.tokenizer, self._positions, self.framed_up_to = tokenizer, positions, framed_up_to
        self.source_start: int = tokenizer.cls_token_id if source_start is None else source_start
        # A window of rows is tokenised twice: to sort it, and to read it.
        self._subwords = lru_cache(maxsize=1024)(PlainTextTokenizer(tokenizer))
        self._frame = [self._subwords(words).ids for words in _FRAME]
        self._start, self._end = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._full_stop = tokenizer.convert_tokens_to_ids(".")

    def __reduce__(self) -> tuple[Any, ...]:
        """The cache cannot be pickled."""
        return PairTokenizer, (self.tokenizer, self._positions, self.source_start, self.framed_up_to)

    def length(self, row: Row) -> int:
        mt, src = self._subwords(row.mt.text), self._subwords(row.src.text)
        return min(len(mt.ids) + len(src.ids) + sum(map(len, self._surroundings(src))), self._positions)

    def lay_out(self, row: Row) -> Layout:
        mt, src = self._subwords(row.mt.text), self._subwords(row.src.text)
        before, between, after = self._surroundings(src)
        room = self._positions - len(before) - len(between) - len(after)
        # A side may use what the other leaves of its half.
        mt_length = min(len(mt.ids), max(room // 2, room - len(src.ids)))
        src_length = min(len(src.ids), room - mt_length)
        mt_range = range(len(before), len(before) + mt_length)
        src_range = range(mt_range.stop + len(between), mt_range.stop + len(between) + src_length)
        return Layout(
            ids=[*before, *mt.ids[:mt_length], *between, *src.ids[:src_length], *after],
            mt=mt_range,
            src=src_range,
            mt_words=_first_subwords(row.mt, mt, mt_range),
            src_words=_first_subwords(row.src, src, src_range),
            mt_end=mt_range.stop if mt_length == len(mt.ids) else UNSEEN,
            truncated=mt_length + src_length < len(mt.ids) + len(src.ids),
        )

    def _surroundings(self, src: Subwords) -> tuple[list[int], list[int], list[int]]:
        """The tokens before the translation, between it and the source, and after that."""
        start, end = self._start, self._end
        if not 0 < len(src.ids) <= self.framed_up_to:
            return [start], [end, self.source_start], [end]
        mt_opening, src_opening = self._frame
        return [start, *mt_opening], [self._full_stop, end, self.source_start, *src_opening], [self._full_stop, end]

    def stack(self, layouts: Sequence[Layout]) -> EncoderInputs:
        mt_slots = slot_count([layout.mt_words for layout in layouts])
        src_slots = slot_count([layout.src_words for layout in layouts])
        positions = max(len(layout.ids) for layout in layouts)
        return EncoderInputs(
            ids=_padded([layout.ids for layout in layouts], positions, self.tokenizer.pad_token_id),
            mt_range=torch.tensor([(layout.mt.start, layout.mt.stop) for layout in layouts]),
            src_range=torch.tensor([(layout.src.start, layout.src.stop) for layout in layouts]),
            mt_slots=_padded([[*layout.mt_words, layout.mt_end] for layout in layouts], mt_slots, UNSEEN),
            src_slots=_padded([layout.src_words for layout in layouts], src_slots, UNSEEN),
            mt_is_word=_padded([[True] * len(layout.mt_words) for layout in layouts], mt_slots, False),
        )


@dataclass(frozen=True)
class Collator:
    readers: Mapping[str, Reader]
    tokenizer: PairTokenizer | None = None

    def __call__(self, rows: Sequence[Row]) -> Batch:
        views = {view: [reader(row) for row in rows] for view, reader in self.readers.items()}
        words = {"mt": [row.mt.spans for row in rows], "src": [row.src.spans for row in rows]}
        given = {"mt": [row.mt.given_spans for row in rows], "src": [row.src.given_spans for row in rows]}
        if self.tokenizer is None:
            return Batch(views, words, None, [False] * len(rows), given)
        layouts = [self.tokenizer.lay_out(row) for row in rows]
        return Batch(views, words, self.tokenizer.stack(layouts), [layout.truncated for layout in layouts], given)

    def length(self, row: Row) -> int:
        """Rows of similar length make a batch with little padding."""
        return self.tokenizer.length(row) if self.tokenizer else len(row.src.text) + len(row.mt.text)


def collate_labels(labels: Sequence[Labels], heads: Mapping[str, HeadSpec], batch: Batch) -> dict[str, Tensor]:
    """Scores as [rows], and classes and a span head's chances as [rows, slots]. NaN is no label, or no verdict."""
    targets = {}
    for name, head in heads.items():
        if isinstance(head, TagHead):
            seen = batch.text.seen(head.level)
            classes = [row.of(name) for row in labels]
            if isinstance(head, SpanHead):
                targets[head.chances] = _chance_targets(labels, head, batch)
                pairs = zip(classes, batch.given_words[head.level], strict=True)
                classes = [None if spans is None else severities_of_words(spans, words) for spans, words in pairs]
            tags = _padded([[*map(float, row or ())] for row in classes], seen.size(1), math.nan)
            targets[name] = tags.masked_fill(~seen, math.nan)
        else:
            targets[name] = score_targets(labels, name)
    return targets


def _chance_targets(labels: Sequence[Labels], head: SpanHead, batch: Batch) -> Tensor:
    pairs = zip((row.of(head.chances) for row in labels), batch.given_words[head.level], strict=True)
    rows = [[] if chances is None else chances_of_words(chances, words) for chances, words in pairs]
    return _padded(rows, batch.text.seen(head.level).size(1), math.nan)


def score_targets(labels: Sequence[Labels], head: str) -> Tensor:
    return torch.tensor([math.nan if row.of(head) is None else row.of(head) for row in labels], dtype=torch.float32)


def slot_count(words: Sequence[Sequence[object]]) -> int:
    """Room for the most words and an end. It is at least 2, since `torch.export` treats a size of 1 as fixed."""
    return max(1, *map(len, words)) + 1


def _padded(rows: Sequence[list[Any]], length: int, padding: float) -> Tensor:
    return torch.tensor([row + [padding] * (length - len(row)) for row in rows])


def _first_subwords(side: Side, subwords: Subwords, positions: range) -> list[int]:
    words = subwords_of_words(side.spans, subwords.spans[: len(positions)])
    return [positions[members[0]] if members else UNSEEN for members in words]
