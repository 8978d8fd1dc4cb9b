"""Pearson's correlation."""

import warnings

import numpy as np


def pearson(x: np.ndarray, y: np.ndarray, axis: int = -1) -> np.ndarray:
    """scipy's, but 0 where it is undefined: with a constant side, as a resample may have, or with one row."""
    from scipy import stats  # it takes most of a second, and scoring does not need it

    if x.shape[axis] < 2:
        return np.zeros_like(x.sum(axis), float)
    with warnings.catch_warnings(action="ignore", category=stats.DegenerateDataWarning):
        return np.nan_to_num(stats.pearsonr(x, y, axis=axis).statistic)
