"""Text to ids for the Hugging Face families, each with its own way of naming languages."""

from pathlib import Path
from typing import Any

import regex

from joint_qe.errors import JointQeError
from joint_qe.nmt.backend import Direction, Frame, refuse_direction
from joint_qe.text.languages import is_same_language, match_language, may_cover
from joint_qe.text.subwords import PlainTextTokenizer, Subwords
from joint_qe.text.words import lay_subwords

_LANGUAGE_TOKEN = regex.compile(r"[a-z]{2}_[A-Z]{2}|[a-z]{3}_[A-Z][a-z]{3}")


class HuggingFaceCodec:
    """
    Args:
        prompts: T5's prompt for each direction that it has, such as `en-de`.
    """

    kind = "huggingface"

    def __init__(self, folder: str | Path, model_type: str, start: int | None, prompts: dict[str, str]) -> None:
        from transformers import AutoTokenizer

        self._settings = {"model_type": model_type, "start": start, "prompts": prompts}
        self._family, self._prompts = model_type, prompts
        self._tokenizer = tokenizer = AutoTokenizer.from_pretrained(folder)
        self.eos: int = tokenizer.sep_token_id if model_type == "fsmt" else tokenizer.eos_token_id
        self.pad: int = tokenizer.pad_token_id
        self.unk: int = tokenizer.unk_token_id
        self._start = self.eos if start is None else start
        self._fast = PlainTextTokenizer(tokenizer) if hasattr(tokenizer, "backend_tokenizer") else None
        self._languages = self._language_ids()
        if model_type == "fsmt":
            self._target_ids = {piece: index for index, piece in tokenizer.decoder.items()}

    def save(self, folder: Path) -> dict[str, Any]:
        self._tokenizer.save_pretrained(folder)
        return self._settings

    def frame(self, direction: Direction | None) -> Frame:
        if not self._prompts and not self._languages:
            if direction:
                self._check_own_direction(direction)
            return Frame([], [self.eos], [self._start])
        if direction is None:
            raise JointQeError("it translates several language pairs; name yours with --lang, such as ro-en")
        if self._prompts:
            for pair, prompt in self._prompts.items():
                if all(map(is_same_language, direction, pair.split("-"))):
                    return Frame(self.encode_source(prompt).ids, [self.eos], [self._start])
            raise refuse_direction(direction, ", ".join(self._prompts))
        target = self._language_id(direction[1])
        if self._family == "marian":
            self._check_own_direction(direction)
            return Frame([target], [self.eos], [self._start])
        source = self._language_id(direction[0])
        if self._tokenizer.prefix_tokens:
            return Frame([source], [self.eos], [self._start, target])
        # mBART-25 and the first NLLB release put the language after the source.
        return Frame([], [self.eos, source], [target] if self._family == "mbart" else [self._start, target])

    def encode_source(self, text: str) -> Subwords:
        return self._encode(text, is_target=False)

    def encode_target(self, text: str) -> Subwords:
        return self._encode(text, is_target=True)

    def decode_target(self, ids: list[int]) -> str:
        return self._tokenizer.decode(ids, skip_special_tokens=True)

    def _encode(self, text: str, is_target: bool) -> Subwords:
        if self._fast:
            return self._fast(text)
        # The slow tokenisers look for control tokens in the text, so this goes to the step below that.
        tokenizer, ids = self._tokenizer, self._tokenizer.encoder
        if self._family == "fsmt":
            lang = tokenizer.tgt_lang if is_target else tokenizer.src_lang
            cased = text.lower() if tokenizer.do_lower_case else text
            words = tokenizer.moses_tokenize(tokenizer.moses_pipeline(cased, lang), lang)
            pieces = [piece for word in words for piece in tokenizer.bpe(word).split(" ")]
            ids = self._target_ids if is_target else ids
        elif self._family == "marian":
            pieces = (tokenizer.spm_target if is_target else tokenizer.spm_source).encode(text, out_type=str)
            ids = tokenizer.target_encoder if is_target and tokenizer.separate_vocabs else ids
        else:
            pieces = tokenizer.sp_model.encode(text, out_type=str)
        return Subwords([ids.get(piece, self.unk) for piece in pieces], lay_subwords(text, pieces))

    def _language_ids(self) -> dict[str, int]:
        tokenizer = self._tokenizer
        if self._family == "marian":
            return {token[2:-2]: tokenizer.encoder[token] for token in tokenizer.supported_language_codes}
        if hasattr(tokenizer, "lang_code_to_id"):
            return dict(tokenizer.lang_code_to_id)
        if self._family == "m2m_100":
            vocabulary = tokenizer.get_added_vocab()
            return {token: index for token, index in vocabulary.items() if _LANGUAGE_TOKEN.fullmatch(token)}
        return {}

    def _language_id(self, lang: str) -> int:
        if code := match_language(lang, self._languages):
            return self._languages[code]
        raise JointQeError(f"it has no language {lang!r}; give --lang two of {', '.join(sorted(self._languages))}")

    def _check_own_direction(self, direction: Direction) -> None:
        names = ("src_lang", "tgt_lang") if self._family == "fsmt" else ("source_lang", "target_lang")
        own = [str(getattr(self._tokenizer, name, None) or "mul") for name in names]
        if not all(map(may_cover, own, direction)):
            raise refuse_direction(direction, "-".join(own))
