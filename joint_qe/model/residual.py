"""A correction of a score head, fitted on rows that XLM-R did not train on.

XLM-R comes to fit its training rows, and there the features add little. On new rows they add more.
"""

import numpy as np
import torch
from torch import Tensor

from joint_qe.features.scaler import FullPrecision
from joint_qe.heads import ScoreHead

FEWEST_ROWS = 20

_OUTPUT_QUANTILES = (0.01, 0.1, 0.3, 0.5, 0.7, 0.99)
_FEATURE_QUANTILES = (0.01, 0.5, 0.99)
_PENALTIES = np.logspace(-1, 4, 11)


class Curves(FullPrecision):
    """Adds a piecewise-linear curve of the head's output, and one of each feature. A curve is flat past its ends.

    Attributes:
        knots, values: [1 + features, knots], the curves' corners. A curve with fewer repeats its last one.
    """

    knots: Tensor
    values: Tensor
    intercept: Tensor
    is_fitted: Tensor

    def __init__(self, head: ScoreHead, features: int) -> None:
        super().__init__()
        self._bounds = head.bounds
        for name in ("knots", "values"):
            self.register_buffer(name, torch.zeros(1 + features, len(_OUTPUT_QUANTILES)))
        self.register_buffer("intercept", torch.tensor(0.0))
        self.register_buffer("is_fitted", torch.tensor(False))

    def forward(self, scores: Tensor, features: Tensor) -> Tensor:
        """[rows] and [rows, features] to [rows]. Before a fit, and in training, the scores pass unchanged."""
        if self.training:
            return scores
        columns = self._columns(scores, features)
        widths = self.knots.diff().clamp(min=1e-30)
        progress = ((columns.unsqueeze(2) - self.knots[:, :-1]) / widths).clamp(0, 1)
        correction = self.intercept + self.values[:, 0].sum() + (progress * self.values.diff()).sum((1, 2))
        return torch.where(self.is_fitted, columns[:, 0] + correction, scores)

    def fit(self, scores: Tensor, features: Tensor, labels: Tensor) -> None:
        """Ridge on what the head got wrong, so that with few rows it changes little."""
        from sklearn.linear_model import RidgeCV

        columns = self._columns(scores, features).cpu().double().numpy().T
        quantiles = [_OUTPUT_QUANTILES] + [_FEATURE_QUANTILES] * (len(columns) - 1)
        knots = [np.unique(np.quantile(*pair)) for pair in zip(columns, quantiles, strict=True)]
        # Each ramp rises from 0 to 1 between two knots, so the penalty is on slopes.
        ramps = [
            np.interp(column, corners, ramp)
            for column, corners in zip(columns, knots, strict=True)
            for ramp in np.triu(np.ones((len(corners), len(corners))))
        ]
        ridge = RidgeCV(_PENALTIES).fit(np.column_stack(ramps), labels.cpu().numpy() - columns[0])
        rises = np.split(ridge.coef_, np.cumsum([len(corners) for corners in knots])[:-1])
        for table, curves in ((self.knots, knots), (self.values, [rise.cumsum() for rise in rises])):
            padded = [np.pad(curve, (0, table.size(1) - len(curve)), "edge") for curve in curves]
            table.copy_(torch.from_numpy(np.stack(padded)))
        self.intercept.fill_(float(ridge.intercept_))
        self.is_fitted.fill_(True)

    def reset(self) -> None:
        for buffer in self.buffers():
            buffer.zero_()

    def _columns(self, scores: Tensor, features: Tensor) -> Tensor:
        return torch.cat([scores.clamp(*self._bounds).unsqueeze(1), features], 1)
