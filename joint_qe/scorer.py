"""The Python API."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, Literal, cast

from tqdm import tqdm

from joint_qe.decisions.calibration import Calibration
from joint_qe.decisions.policy import Policy
from joint_qe.errors import JointQeError
from joint_qe.kinds import load_predictor
from joint_qe.model.paragraphs import scored_in_full
from joint_qe.model.predictor import Footprint, Loading, NeuralPredictor, PausingPredictor, Predictor, find_device
from joint_qe.options import ADDED_VIEW_OPTIONS, DEFAULT_BATCH_SIZE, WINDOW, RuntimeOptions, ViewOptions, checked
from joint_qe.pairs import CandidateRow, Pair, Pairs, candidates_of, rows_of, segment_of
from joint_qe.records import Estimate, Segment
from joint_qe.reranking import Choice, choice_among
from joint_qe.rules.checker import Checker
from joint_qe.store.shipped import default_model, find_model
from joint_qe.text.batching import Row, under_budget
from joint_qe.units import Unit
from joint_qe.version import __version__

OnError = Literal["raise", "skip"]
Items = Sequence[tuple[int, Pair]]
Advance = Callable[[int], object]


class Scorer:
    """Scores translations without references. Make one with `Scorer.load` or `Scorer.untrained`.

    Both take `device` (by default a GPU if there is one), `precision` (auto, fp32, bf16, fp16 or int8),
    `cache` (false for none, or a folder), and `token_budget` (the most NMT tokens computed at once).
    Threads may share a scorer, and take turns with it. One that is pickled loads its model again in the worker.
    """

    def __init__(self, predictor: Predictor, calibration: Calibration | None = None, split_long: bool = False) -> None:
        self._predictor, self._calibration, self._split_long = predictor, calibration, split_long
        self._lock = threading.RLock()
        self._recipe: Callable[[], Scorer] | None = None

    @classmethod
    def load(
        cls,
        folder: str | PathLike[str] | None = None,
        *,
        lang: str | None = None,
        nmt: str | PathLike[str] | None = None,
        reverse_nmt: str | PathLike[str] | None = None,
        logged: bool = False,
        prompt: str | None = None,
        preprocessing: str | None = None,
        own_subwords: bool = False,
        passes: int | None = None,
        seed: int | None = None,
        device: str | None = None,
        precision: str = RuntimeOptions.precision,
        cache: bool | str | PathLike[str] = True,
        token_budget: int | None = None,
        split_long: bool | None = None,
    ) -> "Scorer":
        """Open a model's folder, or a shipped model such as `base`. The default is the most accurate shipped one.

        `lang`, `passes` and `seed` default to the model's own. A shipped model also takes views, as `untrained`
        does. They count at once in `large`. In `base`, an NMT model counts once `joint-qe adapt` has measured it.
        With `split_long`, a segment that is too long is scored in parts. That is the default for a shipped model,
        and for one that was made from it.
        """
        given = {name: value for name, value in locals().items() if name not in ("cls", "folder")}
        runtime, place = _runtime(precision, cache, token_budget), find_device(device)
        arguments = {"lang": lang, "passes": passes, "mask_seed": seed}
        changes = {name: value for name, value in arguments.items() if value is not None}
        checked(ViewOptions(**changes))  # type: ignore[arg-type]  # before any download
        views = [nmt and str(nmt), reverse_nmt and str(reverse_nmt), logged, prompt, preprocessing, own_subwords]
        added = {name: value for name, value in zip(ADDED_VIEW_OPTIONS, views, strict=True) if value}
        path = default_model() if folder is None else find_model(folder)
        predictor = load_predictor(path, Loading(runtime, place, changes, added))
        by_default = predictor.defaults.splits_long
        if split_long not in (None, by_default):
            predictor.settings["split_long"] = split_long
        scorer = cls(predictor, split_long=by_default if split_long is None else split_long)
        scorer._recipe = partial(cls.load, path.resolve(), **given)
        return scorer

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
        pass_tolerance: float | None = None,
        seed: int = ViewOptions.mask_seed,
        dropout: float | None = None,
        beam: int = ViewOptions.beam,
        attention_layers: str | None = None,
        attention_heads: str | None = None,
        cdp_power: float = ViewOptions.cdp_power,
        prompt: str | None = None,
        preprocessing: str | None = None,
        own_subwords: bool = False,
        device: str | None = None,
        precision: str = RuntimeOptions.precision,
        cache: bool | str | PathLike[str] = True,
        token_budget: int | None = None,
    ) -> "Scorer":
        """Score by the NMT models' own confidence: the mean over views of D-TP, or of TP without passes.

        Give at least one view: `nmt`, `reverse_nmt` or `logged`. `prompt` is for a decoder-only model, and
        `preprocessing` and `own_subwords` are for a fairseq one.
        With `pass_tolerance`, a row's passes stop once D-TP's standard error is under it.
        `features` is `all`, or names with commas between; by default only the score's own are computed.
        A view with neither `d_tp` nor `tp` among them does not count towards the score.
        """
        given = {name: value for name, value in locals().items() if name != "cls"}
        runtime, place = _runtime(precision, cache, token_budget), find_device(device)
        if not (nmt or reverse_nmt or logged):
            raise JointQeError("an untrained score needs an engine's confidence; give --nmt, --reverse-nmt or --logged")
        if features is None:
            features = "tp" if not passes else "d_tp,logged.tp" if logged else "d_tp"
        options = ViewOptions(
            lang=lang,
            nmt=str(nmt) if nmt else None,
            reverse_nmt=str(reverse_nmt) if reverse_nmt else None,
            logged=logged,
            features=features,
            passes=passes,
            pass_tolerance=pass_tolerance,
            mask_seed=seed,
            dropout=dropout,
            beam=beam,
            attention_layers=attention_layers,
            attention_heads=attention_heads,
            cdp_power=cdp_power,
            prompt=prompt,
            preprocessing=preprocessing,
            own_subwords=own_subwords,
        )
        scorer = cls(NeuralPredictor.untrained(checked(options), runtime, place))
        scorer._recipe = partial(cls.untrained, **given)
        return scorer

    def with_calibration(self, path: str | PathLike[str]) -> "Scorer":
        """A scorer whose estimates also have what `joint-qe calibrate` fitted for this one."""
        calibration = Calibration.load(Path(path))
        calibration.check_scorer(path, self.signature)
        scorer = Scorer(self._predictor, calibration, self._split_long)
        scorer._lock, scorer._recipe = self._lock, self._recipe
        return scorer

    def with_pauses(self, pause: Callable[[], None]) -> "Scorer":
        """The same scorer, which calls `pause` before each batch. That may score other rows, or raise to give up."""
        scorer = Scorer(PausingPredictor(self._predictor, pause), self._calibration, self._split_long)
        scorer._lock = self._lock
        return scorer

    @property
    def feature_names(self) -> list[str]:
        """The keys of each estimate's `features`."""
        return list(self._predictor.columns)

    @property
    def lang(self) -> str | None:
        """The language pair of segments that name none."""
        return cast(str | None, self._predictor.settings.get("lang"))

    @property
    def policy(self) -> Policy:
        """How its estimates get their decisions: by the model's threshold, or by its calibration."""
        defaults = self._predictor.defaults
        return Policy(defaults.accept_from, self._calibration, error_under=defaults.error_under)

    @property
    def signature(self) -> str:
        """What the scores depend on. Report it with them."""
        parts = {"joint-qe": __version__, **self._predictor.settings}
        return "|".join(f"{name}:{value}" for name, value in parts.items() if value is not None)

    @property
    def footprint(self) -> Footprint:
        """The `disk_bytes`, `parameters` and `models` that a WMT submission declares."""
        return self._predictor.footprint

    def score(
        self,
        pairs: Pairs,
        *,
        batch_size: int | None = None,
        progress: bool = False,
        on_error: OnError = "raise",
        rules: bool | None = None,
    ) -> list[Estimate]:
        """Score (source, translation) pairs, `Segment`s, dicts with `src` and `mt`, or a DataFrame with those columns.

        Estimates come in the same order. With `on_error="skip"`, a bad row's estimate has only its `error`.
        A batch holds `batch_size` rows. By default it is filled by the rows' lengths, or holds 16 with an NMT model.
        The rules check each row that gets a `decision`, unless `rules` is false. They change no score.
        """
        pairs = list(rows_of(pairs))
        with tqdm(total=len(pairs), unit="segment", disable=not progress) as bar:
            return list(
                self.stream(pairs, batch_size=batch_size, on_progress=bar.update, on_error=on_error, rules=rules)
            )

    def check(self, pairs: Pairs, *, glossary: str | PathLike[str] | None = None) -> list[Estimate]:
        """Like `score`, for the rows of one job: markup is not read as text, and the rules also compare the rows."""
        segments = [replace(segment_of(pair, place), markup=True) for place, pair in enumerate(rows_of(pairs))]
        checker = Checker(str(glossary) if glossary else None, self.lang, compares_rows=True)
        checker.load_terms({segment.lang for segment in segments})
        policy, scored = replace(self.policy, rules=True), zip(segments, self.score(segments, rules=False), strict=True)
        return [policy.verdict(Unit(segment), estimate, checker).estimate for segment, estimate in scored]

    def rerank(
        self, rows: Iterable[CandidateRow], *, batch_size: int | None = None, progress: bool = False
    ) -> list[Choice]:
        """Choose among each source's translations, as `joint-qe rerank` does.

        A row is (source, translations), or a dict with `src`, `candidates` and perhaps `lang`. A translation is text,
        or a dict with `mt` and keys such as `tokens` and `logprobs`.
        """
        given = cast(Iterable[CandidateRow], rows_of(rows))
        groups = [candidates_of(row, position) for position, row in enumerate(given)]
        estimates = iter(self.score(chain.from_iterable(groups), batch_size=batch_size, progress=progress))
        return [choice_among(list(islice(estimates, len(group)))) for group in groups]

    def stream(
        self,
        pairs: Pairs,
        *,
        batch_size: int | None = None,
        on_progress: Callable[[int], object] | None = None,
        on_error: OnError = "raise",
        read_ahead: int | Callable[[], int] | None = None,
        rules: bool | None = None,
    ) -> Iterator[Estimate]:
        """Like `score`, in flat memory. `on_progress` is told how many segments each batch finished.

        An iterator may block, so each of its rows is answered before the next is asked for. Batches are faster: give
        `read_ahead=512` if the rows never keep you waiting, or a function such as a queue's `qsize`.
        """
        if batch_size is not None and batch_size < 1:
            raise JointQeError(f"the batch size must be at least 1, not {batch_size}")
        if on_error not in ("raise", "skip"):
            raise JointQeError(f"on_error is {on_error!r}; give 'raise' or 'skip'")
        pairs, most = rows_of(pairs), max(WINDOW, batch_size or 0) - 1
        ahead = most * isinstance(pairs, Sized) if read_ahead is None else read_ahead
        items = enumerate(pairs)
        windows = ([first, *islice(items, min(ahead() if callable(ahead) else ahead, most))] for first in items)
        estimate = partial(self._skipping if on_error == "skip" else self._raising, batch_size, on_progress or int)
        estimates = chain.from_iterable(self._decided(window, estimate(window), rules) for window in windows)
        yield from self._calibration.watching(estimates) if self._calibration else estimates

    def __reduce__(self) -> Any:
        """A worker process loads the model itself, since weights that are packed for one processor cannot be sent."""
        if self._recipe is None:
            return Scorer, (self._predictor, self._calibration, self._split_long)
        return _reloaded, (self._recipe, self._calibration)

    def _decided(self, items: Items, estimates: list[Estimate], rules: bool | None) -> Iterator[Estimate]:
        policy, checker = replace(self.policy, rules=rules), Checker(lang=self.lang)
        for (position, pair), estimate in zip(items, estimates, strict=True):
            if estimate.error:
                yield estimate
            else:
                yield policy.verdict(Unit(segment_of(pair, position)), estimate, checker).estimate

    def _raising(self, batch_size: int | None, advance: Advance, items: Items) -> list[Estimate]:
        rows = [Row.of(segment_of(pair, position)) for position, pair in items]
        with self._lock:  # tokenisers and dropout masks keep state
            return self._estimate_window(rows, batch_size, advance)

    def _skipping(self, batch_size: int | None, advance: Advance, items: Items) -> list[Estimate]:
        left = len(items)

        def advance_once(rows: int) -> None:
            """Rows that are scored again after a fault do not count twice."""
            nonlocal left
            if rows := min(rows, left):
                left -= rows
                advance(rows)

        estimates = self._halving(batch_size, advance_once, items)
        advance_once(left)
        return estimates

    def _halving(self, batch_size: int | None, advance: Advance, items: Items) -> list[Estimate]:
        """A bad row is found by halving. Most faults show before the model runs, so little is computed twice."""
        try:
            return self._raising(batch_size, advance, items)
        except JointQeError as error:
            if len(items) > 1:
                halves = items[: len(items) // 2], items[len(items) // 2 :]
                return [estimate for half in halves for estimate in self._halving(batch_size, advance, half)]
            ((position, pair),) = items
            return [Estimate.failed(pair if isinstance(pair, Segment) else Segment("", "", id=position), str(error))]

    def _estimate_window(self, window: list[Row], batch_size: int | None, advance: Advance) -> list[Estimate]:
        """Repeated rows are computed once. Rows of one source stay together, and so share its encoding."""
        repeats: dict[str, list[int]] = {}
        longest: dict[str, int] = {}
        for index, row in enumerate(window):
            segment = row.segment
            key = repr([value for name, value in vars(segment).items() if name not in ("id", "system", "context")])
            repeats.setdefault(key, []).append(index)
            longest[segment.src] = max(longest.get(segment.src, 0), self._predictor.length(row))
        places = [(longest[row.segment.src], row.segment.src) for row in window]
        groups = sorted(repeats.values(), key=lambda group: places[group[0]])

        estimates: dict[int, Estimate] = {}
        for members in self._batches([places[group[0]][0] for group in groups], batch_size):
            batch = [groups[member] for member in members]
            for group, estimate in zip(batch, self._predictor([window[group[0]] for group in batch]), strict=True):
                if self._split_long and "truncated" in estimate.flags:
                    estimate = scored_in_full(window[group[0]], estimate, partial(self._in_batches, batch_size))
                estimates[group[0]] = estimate
                for index in group[1:]:
                    segment = window[index].segment
                    estimates[index] = replace(deepcopy(estimate), id=segment.id, system=segment.system)
            advance(sum(map(len, batch)))
        return [estimates[index] for index in range(len(window))]

    def _in_batches(self, size: int | None, rows: Sequence[Row]) -> list[Estimate]:
        estimates: dict[int, Estimate] = {}
        for members in self._batches([*map(self._predictor.length, rows)], size):
            estimates.update(zip(members, self._predictor([rows[member] for member in members]), strict=True))
        return [estimates[index] for index in range(len(rows))]

    def _batches(self, lengths: Sequence[int], size: int | None) -> Iterable[Sequence[int]]:
        """The positions of each batch's rows."""
        if size is None and (subwords := self._predictor.batch_subwords):
            return under_budget(lengths, subwords)
        size = size or DEFAULT_BATCH_SIZE
        return (range(len(lengths))[start : start + size] for start in range(0, len(lengths), size))


def _reloaded(recipe: Callable[[], Scorer], calibration: Calibration | None) -> Scorer:
    scorer = recipe()
    scorer._calibration = calibration
    return scorer


def _runtime(precision: str, cache: bool | str | PathLike[str], token_budget: int | None) -> RuntimeOptions:
    return checked(RuntimeOptions(precision, not cache, None if isinstance(cache, bool) else str(cache), token_budget))
