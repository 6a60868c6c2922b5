"""Scores for predicted fire sizes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
WeightedScore = Callable[[Floats], float]


class SizeErrors(NamedTuple):
    """Fires, and their errors in hectares, for each interval of true size. An empty interval has NaN errors."""

    fires: NDArray[np.intp]
    mae: Floats
    rmse: Floats


def ranks(values: ArrayLike) -> Floats:
    """Rank values between 0 and 1. Ties share their middle rank.

    >>> ranks([30, 10, 10, 20])
    array([0.875, 0.25 , 0.25 , 0.625])
    """
    _, place, counts = np.unique(np.asarray(values), return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[place] / place.size


def correlation(first: Floats, second: Floats) -> float:
    """Pearson's correlation, or 0 if either side is constant."""
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) > 0 and np.ptp(second) > 0 else 0.0


def spearman(first: ArrayLike, second: ArrayLike) -> float:
    """The correlation of ranks, or 0 if either side is constant."""
    return correlation(ranks(first), ranks(second))


def average_precision(happened: NDArray[np.bool_], chance: Floats) -> WeightedScore:
    """Average precision as a function of the rows' weights, so that a bootstrap sorts only once."""
    level = np.unique(-chance, return_inverse=True)[1]
    hit_rows = np.flatnonzero(happened)
    hit_levels, hit_place = np.unique(level[hit_rows], return_inverse=True)
    first_flagged_at = np.searchsorted(hit_levels, level)

    def score(weights: Floats) -> float:
        hits = np.bincount(hit_place, weights[hit_rows])
        flagged = np.bincount(first_flagged_at, weights)[: hits.size].cumsum()
        return float(hits @ (hits.cumsum() / np.maximum(flagged, 1)) / hits.sum()) if hits.any() else np.nan

    return score


def top_share(hectares: Floats, score: Floats, top: float = 0.1) -> WeightedScore:
    """The share of burned area in the `top` share of fires by score, as a function of the rows' weights."""
    level = np.unique(-score, return_inverse=True)[1]

    def share(weights: Floats) -> float:
        fires, burned = np.bincount(level, weights), np.bincount(level, weights * hectares)
        taken = np.clip((top * fires.sum() - fires.cumsum()) / np.maximum(fires, 1) + 1, 0, 1)  # ties count in part
        return float(taken @ burned / burned.sum())

    return share


def pinball_loss(true: Floats, quantiles: Floats, levels: ArrayLike) -> Floats:
    """Each row's mean pinball loss, for one column of quantiles a level."""
    excess = true[:, None] - quantiles
    return (excess * (np.asarray(levels) - (excess < 0))).mean(axis=1)


def log_loss(happened: ArrayLike, log_odds: Floats) -> Floats:
    """The logarithmic loss of each chance, given as log odds."""
    return np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds))) - np.asarray(happened) * log_odds


def interval_edges(largest_ha: float) -> Floats:
    """The edges of the burned-area paper's ten intervals, equal in ln(1 + area).

    >>> interval_edges(1090.84).round(2)[:4]
    array([0.  , 1.01, 3.05, 7.16])
    """
    return np.expm1(np.linspace(0, np.log1p(largest_ha), 11))


def errors_by_size(true: ArrayLike, predicted: ArrayLike, edges: Floats) -> SizeErrors:
    """Split errors by true size, as the paper does. This rewards predicting too much, so it never stands alone."""
    interval = np.searchsorted(edges[1:-1], np.asarray(true), side="right")
    error = np.abs(np.subtract(predicted, true))
    fires = np.bincount(interval, minlength=len(edges) - 1)
    mae, mse = (np.bincount(interval, error**power, len(fires)) / np.where(fires, fires, np.nan) for power in (1, 2))
    return SizeErrors(fires, mae, np.sqrt(mse))
