"""Estimates in the shape of fairseq's hypotheses."""

import logging
import math
from typing import Any

import torch

from fairseq_plugins.dataset import ByteDictionary
from joint_qe.model.decoder import decode, estimate_rows
from joint_qe.model.joint import JointModel
from joint_qe.records import Estimate
from joint_qe.text.batching import Row

logger = logging.getLogger(__name__)


class EstimateGenerator:
    """`H-` gets the score and the MT, and `P-` the BAD probabilities of gap, word, gap, ..., gap."""

    def __init__(self, model: JointModel, dictionary: ByteDictionary) -> None:
        self._model, self._dictionary = model, dictionary
        self.eos = dictionary.eos()
        if model.awaits_refit:
            logger.warning("this checkpoint's scores leave out its late features; run joint-qe export and refit")

    @torch.no_grad()
    def estimate(self, sample: dict[str, Any]) -> list[Estimate]:
        if "batch" in sample:
            return decode(self._model, sample["rows"], sample["batch"], self._model(sample["batch"]))
        # fairseq-interactive passes on nothing but the tokens.
        rows = [Row.of(self._dictionary.unpack(tokens)) for tokens in sample["net_input"]["src_tokens"]]
        return estimate_rows(self._model, rows)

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
