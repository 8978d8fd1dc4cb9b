"""A model that is loaded, with torch, only once some text has no score in the cache."""

import hashlib
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

from joint_qe.errors import JointQeError
from joint_qe.jobs.checking.score_cache import Identity, ScoreCache
from joint_qe.jobs.scorer_choice import ScorerChoice
from joint_qe.options import WINDOW
from joint_qe.records import Estimate, Segment
from joint_qe.store.shipped import MANIFEST, default_model, find_model
from joint_qe.version import __version__

if TYPE_CHECKING:
    from joint_qe.scorer import Scorer


class CachedScorer:
    """
    Attributes:
        identity: None until the model has been loaded, in this run or in one that the cache remembers.
        scored, reused: How many segments the model has scored, and how many the cache has given.
    """

    def __init__(self, model: "ScorerChoice | Scorer", cache: ScoreCache | None, batch_size: int | None = None) -> None:
        self._model, self._cache, self._batch_size, self._lock = model, cache, batch_size, threading.Lock()
        self._recipe = _recipe(model) if isinstance(model, ScorerChoice) else None
        self.identity = cache.identity(self._recipe) if cache and self._recipe else None
        self.scored = self.reused = 0

    def estimates(self, segments: Sequence[Segment], advance: Callable[[int], object]) -> list[Estimate]:
        """A run that is stopped keeps the scores of each window that it finished."""
        with self._lock:
            identity, estimates = self.identity, self._cached(segments)
            if all(estimates):
                lacking = []
            else:
                scorer = self._scorer
                if self.identity != identity:  # this machine may run the model in another precision
                    estimates = self._cached(segments)
                lacking = [place for place, estimate in enumerate(estimates) if estimate is None]
            self.reused += len(segments) - len(lacking)
            advance(len(segments) - len(lacking))
            for start in range(0, len(lacking), WINDOW):
                places = lacking[start : start + WINDOW]
                own = [segments[place] for place in places]
                new = list(scorer.stream(own, batch_size=self._batch_size, on_progress=advance, rules=False))
                for place, estimate in zip(places, new, strict=True):
                    estimates[place] = estimate
                self.scored += len(own)
                if self._cache:
                    self._cache.keep_estimates(scorer.signature, own, new)
            return cast(list[Estimate], estimates)

    def _cached(self, segments: Sequence[Segment]) -> list[Estimate | None]:
        if self._cache and self.identity and segments:
            return self._cache.estimates(self.identity.signature, segments)
        return [None] * len(segments)

    @cached_property
    def _scorer(self) -> "Scorer":
        scorer = self._model.load() if isinstance(self._model, ScorerChoice) else self._model
        if scorer.policy.accept_from is None:
            raise JointQeError(
                "this model has no accept threshold, so it would pass every string; "
                "give a model that scores from 0 to 100, such as base, or give --rules-only"
            )
        self.identity = Identity(scorer.signature, scorer.policy.accept_from, scorer.policy.error_under)
        if self._cache and self._recipe:
            self._cache.keep_identity(self._recipe, self.identity)
        return scorer


def _recipe(choice: ScorerChoice) -> str:
    """All that is known of a scorer before it loads. The manifest has its thresholds and its weights' checksums."""
    folder = find_model(choice.model) if choice.model else default_model()
    if not (folder / MANIFEST).is_file():
        raise JointQeError(f"{choice.model} is no model; give a model's folder, or a name from joint-qe models")
    manifest = hashlib.sha256((folder / MANIFEST).read_bytes()).hexdigest()
    settings = {name: value for name, value in choice.settings.items() if name != "cache"}
    return repr([__version__, manifest, sorted(settings.items()), sorted(choice.views.items()), choice.split_long])
