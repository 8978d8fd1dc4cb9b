"""joint-qe and its baselines. Each goes from raw text to one figure a pair, and sorts by length first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from joint_qe.nmt.precision import DTYPES, resolve_precision
from speed.models import BASE, DECODED_TOKENS, LANG, T5_NAME, XLMR_NAME

Pair = tuple[str, str]
Run = Callable[[Sequence[Pair], int], Sequence[float]]
"""Takes the pairs and a batch size."""

PASSES = 30
_T5_PROMPT = "translate English to German: "


def ours(folder: Path, device: str, model: str, precision: str = "auto", **options: Any) -> Run:
    from joint_qe import Scorer

    common: dict[str, Any] = {"device": device, "precision": precision, "cache": False}
    if model == "estimator":
        scorer = Scorer.load(folder / model, **common)
    else:
        scorer = Scorer.untrained(LANG, nmt=folder / BASE if model == BASE else T5_NAME, **common, **options)
    if model == BASE:
        (view,) = scorer._predictor.model.gatherer.nmt_views  # type: ignore[attr-defined]
        view.settings = replace(view.settings, longest=(0, DECODED_TOKENS))
    return lambda pairs, size: [each.score for each in scorer.score(pairs, batch_size=size)]


def stock(folder: Path, device: str, model: str, precision: str = "fp32", beam: int = 0) -> Run:
    """As in fairseq's QE example: each line 30 times over, with dropout on. With `beam`, the whole recipe."""
    engine = (_Fairseq if model == BASE else _T5)(folder / model, device, DTYPES[precision], beam)

    def repeated(work: Callable[[list[Any]], list[Any]], rows: list[Any], times: int, size: int) -> list[list[Any]]:
        results: list[list[Any]] = [[] for _ in rows]
        for batch in _batches([len(target) for _, target in rows], size, times):
            for index, result in zip(batch, work([rows[index] for index in batch]), strict=True):
                results[index].append(result)
        return results

    @torch.inference_mode()
    def run(pairs: Sequence[Pair], size: int) -> Sequence[float]:
        rows = [engine.encode(*pair) for pair in pairs]
        scores = np.array(repeated(engine.score, rows, PASSES, size))
        if beam:
            repeated(engine.score, rows, 1, size)  # the cost of tp, softmax_ent and sent_std
            for translations in repeated(engine.translate, rows, PASSES, size):
                _meteor(translations)
        return scores.mean(1).tolist()

    return run


class _Fairseq:
    """The scorer and the generator that fairseq-generate --retain-dropout runs."""

    def __init__(self, folder: Path, device: str, dtype: torch.dtype, beam: int) -> None:
        from fairseq.sequence_generator import SequenceGenerator
        from fairseq.sequence_scorer import SequenceScorer

        from fairseq_plugins.backend import load_stock_model

        self._model = load_stock_model(folder / f"{LANG}.pt", None)[0].to(device, dtype)
        self._model.make_generation_fast_(need_attn=False, retain_dropout=True, retain_dropout_modules=None)
        self._dictionary, self._subwords, self._device = self._model.decoder.dictionary, _subwords(folder), device
        self._scorer = SequenceScorer(self._dictionary)
        before_eos = DECODED_TOKENS - 1
        self._generator = SequenceGenerator(
            [self._model], self._dictionary, beam_size=beam or 1, min_len=before_eos, max_len_b=before_eos
        )

    def encode(self, *texts: str) -> list[torch.Tensor]:
        lines = (" ".join(self._subwords.encode(text, out_type=str)) for text in texts)
        return [self._dictionary.encode_line(line, add_if_not_exist=False).long() for line in lines]

    def _sample(self, rows: list[Any]) -> dict[str, Any]:
        from fairseq.data.language_pair_dataset import collate
        from fairseq.utils import apply_to_sample

        items = [{"id": index, "source": source, "target": target} for index, (source, target) in enumerate(rows)]
        return apply_to_sample(lambda each: each.to(self._device), collate(items, 1, 2))

    def _best(self, generator: Any, rows: list[Any]) -> list[dict[str, Any]]:
        sample = self._sample(rows)
        by_row = dict(zip(sample["id"].tolist(), generator.generate([self._model], sample), strict=True))
        return [by_row[index][0] for index in range(len(rows))]

    def score(self, rows: list[Any]) -> list[float]:
        return [float(best["score"]) for best in self._best(self._scorer, rows)]

    def translate(self, rows: list[Any]) -> list[str]:
        return [self._dictionary.string(best["tokens"], "sentencepiece") for best in self._best(self._generator, rows)]


class _T5:
    """transformers in training mode, since fairseq cannot run T5."""

    def __init__(self, folder: Path, device: str, dtype: torch.dtype, beam: int) -> None:
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        self._model = AutoModelForSeq2SeqLM.from_pretrained(T5_NAME, dtype=dtype).to(device).train()
        self._tokenizer, self._beam = AutoTokenizer.from_pretrained(T5_NAME), beam

    def encode(self, src: str, mt: str) -> list[list[int]]:
        return self._tokenizer([_T5_PROMPT + src, mt]).input_ids

    def _padded(self, rows: list[Any], side: int) -> Any:
        return self._tokenizer.pad({"input_ids": [row[side] for row in rows]}, return_tensors="pt").to(
            self._model.device
        )

    def score(self, rows: list[Any]) -> list[float]:
        target = self._padded(rows, 1)
        inputs = self._model.prepare_decoder_input_ids_from_labels(target.input_ids)
        logits = self._model(**self._padded(rows, 0), decoder_input_ids=inputs, use_cache=False).logits
        logprobs = logits.log_softmax(-1, dtype=torch.float32).gather(2, target.input_ids.unsqueeze(2)).squeeze(2)
        return ((logprobs * target.attention_mask).sum(1) / target.attention_mask.sum(1)).tolist()

    def translate(self, rows: list[Any]) -> list[str]:
        source = self._padded(rows, 0)
        ids = self._model.generate(**source, num_beams=self._beam, max_new_tokens=2 * source.input_ids.size(1) + 10)
        return self._tokenizer.batch_decode(ids, skip_special_tokens=True)


def ctranslate2(folder: Path, device: str, model: str, compute_type: str) -> Run:
    from ctranslate2 import Translator
    from transformers import AutoTokenizer

    kind, _, index = device.partition(":")
    translator = Translator(
        str(folder / f"{model}.ct2"),
        kind,
        device_index=int(index or 0),
        compute_type=compute_type,
        intra_threads=torch.get_num_threads(),
    )
    subwords = _subwords(folder / model) if model == BASE else AutoTokenizer.from_pretrained(T5_NAME)

    def split(src: str, mt: str) -> list[list[str]]:
        if model == BASE:
            return subwords.encode([src, mt], out_type=str)
        return [[*subwords.tokenize(_T5_PROMPT + src), "</s>"], subwords.tokenize(mt)]

    def run(pairs: Sequence[Pair], size: int) -> Sequence[float]:
        sources, targets = zip(*(split(*pair) for pair in pairs), strict=True)
        results = translator.score_batch(list(sources), list(targets), max_batch_size=size)
        return [float(np.mean(each.log_probs)) for each in results]

    return run


def plain_xlmr(folder: Path, device: str, model: str, precision: str = "auto") -> Run:
    from transformers import AutoModel, AutoTokenizer

    dtype = DTYPES[resolve_precision(precision, torch.device(device))]
    encoder = AutoModel.from_pretrained(XLMR_NAME, add_pooling_layer=False, dtype=dtype).to(device)
    tokenizer = AutoTokenizer.from_pretrained(XLMR_NAME)

    @torch.inference_mode()
    def run(pairs: Sequence[Pair], size: int) -> Sequence[float]:
        rows, results = tokenizer([mt for _, mt in pairs], [src for src, _ in pairs]).input_ids, np.zeros(len(pairs))
        for batch in _batches([len(row) for row in rows], size):
            inputs = tokenizer.pad({"input_ids": [rows[index] for index in batch]}, return_tensors="pt").to(device)
            results[batch] = encoder(**inputs).last_hidden_state[:, 0, 0].tolist()
        return results.tolist()

    return run


def _batches(lengths: Sequence[int], size: int, times: int = 1) -> Iterator[list[int]]:
    order = np.argsort(lengths, kind="stable").repeat(times).tolist()
    return (order[start : start + size] for start in range(0, len(order), size))


def _subwords(folder: Path) -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(str(folder / "sentencepiece.bpe.model"))


def _meteor(translations: Sequence[str]) -> float:
    from nltk.translate.meteor_score import single_meteor_score

    no_synonyms = SimpleNamespace(synsets=lambda word: [])
    pairs = combinations([text.split() for text in translations], 2)
    return float(np.mean([single_meteor_score(*p, wordnet=no_synonyms, alpha=0.5, beta=0.2, gamma=0.6) for p in pairs]))
