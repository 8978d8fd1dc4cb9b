"""Estimates in the shape of fairseq's hypotheses."""

import logging
import math
from collections.abc import Sequence
from typing import Any

import torch

from fairseq_plugins.dataset import ByteDictionary
from joint_qe.model.decoder import estimate
from joint_qe.model.joint import JointModel
from joint_qe.records import Estimate
from joint_qe.text.batching import Row

logger = logging.getLogger(__name__)


class EstimateGenerator:
    """`H-` gets the score and the MT, and `P-` the BAD probabilities of gap, word, gap, ..., gap."""

    def __init__(self, model: JointModel, dictionary: ByteDictionary) -> None:
        self._model, self._dictionary = model, dictionary
        self.eos = dictionary.eos()
        if model.gatherer.options.late_features:
            logger.warning("a checkpoint's scores leave out its late features; run joint-qe export, refit and score")

    def estimate(self, sample: dict[str, Any]) -> list[Estimate]:
        # fairseq-interactive passes on nothing but the tokens.
        rows: Sequence[Row] = sample.get("rows") or [
            Row.of(self._dictionary.unpack(tokens)) for tokens in sample["net_input"]["src_tokens"]
        ]
        return estimate(self._model, rows)

    def hypothesis(self, verdict: Estimate) -> dict[str, Any]:
        p_bad = [verdict.gaps[0].p_bad]
        for word, gap in zip(verdict.mt_words, verdict.gaps[1:], strict=True):
            p_bad += [word.p_bad, gap.p_bad]
        values = torch.tensor([math.nan if value is None else value for value in p_bad], dtype=torch.float64)
        # The stock commands divide by ln 2 before they print.
        return {
            "tokens": self._dictionary.encode(verdict.mt),
            "score": verdict.score * math.log(2),
            "positional_scores": values * math.log(2),
            "alignment": None,
            "attention": None,
        }
