"""A segment that is too long for a model is scored as groups of sentences, which are then joined."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from joint_qe.records import ErrorSpan, Estimate, Segment, Span, Word
from joint_qe.text.batching import Row, Side
from joint_qe.text.sentences import aligned_groups

Group = tuple[dict[str, range], Estimate]
"""The positions of its words on each side, and its estimate."""


def scored_in_full(row: Row, cut_short: Estimate, score: Callable[[Sequence[Row]], list[Estimate]]) -> Estimate:
    """`cut_short` is the estimate of the row's beginning. Each group counts by its length."""
    words = [{"src": src, "mt": mt} for src, mt in aligned_groups(row.src, row.mt)]
    if len(words) < 2 or not (row.src.spans and row.mt.spans):
        return cut_short
    estimates = score([_group_row(row, group) for group in words])
    groups = list(zip(words, estimates, strict=True))
    weights = [len(group["src"]) / len(row.src.spans) + len(group["mt"]) / len(row.mt.spans) for group in words]

    names = [name for name in ("score", "da", "hter", "quality") if getattr(cut_short, name) is not None]
    means = {name: fmean([getattr(estimate, name) for estimate in estimates], weights) for name in names}
    # A name or a heading that is rightly copied must not flag the whole paragraph.
    flags = {flag for estimate in estimates for flag in estimate.flags} - {"empty", "copy"}
    flags |= set(cut_short.flags) - {"truncated"}
    return replace(
        cut_short,
        **means,  # type: ignore[arg-type]
        flags=sorted(flags),
        src_words=list(_words(row, "src", estimates)),
        mt_words=list(_words(row, "mt", estimates)),
        gaps=[*(gap for estimate in estimates for gap in estimate.gaps[:-1]), estimates[-1].gaps[-1]],
        errors=None if cut_short.errors is None else [error for group in groups for error in _errors(row, *group)],
    )


def _group_row(row: Row, words: dict[str, range]) -> Row:
    (src, src_spans), (mt, mt_spans) = _cut(row.src, words["src"]), _cut(row.mt, words["mt"])
    return Row.of(Segment(src, mt, id=row.segment.id, lang=row.segment.lang, src_spans=src_spans, mt_spans=mt_spans))


def _cut(side: Side, words: range) -> tuple[str, list[Span]]:
    if not words:
        return "", []
    start = side.spans[words.start][0] if words.start else 0
    end = side.spans[words.stop][0] if words.stop < len(side.spans) else len(side.text)
    text = side.text[start:end]
    return text[: max(len(text.rstrip()), side.spans[words[-1]][1] - start)], [
        (side.spans[word][0] - start, side.spans[word][1] - start) for word in words
    ]


def _words(row: Row, side: str, estimates: Sequence[Estimate]) -> Iterator[Word]:
    text, words = getattr(row.segment, side), (w for estimate in estimates for w in getattr(estimate, f"{side}_words"))
    for word, (start, end) in zip(words, getattr(row, side).given_spans, strict=True):
        yield replace(word, text=text[start:end], start=start, end=end)


def _errors(row: Row, words: dict[str, range], estimate: Estimate) -> Iterator[ErrorSpan]:
    errors = estimate.errors or []
    if not words["src"]:  # nothing in the source matches it
        errors = [ErrorSpan(0, len(estimate.mt), "major", "mt", confidence=1.0)]
    for error in errors:
        own, given = getattr(estimate, f"{error.side}_words"), getattr(row, error.side).given_spans
        inside = [
            given[n] for n, word in zip(words[error.side], own, strict=True) if error.start <= word.start < error.end
        ]
        start, end = inside[0][0], inside[-1][1]
        yield replace(error, start=start, end=end, text=getattr(row.segment, error.side)[start:end])
