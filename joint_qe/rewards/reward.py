"""A scorer as a reward function."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from joint_qe.errors import JointQeError, located
from joint_qe.language_pairs import split_pair
from joint_qe.records import MAX_CHARACTERS, Estimate, Segment
from joint_qe.reranking import is_accepted_copy
from joint_qe.rewards.completions import Completion, answer_in
from joint_qe.rewards.language import is_in_another_language
from joint_qe.rewards.padding import has_english_aside, inner_parts, is_plainly_padded, is_repeated
from joint_qe.rules.names import may_be_a_name
from joint_qe.scorer import Scorer

_SOUND_PART, _GAIN = 40.0, 4.0
"""Without its chatter, a translation scores at least the first, and gains at least the second."""


class Reward:
    """A reward function for TRL's trainers, such as `GRPOTrainer(reward_funcs=Reward(lang="en-de"))`.

    A translation earns its score divided by 100, which is above 0. An output that is empty, a copy, in another
    language, repeated or wrapped in chatter earns 1 less, and so less than any translation.

    `scorer` is a `Scorer` or a model's name, and must score from 0 to 100. `lang` is the language pair of rows that
    have no `lang` column. `source` names the column that holds the text to translate.
    """

    def __init__(
        self,
        scorer: Scorer | str | None = None,
        *,
        lang: str | None = None,
        source: str = "src",
        batch_size: int | None = None,
    ) -> None:
        if lang is not None:
            split_pair(lang)
        self._scorer = scorer if isinstance(scorer, Scorer) else Scorer.load(scorer)
        if self._scorer.policy.accept_from is None:
            raise JointQeError("a reward needs scores from 0 to 100; give a shipped model, or one tuned from it")
        self._lang, self._source, self._batch_size = lang or self._scorer.lang, source, batch_size
        self.__name__ = "joint_qe"  # TRL logs a reward under its function's name

    def __call__(
        self, prompts: object = None, completions: Sequence[Completion] | None = None, **columns: Any
    ) -> list[float]:
        """One reward from -1 to 1 for each completion, which is text or a list of messages. Prompts are not read."""
        if completions is None:
            raise JointQeError(f"there are no completions; call it as reward(completions=[...], {self._source}=[...])")
        segments = self._segments(completions, columns)
        estimates = self._scorer.score(segments, batch_size=self._batch_size)
        faulty = [_is_faulty(*row) for row in zip(segments, estimates, strict=True)]
        wrapped = self._wrapped({row: segment for row, segment in enumerate(segments) if not faulty[row]}, estimates)
        return [each.score / 100 - (faulty[row] or row in wrapped) for row, each in enumerate(estimates)]

    def _segments(self, completions: Sequence[Completion], columns: dict[str, Any]) -> list[Segment]:
        if self._source not in columns:
            raise JointQeError(f"the rows have no column {self._source!r}; add it, or give Reward(source=NAME)")
        sources, langs = (_column(columns, name, len(completions)) for name in (self._source, "lang"))
        segments = []
        for row, (completion, src, lang) in enumerate(zip(completions, sources, langs, strict=True)):
            if not (lang or self._lang):
                raise JointQeError('a reward needs the target language; give Reward(lang="en-de"), or a lang column')
            with located(f"row {row}"):
                # Whatever a policy writes must not stop its training.
                mt = answer_in(completion)[:MAX_CHARACTERS].encode(errors="replace").decode()
                segments.append(Segment(src, mt, lang=lang or self._lang))
        return segments

    def _wrapped(self, segments: dict[int, Segment], estimates: Sequence[Estimate]) -> set[int]:
        """The rows in which a part alone is a better translation than the whole. The rest is then chatter."""
        parts = [(row, mt) for row, whole in segments.items() for mt in inner_parts(whole.src, whole.mt)]
        alone = [replace(segments[row], mt=mt) for row, mt in parts]
        scored = self._scorer.score(alone, batch_size=self._batch_size, rules=False)
        return {
            row
            for (row, _), part in zip(parts, scored, strict=True)
            if part.score >= max(_SOUND_PART, estimates[row].score + _GAIN)
        }


def _column(columns: dict[str, Any], name: str, rows: int) -> Sequence[Any]:
    values = columns.get(name)
    if values is None or isinstance(values, str):
        return [values] * rows
    if len(values) != rows:
        raise JointQeError(f"{name} has {len(values):,} values for {rows:,} completions; give one for each")
    return values


def _is_faulty(segment: Segment, estimate: Estimate) -> bool:
    src, mt, lang = segment.src, segment.mt, str(segment.lang)
    if "copy" in estimate.flags:
        return not (is_accepted_copy(estimate) and may_be_a_name(src, lang))
    if {"empty", "loop"} & set(estimate.flags) or "untranslated" in estimate.broken_rules:
        return True
    if any(map(str.isalpha, src)) and not any(map(str.isalnum, mt)):
        return True
    target = split_pair(lang)[1]
    is_padded = is_repeated(src, mt) or is_plainly_padded(src, mt) or has_english_aside(src, mt, target)
    return is_padded or is_in_another_language(src, mt, target)
