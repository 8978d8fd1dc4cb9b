"""The features that need no pass through an NMT model: QuEst's and BLEU2VEC's."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from joint_qe.nmt.tracer import Tracer
from joint_qe.research.classical.bleu2vec import SharedSpace, SubwordSpace
from joint_qe.research.classical.corpus import words_of
from joint_qe.research.classical.quest import NAMES, Quest, under
from joint_qe.store.folders import VOCABULARIES
from joint_qe.text.batching import Row

QUEST_COLUMNS = [f"quest.{name}" for name in NAMES]


@dataclass(frozen=True)
class TextFeatures:
    """`spaces` has `words`, `phrases`, both or neither."""

    quest: Quest | None = None
    spaces: dict[str, SharedSpace] = field(default_factory=dict)
    subwords: SubwordSpace | None = None

    @property
    def columns(self) -> list[str]:
        variants = [*self.spaces, *["subwords"] * bool(self.subwords)]
        return QUEST_COLUMNS * bool(self.quest) + [f"bleu2vec.{variant}" for variant in variants]

    def __call__(self, row: Row) -> dict[str, float]:
        src, mt = words_of(row.src.text), words_of(row.mt.text)
        values = self.quest(src, mt) if self.quest else []
        values += [space(src, mt, phrases=variant == "phrases") for variant, space in self.spaces.items()]
        values += [self.subwords(row)] if self.subwords else []
        return dict(zip(self.columns, map(float, values), strict=True))

    def save(self, folder: Path) -> dict[str, np.ndarray]:
        """Write the words, and return the arrays for the weights' file."""
        parts = {name: family.stored() for name, family in {"quest": self.quest, **self.spaces}.items() if family}
        (folder / VOCABULARIES).write_text(json.dumps({name: words for name, (words, _) in parts.items()}))
        arrays = {f"{name}.{key}": array for name, (_, own) in parts.items() for key, array in own.items()}
        if self.subwords and self.subwords.rotation is not None:
            arrays["subwords.rotation"] = self.subwords.rotation
        return arrays

    @classmethod
    def restore(
        cls, folder: Path, columns: Sequence[str], arrays: Mapping[str, np.ndarray], views: Sequence[Tracer]
    ) -> "TextFeatures":
        words = json.loads((folder / VOCABULARIES).read_bytes())
        return cls(
            Quest.restore(words["quest"], under("quest", arrays)) if "quest" in words else None,
            {name: SharedSpace.restore(own, under(name, arrays)) for name, own in words.items() if name != "quest"},
            SubwordSpace(views[0], arrays.get("subwords.rotation")) if "bleu2vec.subwords" in columns else None,
        )
