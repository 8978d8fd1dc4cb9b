"""A row as a decoder-only model reads it: a prompt that holds one side, and then the other side as the answer."""

import re
from dataclasses import dataclass
from typing import Any

from joint_qe.errors import JointQeError, located
from joint_qe.nmt.backend import direction_of
from joint_qe.nmt.tracing import Pair
from joint_qe.options import ViewOptions
from joint_qe.records import Span
from joint_qe.text.batching import Row
from joint_qe.text.languages import language_name
from joint_qe.text.subwords import MAX_SUBWORDS

CHAT_PROMPT = "Translate this {source_language} text into {target_language}.\n\n{text}"
PLAIN_PROMPT = "{source_language}: {text}\n{target_language}:"

_ANSWER = "{answer}"
_SLACK = 4
"""A text may take a few more tokens inside the prompt than alone."""


@dataclass(frozen=True)
class PromptedRow:
    """In `pair`, `source` is the whole prompt, and `start` says where the given text starts and stops in it."""

    pair: Pair
    spans: list[Span | None]
    flags: set[str]


@dataclass(frozen=True)
class _Template:
    """`between` runs from the given text to the answer, and `room` is the most tokens of either."""

    before: str
    between: str
    room: int


class PromptReader:
    def __init__(self, view: str, tokenizer: Any, positions: int, options: ViewOptions) -> None:
        self._view, self._tokenizer, self._positions, self._options = view, tokenizer, positions, options
        self._is_chat = bool(tokenizer.chat_template)
        self._prompt = options.prompt or (CHAT_PROMPT if self._is_chat else PLAIN_PROMPT)
        if self._prompt.count("{text}") != 1:
            raise JointQeError("the prompt must hold {text} once, where the text to translate goes")
        added = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
        self._control_tokens = re.compile("|".join(map(re.escape, added)) or "(?!)")
        self._templates: dict[str | None, _Template] = {}
        self.end: int = self._ids(self._end_of_answer())[0 if self._is_chat else -1]

    def __call__(self, row: Row) -> PromptedRow:
        template = self.template(row.segment.lang or self._options.lang)
        whole = (row.mt.text, row.src.text) if self._view == "reverse" else (row.src.text, row.mt.text)
        given, scored = (self._cut(self._as_plain_text(text), template.room) for text in whole)
        prompt = template.before + given + template.between
        # A plain prompt's answer follows a space, and most tokenisers join that space to its first word.
        answer = scored if self._is_chat or prompt[-1:].isspace() or not scored else f" {scored}"
        encoding = self._tokenizer(prompt + answer, add_special_tokens=not self._is_chat, verbose=False)[0]

        offsets, shift = encoding.offsets, len(prompt) + len(answer) - len(scored)
        answered = [place for place, (_, end) in enumerate(offsets) if end > len(prompt)]
        first = answered[0] if answered else len(offsets)
        text_start, text_end = len(template.before), len(template.before) + len(given)
        on_text = [place for place, (start, end) in enumerate(offsets[:first]) if start < text_end and end > text_start]
        pair = Pair(
            source=tuple(encoding.ids[:first]),
            start=(on_text[0], on_text[-1] + 1) if on_text and given else (0, 0),
            target=(*(encoding.ids[place] for place in answered), self.end),
        )
        spans: list[Span | None] = [(max(offsets[n][0] - shift, 0), offsets[n][1] - shift) for n in answered]
        is_cut = len(given) + len(scored) < sum(map(len, whole))
        return PromptedRow(pair, spans, {"truncated"} if is_cut else set())

    def template(self, lang: str | None) -> _Template:
        if lang not in self._templates:
            with located(self._options.reverse_nmt if self._view == "reverse" else self._options.nmt):
                prompt = self._with_languages(lang)
                if self._is_chat:
                    messages = [{"role": "user", "content": prompt}]
                    prompt = self._tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
                room = min(MAX_SUBWORDS, (self._positions - len(self._ids(prompt))) // 2 - _SLACK)
                if room < 1:
                    raise JointQeError(f"the prompt fills all its {self._positions} positions; shorten the prompt")
                before, _, between = prompt.partition("{text}")
                self._templates[lang] = _Template(before, between, room)
        return self._templates[lang]

    def _with_languages(self, lang: str | None) -> str:
        prompt, direction = self._prompt, direction_of(self._view, lang)
        for side, placeholder in enumerate(("{source_language}", "{target_language}")):
            if placeholder in prompt:
                if direction is None:
                    raise JointQeError("its prompt names the languages; give them with --lang, such as ro-en")
                prompt = prompt.replace(placeholder, language_name(direction[side]))
        return prompt

    def _end_of_answer(self) -> str:
        if not self._is_chat:
            return "\n"
        messages = [{"role": "user", "content": "?"}, {"role": "assistant", "content": _ANSWER}]
        ending = self._tokenizer.apply_chat_template(messages, tokenize=False).partition(_ANSWER)[2]
        return ending.strip() or self._tokenizer.eos_token

    def _as_plain_text(self, text: str) -> str:
        """A control token that is typed in the text loses its first character, and every offset stays."""
        return self._control_tokens.sub(lambda token: f"\u2039{token[0][1:]}", text)

    def _cut(self, text: str, room: int) -> str:
        offsets = self._tokenizer(text, add_special_tokens=False, verbose=False)[0].offsets
        return text if len(offsets) <= room else text[: offsets[room][0]]

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer(text, add_special_tokens=False, verbose=False).input_ids
