"""The Python API."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path

import torch
from tqdm import tqdm

from joint_qe.bundle import load_model
from joint_qe.data.batching import Row
from joint_qe.errors import JointQeError, first_line
from joint_qe.model.estimates import estimate
from joint_qe.model.evidence import EvidenceGatherer, feature_columns
from joint_qe.model.joint import UntrainedModel
from joint_qe.model.memory import explaining_memory
from joint_qe.options import DEFAULT_BATCH_SIZE, RuntimeOptions, ViewOptions, checked
from joint_qe.records import Estimate, Segment, split_pair
from joint_qe.version import __version__

_WINDOW = 512

Pairs = Iterable[Segment | tuple[str, str]]


class Scorer:
    """Scores translations without references. Make one with `Scorer.load` or `Scorer.untrained`.

    Both take `device` (by default a GPU if there is one), `precision` (auto, fp32, bf16 or fp16),
    `cache` (false for none, or a folder), and `token_budget` (the most NMT tokens computed at once).
    """

    def __init__(self, model: UntrainedModel, weights_hash: str) -> None:
        self._model, self._weights_hash = model, weights_hash

    @classmethod
    def load(
        cls,
        folder: str | PathLike[str],
        *,
        lang: str | None = None,
        passes: int | None = None,
        seed: int | None = None,
        device: str | None = None,
        precision: str = RuntimeOptions.precision,
        cache: bool | str | PathLike[str] = True,
        token_budget: int | None = None,
    ) -> "Scorer":
        """Open a trained model's folder. `lang`, `passes` and `seed` default to the model's own."""
        runtime, place = _runtime(precision, cache, token_budget), _device(device)
        changes = {"lang": lang, "passes": passes, "mask_seed": seed}
        model, weights_hash = load_model(Path(folder), **{k: v for k, v in changes.items() if v is not None})
        model.prepare(runtime, place)
        return cls(model.to(place), weights_hash)

    @classmethod
    def untrained(
        cls,
        lang: str | None = None,
        *,
        nmt: str | PathLike[str] | None = None,
        reverse_nmt: str | PathLike[str] | None = None,
        logged: bool = False,
        features: str | None = None,
        passes: int = ViewOptions.passes,
        seed: int = ViewOptions.mask_seed,
        dropout: float | None = None,
        device: str | None = None,
        precision: str = RuntimeOptions.precision,
        cache: bool | str | PathLike[str] = True,
        token_budget: int | None = None,
    ) -> "Scorer":
        """Score by the NMT models' own confidence: the mean over views of D-TP, or of TP without passes.

        With `lang` and no view, the models are Helsinki-NLP's opus-mt for that pair and for its reverse.
        `features` is `all`, or names with commas between; by default only the score's own are computed.
        A view with neither `d_tp` nor `tp` among them does not count towards the score.
        """
        runtime, place = _runtime(precision, cache, token_budget), _device(device)
        if not (nmt or reverse_nmt or logged):
            if lang is None:
                raise JointQeError("nothing to score with; give --model, or --lang, such as ro-en, or --nmt")
            source, target = split_pair(lang)
            nmt, reverse_nmt = (f"Helsinki-NLP/opus-mt-{a}-{b}" for a, b in [(source, target), (target, source)])
        if features is None:
            features = "tp" if not passes else "d_tp,logged.tp" if logged else "d_tp"
        options = ViewOptions(
            lang=lang,
            nmt=str(nmt) if nmt else None,
            reverse_nmt=str(reverse_nmt) if reverse_nmt else None,
            logged=logged,
            features=features,
            passes=passes,
            mask_seed=seed,
            dropout=dropout,
        )
        if not feature_columns(checked(options)):
            raise JointQeError(f"these views and passes give none of the features {features!r}; choose others")
        model = UntrainedModel(EvidenceGatherer.from_pretrained(options)).requires_grad_(False).eval()
        model.prepare(runtime, place)
        hashes = " ".join(view.weights_hash for view in model.gatherer.nmt_views)
        return cls(model.to(place), hashlib.sha256(hashes.encode()).hexdigest() if hashes else "none")

    @property
    def feature_names(self) -> list[str]:
        """The keys of each estimate's `features`."""
        return list(self._model.gatherer.columns)

    @property
    def signature(self) -> str:
        """What the scores depend on. Report it with them."""
        options = self._model.gatherer.options
        parts = {
            "joint-qe": __version__,
            "weights": self._weights_hash[:12],
            "views": "+".join(dict.fromkeys(name.partition(".")[0] for name in self.feature_names)) or None,
            "passes": options.passes if self._model.gatherer.nmt_views else 0,
            "seed": options.mask_seed,
            "dropout": options.dropout,
            "precision": self._model.runtime.precision,
        }
        return "|".join(f"{name}:{value}" for name, value in parts.items() if value is not None)

    def score(self, pairs: Pairs, *, batch_size: int = DEFAULT_BATCH_SIZE, progress: bool = False) -> list[Estimate]:
        """Score (source, translation) pairs or `Segment`s. Estimates come in the same order."""
        pairs = list(pairs)
        with tqdm(total=len(pairs), unit="segment", disable=not progress) as bar:
            return list(self.stream(pairs, batch_size=batch_size, on_progress=bar.update))

    def stream(
        self, pairs: Pairs, *, batch_size: int = DEFAULT_BATCH_SIZE, on_progress: Callable[[int], object] | None = None
    ) -> Iterator[Estimate]:
        """Like `score`, in flat memory. `on_progress` is told how many segments each batch finished."""
        if batch_size < 1:
            raise JointQeError(f"the batch size must be at least 1, not {batch_size}")
        rows = (Row.of(_segment(pair, position)) for position, pair in enumerate(pairs))
        while window := list(islice(rows, max(_WINDOW, batch_size))):
            order = sorted(range(len(window)), key=lambda i: len(window[i].src.text) + len(window[i].mt.text))
            estimates: dict[int, Estimate] = {}
            for start in range(0, len(order), batch_size):
                batch = order[start : start + batch_size]
                estimates.update(zip(batch, self._estimate([window[index] for index in batch]), strict=True))
                if on_progress:
                    on_progress(len(batch))
            yield from (estimates[index] for index in range(len(window)))

    def _estimate(self, batch: list[Row]) -> list[Estimate]:
        with explaining_memory(f"a lower --batch-size, or a --token-budget under {self._model.runtime.token_budget}"):
            return estimate(self._model, batch)


def _segment(pair: Segment | tuple[str, str], position: int) -> Segment:
    if isinstance(pair, Segment):
        return replace(pair, id=position) if pair.id is None else pair
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise JointQeError(f"item {position} is {pair!r:.60}; give a list of (source, translation) pairs or Segments")
    return Segment(*pair, id=position)


def _runtime(precision: str, cache: bool | str | PathLike[str], token_budget: int | None) -> RuntimeOptions:
    return checked(RuntimeOptions(precision, not cache, None if isinstance(cache, bool) else str(cache), token_budget))


def _device(name: str | None) -> torch.device:
    try:
        return torch.zeros(1, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise JointQeError(f"cannot use the device {name!r} ({first_line(error):.80}); try --device cpu") from None
