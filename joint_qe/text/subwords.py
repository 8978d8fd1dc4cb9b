"""Subwords with their ids and character spans."""

from dataclasses import dataclass
from typing import Any

from joint_qe.records import Span

MAX_SUBWORDS = 512


@dataclass(frozen=True)
class Subwords:
    """A text's subwords, without any control token. A span is None where a subword covers no text."""

    ids: list[int]
    spans: list[Span | None]

    def cut(self, limit: int) -> "Subwords":
        return Subwords(self.ids[:limit], self.spans[:limit])


class PlainTextTokenizer:
    """A fast Hugging Face tokeniser for which `</s>`, typed in the text, is four characters."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        added = {index for index, token in tokenizer.added_tokens_decoder.items() if token.special}
        self._control_ids, self._unknown_id = added | set(tokenizer.all_special_ids), tokenizer.unk_token_id

    def __call__(self, text: str) -> Subwords:
        # `split_special_tokens` is not enough: a unigram vocabulary still holds them as pieces.
        encoding = self._tokenizer(text, add_special_tokens=False, split_special_tokens=True, verbose=False)[0]
        ids: list[int] = []
        spans: list[Span | None] = []
        for index, piece, (start, end) in zip(encoding.ids, encoding.tokens, encoding.offsets, strict=True):
            is_unknown = index == self._unknown_id and "<unk>" not in text[start:end]
            if index in self._control_ids and not is_unknown:
                ids += self._tokenizer.convert_tokens_to_ids(list(piece))
                spans += [(start, end)] * len(piece)
            else:
                ids.append(index)
                spans.append((start, end) if piece != "▁" and start < end else None)
        return Subwords(ids, spans)
